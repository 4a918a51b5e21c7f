// By how much values miss their guesses.
//
// A miss is a symbol, which says how many bits it has, and those bits. The symbols go into the
// script, where zstd codes them by their frequency. The bits are noise, and are kept apart as they
// are. Other symbols stand for a run of hits, or for a value that has come up before.
#pragma once

#include "format/binary/wire.hpp"
#include "format/delta/predictor.hpp"

namespace stele::detail {

/// About how many bits `ResidualWriter` takes for numbers of `width` bytes.
std::size_t residual_bits(const Numbers& values, const Numbers& guesses, std::size_t width);

class ResidualWriter {
  public:
    void write(const Numbers& values, const Numbers& guesses, std::size_t width, Bytes& script);
    Bytes finish() &&;

  private:
    /// The bits of `number` below its highest.
    void put_low_bits(std::uint64_t number);

    Bytes bits_;
    std::uint64_t pending_ = 0;
    unsigned pending_count_ = 0;
};

class ResidualReader {
  public:
    explicit ResidualReader(ByteView bits);

    /// Turns the guesses into the values, where they lie. Any failure is the script's.
    void read(Page& rows, const NumberField& field, WireReader& script);
    /// The same for the steps of a grid.
    void read(Numbers& guesses, WireReader& script);
    [[nodiscard]] bool at_end() const { return (position_ + 7) / 8 * 8 == size_; }

  private:
    template <class Bits>
    void correct(std::byte* first, std::size_t stride, std::size_t count, WireReader& script);
    /// A number of `length` bits, the highest of which is not stored.
    std::uint64_t number(unsigned length);

    /// With zeros after them, so that a read needs no check.
    Bytes bits_;
    std::uint64_t size_;
    std::uint64_t position_ = 0;
};

} // namespace stele::detail
