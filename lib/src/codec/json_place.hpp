#pragma once

#include <string>
#include <string_view>

namespace stele::detail {

/// `line 9, column 31 (entities[2].components.Health)`, for an offset up to which `source` is JSON.
std::string json_place(std::string_view source, std::size_t offset);

} // namespace stele::detail
