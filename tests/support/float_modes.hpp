#pragma once

#include <cfenv>
#include <cstdint>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace test {

/// What a game may have done to its threads: they round upward, and take subnormal floats for zero.
class OddFloatModes {
  public:
    OddFloatModes() {
        std::fesetround(FE_UPWARD);
        set_control(control() | flush_bits);
    }
    OddFloatModes(const OddFloatModes&) = delete;
    OddFloatModes& operator=(const OddFloatModes&) = delete;
    // mingw-w64's `fesetenv` would leave the flushing on.
    ~OddFloatModes() {
        std::fesetround(FE_TONEAREST);
        set_control(control() & ~flush_bits);
    }

    static bool are_set() {
        return std::fegetround() == FE_UPWARD && (control() & flush_bits) == flush_bits;
    }

  private:
#ifdef __SSE2__
    static constexpr unsigned flush_bits = 0x8040;
    static unsigned control() { return _mm_getcsr(); }
    static void set_control(unsigned bits) { _mm_setcsr(bits); }
#else
    static constexpr std::uint64_t flush_bits = std::uint64_t{1} << 24;
    static std::uint64_t control() {
        std::uint64_t bits = 0;
        asm volatile("mrs %0, fpcr" : "=r"(bits));
        return bits;
    }
    static void set_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#endif
};

} // namespace test
