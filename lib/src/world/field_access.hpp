// One field of a live object, by its path. `object` is null when there is none, and then the path
// is only checked.
#pragma once

#include "world/live_type.hpp"

namespace stele::detail {

std::optional<Value> read_field(const LiveType& type, Entity owner, void* object,
                                std::string_view path);
/// The caller marks the object's page.
bool write_field(const LiveType& type, Entity owner, void* object, std::string_view path,
                 const Value& value);

} // namespace stele::detail
