#pragma once

#include <fast_float/fast_float.h>

#include <string_view>

namespace stele::detail {

/// The `float` or `double` nearest to a JSON number, in any locale. Infinite if it is too big.
template <class Real> Real parse_real(std::string_view number) {
    Real value{};
    fast_float::from_chars(number.data(), number.data() + number.size(), value);
    return value;
}

} // namespace stele::detail
