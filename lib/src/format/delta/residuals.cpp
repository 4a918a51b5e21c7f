#include "format/delta/residuals.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace stele::detail {

namespace {

// Below `first_run` a symbol is the length of a miss, less the field's usual length, so that all
// fields use the same symbols most.
constexpr unsigned first_run = 64;
constexpr unsigned rest_are_hits = 127;
constexpr unsigned first_recent = 128;

/// A shorter miss is cheaper than the symbol of a recent value.
constexpr unsigned recent_length = 8;

using RecentValues = std::array<std::uint64_t, 128>;

unsigned recent_slot(std::uint64_t value) {
    return static_cast<unsigned>((value * 0x9E37'79B9'7F4A'7C15) >> 57);
}

unsigned length_of(std::uint64_t number) { return static_cast<unsigned>(std::bit_width(number)); }

/// Small for a small difference of either sign.
std::uint64_t miss_of(std::uint64_t value, std::uint64_t guess, std::size_t width) {
    const std::size_t unused = 64 - 8 * width;
    const std::int64_t difference = static_cast<std::int64_t>((value - guess) << unused) >> unused;
    return static_cast<std::uint64_t>(difference) << 1 ^
           static_cast<std::uint64_t>(difference >> 63);
}

/// The mean over the misses.
unsigned usual_length(const Numbers& values, const Numbers& guesses, std::size_t width) {
    std::size_t sum = 0;
    std::size_t misses = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] == guesses[i]) continue;
        sum += length_of(miss_of(values[i], guesses[i], width));
        ++misses;
    }
    return misses == 0 ? 0 : static_cast<unsigned>((sum + misses / 2) / misses) % 64;
}

} // namespace

std::size_t residual_bits(const Numbers& values, const Numbers& guesses, std::size_t width) {
    std::size_t bits = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] != guesses[i]) bits += length_of(miss_of(values[i], guesses[i], width)) + 3;
    }
    return bits;
}

void ResidualWriter::put_low_bits(std::uint64_t number) {
    const unsigned count = length_of(number) - 1;
    number ^= std::uint64_t{1} << count;
    pending_ |= number << pending_count_;
    pending_count_ += count;
    if (pending_count_ < 64) return;
    append(bits_, std::as_bytes(std::span(&pending_, 1)));
    pending_count_ -= 64;
    pending_ = number >> (count - pending_count_);
}

void ResidualWriter::write(const Numbers& values, const Numbers& guesses, std::size_t width,
                           Bytes& script) {
    const auto put = [&](unsigned symbol) { script.push_back(static_cast<std::byte>(symbol)); };
    const unsigned usual = usual_length(values, guesses, width);
    put(usual);
    RecentValues recent{};
    std::size_t hits = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] == guesses[i]) {
            ++hits;
            continue;
        }
        if (hits != 0) {
            put(first_run + length_of(hits) - 1);
            put_low_bits(std::exchange(hits, 0));
        }
        const std::uint64_t miss = miss_of(values[i], guesses[i], width);
        const unsigned slot = recent_slot(values[i]);
        if (length_of(miss) >= recent_length && recent[slot] == values[i]) {
            put(first_recent + slot);
        } else {
            put((length_of(miss) - 1 - usual) % 64);
            put_low_bits(miss);
            recent[slot] = values[i];
        }
    }
    if (hits != 0) put(rest_are_hits);
}

Bytes ResidualWriter::finish() && {
    append(bits_, std::as_bytes(std::span(&pending_, 1)).first((pending_count_ + 7) / 8));
    return std::move(bits_);
}

ResidualReader::ResidualReader(ByteView bits)
    : bits_(bits.size() + 16), size_(std::uint64_t{bits.size()} * 8) {
    std::ranges::copy(bits, bits_.begin());
}

inline std::uint64_t ResidualReader::number(unsigned length) {
    const std::byte* const at = bits_.data() + std::min(position_, size_) / 8;
    const unsigned skipped = position_ % 8;
    const std::uint64_t low = load_as<std::uint64_t>(at) >> skipped |
                              std::uint64_t{load_as<std::uint8_t>(at + 8)} << 1 << (63 - skipped);
    position_ += length - 1;
    const std::uint64_t highest = std::uint64_t{1} << (length - 1);
    return highest | (low & (highest - 1));
}

template <class Bits>
void ResidualReader::correct(std::byte* first, std::size_t stride, std::size_t count,
                             WireReader& script) {
    const auto usual = static_cast<unsigned>(script.number(63));
    const ByteView symbols = WireReader(script).bytes(script.left());
    RecentValues recent{};
    std::size_t used = 0;
    std::size_t i = 0;
    while (i < count && used != symbols.size()) {
        const auto symbol = static_cast<unsigned>(symbols[used++]);
        if (symbol < first_run) {
            const std::uint64_t miss = number((symbol + usual) % 64 + 1);
            std::byte* const at = first + stride * i++;
            const auto value =
                static_cast<Bits>(load_as<Bits>(at) + (miss >> 1 ^ (0 - (miss & 1))));
            store_as(at, value);
            recent[recent_slot(value)] = value;
        } else if (symbol >= first_recent) {
            store_as(first + stride * i++, static_cast<Bits>(recent[symbol - first_recent]));
        } else if (symbol == rest_are_hits) {
            i = count;
        } else {
            i += static_cast<std::size_t>(
                std::min<std::uint64_t>(number(symbol - first_run + 1), count + 1));
        }
    }
    script.bytes(used);
    script.require(i == count && position_ <= size_);
}

void ResidualReader::read(Page& rows, const NumberField& field, WireReader& script) {
    with_width(field.kind, [&]<class Bits>(Bits) {
        correct<Bits>(rows.data.get() + field.offset, rows.stride, rows.rows, script);
    });
}

void ResidualReader::read(Numbers& guesses, WireReader& script) {
    correct<std::uint64_t>(std::as_writable_bytes(std::span(guesses)).data(), 8, guesses.size(),
                           script);
}

} // namespace stele::detail
