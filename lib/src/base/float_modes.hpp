// A game can set its threads to round in another direction, or to take subnormal floats for zero.
// What stele stores must not depend on that.
#pragma once

#include <bit>
#include <cfenv>
#include <cstdint>

namespace stele::detail {

/// While this lives, the thread rounds to the nearest float and keeps subnormal floats.
class StandardFloatModes {
  public:
    StandardFloatModes();
    StandardFloatModes(const StandardFloatModes&) = delete;
    StandardFloatModes& operator=(const StandardFloatModes&) = delete;
    ~StandardFloatModes();

  private:
    int rounding_ = std::fegetround();
    /// The bits that were cleared in the processor's control register.
    std::uint64_t flushing_;
};

/// Whether it is 0 or -0, in any mode.
inline bool is_zero(double number) { return std::bit_cast<std::uint64_t>(number) << 1 == 0; }

/// The same number, in any mode.
inline double exact_double(float number) {
    const auto bits = std::bit_cast<std::uint32_t>(number);
    constexpr std::uint32_t exponent = 0x7F80'0000;
    constexpr std::uint32_t fraction = 0x007F'FFFF;
    if ((bits & exponent) != 0) return number;
    const double size = static_cast<std::int32_t>(bits & fraction) * 0x1p-149;
    return bits > fraction ? -size : size;
}

} // namespace stele::detail
