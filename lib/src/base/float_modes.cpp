#include "base/float_modes.hpp"

#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace stele::detail {
namespace {

// <cfenv> has no name for the modes that flush subnormal floats.
#if defined(__SSE2__) || defined(_M_X64)
constexpr std::uint64_t flush_bits = 0x8040;
std::uint64_t float_control() { return _mm_getcsr(); }
void set_float_control(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
constexpr std::uint64_t flush_bits = std::uint64_t{1} << 24;
std::uint64_t float_control() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
}
void set_float_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#else
constexpr std::uint64_t flush_bits = 0;
std::uint64_t float_control() { return 0; }
void set_float_control(std::uint64_t /*bits*/) {}
#endif

} // namespace

StandardFloatModes::StandardFloatModes() : flushing_(float_control() & flush_bits) {
    if (rounding_ != FE_TONEAREST) std::fesetround(FE_TONEAREST);
    if (flushing_ != 0) set_float_control(float_control() & ~flushing_);
}

StandardFloatModes::~StandardFloatModes() {
    if (rounding_ != FE_TONEAREST) std::fesetround(rounding_);
    if (flushing_ != 0) set_float_control(float_control() | flushing_);
}

} // namespace stele::detail
