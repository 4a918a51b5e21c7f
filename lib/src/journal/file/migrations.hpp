#pragma once

#include <span>
#include <string_view>

namespace stele::detail {

/// The files of migrations/, in order. A journal's `user_version` is how many it has had.
std::span<const std::string_view> migrations();

} // namespace stele::detail
