// The names of entities, as `name_of` gives them.
#pragma once

#include <stele/detail/function_ref.hpp>
#include <stele/snapshot.hpp>

namespace stele::detail {

/// Each field that can name an entity, as `TYPE.FIELD`.
std::vector<std::string> name_fields(const Schema& schema);

/// By ascending index. It reads only the components that can hold a name.
std::vector<Entity> entities_named(const Snapshot& snapshot,
                                   FunctionRef<bool(std::string_view)> is_name);

} // namespace stele::detail
