#include "fuzz/repair.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <charconv>
#include <utility>

namespace fuzz {

std::vector<std::string_view> pieces_of(std::string_view input) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = 0; (end = input.find(separator)) != std::string_view::npos;) {
        pieces.push_back(input.substr(0, end));
        input.remove_prefix(end + separator.size());
    }
    pieces.push_back(input);
    return pieces;
}

std::string leb128(std::uint64_t number) {
    std::string bytes;
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    return bytes + static_cast<char>(number);
}

std::size_t take_leb128(std::string_view& bytes) {
    std::size_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes[0]);
        bytes.remove_prefix(1);
        number |= std::size_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return number;
    }
}

std::string_view take_bytes(std::string_view& bytes, std::size_t size) {
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

std::string_view take_sized(std::string_view& bytes) {
    const std::size_t size = take_leb128(bytes);
    return take_bytes(bytes, size);
}

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Block block_of(std::string_view piece) {
    if (number_at<std::uint32_t>(piece, 0) == ZSTD_MAGICNUMBER) {
        return {ZSTD_getFrameContentSize(piece.data(), piece.size()), std::string(piece)};
    }
    std::string stored(ZSTD_compressBound(piece.size()), '\0');
    stored.resize(ZSTD_compress(stored.data(), stored.size(), piece.data(), piece.size(), 1));
    return {piece.size(), std::move(stored)};
}

std::string take_frame(std::string_view& stored) {
    const std::size_t size = ZSTD_findFrameCompressedSize(stored.data(), stored.size());
    std::string raw(ZSTD_getFrameContentSize(stored.data(), size), '\0');
    ZSTD_decompress(raw.data(), raw.size(), stored.data(), size);
    stored.remove_prefix(size);
    return raw;
}

std::optional<std::uint64_t> number_after(const stele::Error& error, std::string_view words,
                                          int base) {
    const std::string& message = error.message();
    const std::size_t at = message.find(words);
    if (at == std::string::npos) return std::nullopt;
    std::uint64_t number = 0;
    std::from_chars(message.data() + at + words.size(), message.data() + message.size(), number,
                    base);
    return number;
}

} // namespace fuzz
