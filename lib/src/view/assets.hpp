#pragma once

#include <string_view>

namespace stele::detail {

/// The viewer's text up to the place of the data, and from there on. cmake/Viewer.cmake makes
/// these.
std::string_view viewer_opening();
std::string_view viewer_closing();

} // namespace stele::detail
