// What an entity can be recognised by when its id cannot be trusted.
#pragma once

#include <stele/snapshot.hpp>

namespace stele::detail {

/// Each of its strings, such as a name or a GUID, with its field; and all its components as one.
std::vector<std::string> traits_of(const Snapshot& world, Entity entity);

inline bool is_string_trait(std::string_view trait) { return !trait.starts_with('\n'); }

} // namespace stele::detail
