#include "types/real.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

namespace stele::detail {

template <class Real> std::optional<Real> parse_real(std::string_view number) {
    Real value{};
#ifdef __cpp_lib_to_chars
    if (std::from_chars(number.data(), number.data() + number.size(), value).ec != std::errc{}) {
        return std::nullopt;
    }
#else
    // libc++ has no `from_chars` for these. All that a locale changes in `strtod` is the point, so
    // that moves into the exponent.
    const std::size_t e = std::min(number.find_first_of("eE"), number.size());
    std::string text(number.substr(0, e));
    constexpr long long beyond_any = 1LL << 60;
    long long exponent = 0;
    if (e < number.size()) {
        exponent = std::strtoll(std::string(number.substr(e + 1)).c_str(), nullptr, 10);
        exponent = std::clamp(exponent, -beyond_any, beyond_any);
    }
    if (const std::size_t point = text.find('.'); point != std::string::npos) {
        exponent -= static_cast<long long>(text.erase(point, 1).size() - point);
    }
    const bool zero = text.find_first_not_of("-0") == std::string::npos;
    text += 'e' + std::to_string(exponent);
    if constexpr (std::is_same_v<Real, float>) {
        value = std::strtof(text.c_str(), nullptr);
    } else {
        value = std::strtod(text.c_str(), nullptr);
    }
    if (std::isinf(value) || (value == 0 && !zero)) return std::nullopt;
#endif
    return value;
}

template std::optional<float> parse_real(std::string_view);
template std::optional<double> parse_real(std::string_view);

} // namespace stele::detail
