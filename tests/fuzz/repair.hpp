// Takes files apart into what is worth mutating, and makes sizes and checksums fit again.
#pragma once

#include <stele/result.hpp>

#include <cstring>
#include <span>
#include <vector>

namespace fuzz {

/// Between the pieces of an input. Unlike a length, it survives insertions and deletions.
inline constexpr std::string_view separator = "\xF5|\xF5|";

/// At least one.
std::vector<std::string_view> pieces_of(std::string_view input);

/// Zero beyond the end.
template <class T> T number_at(std::string_view bytes, std::size_t at) {
    T number{};
    if (at + sizeof(T) <= bytes.size()) std::memcpy(&number, &bytes[at], sizeof(T));
    return number;
}

template <class T> std::string bytes_of(T number) {
    return {reinterpret_cast<const char*>(&number), sizeof(T)};
}

/// Does nothing beyond the end.
template <class T> void overwrite(std::string& bytes, std::size_t at, T number) {
    if (at + sizeof(T) <= bytes.size()) std::memcpy(&bytes[at], &number, sizeof(T));
}

std::string leb128(std::uint64_t number);
/// Each takes what is sound from the start of `bytes`, and moves past it.
std::size_t take_leb128(std::string_view& bytes);
std::string_view take_bytes(std::string_view& bytes, std::size_t size);
/// A length, and that many bytes.
std::string_view take_sized(std::string_view& bytes);

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

struct Block {
    std::uint64_t raw_size = 0;
    std::string stored;
};

/// Compresses a piece, unless it starts as a zstd frame does.
Block block_of(std::string_view piece);
/// Decompresses the sound frame at the start of `stored`, and moves past it.
std::string take_frame(std::string_view& stored);

/// The number that follows `words` in the message.
std::optional<std::uint64_t> number_after(const stele::Error& error, std::string_view words,
                                          int base);

/// The hash that should have been stored, if that is all that was wrong.
template <class T> std::optional<std::uint64_t> right_hash(const stele::Result<T>& result) {
    return result ? std::nullopt : number_after(result.error(), "the world's hash is ", 16);
}

} // namespace fuzz
