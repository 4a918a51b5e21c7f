#pragma once

#include <optional>
#include <string_view>

namespace stele::detail {

/// The `float` or `double` nearest to a number of JSON's, in any locale. Nothing if it is too big,
/// or too small to tell from zero.
template <class Real> std::optional<Real> parse_real(std::string_view number);

} // namespace stele::detail
