// Paths into values, as diffs write them: `pos.x`, `cells[37]`, `bag["sword"].count`.
#pragma once

#include "schema/value_text.hpp"

#include <stele/type.hpp>

namespace stele::detail {

struct PathStep {
    /// What it steps into, with optionals looked through.
    const Type* container;
    /// `.name` or `[...]`.
    std::string text;
    /// The position of a field, an alternative or an element.
    std::size_t index = 0;
};

/// The text of each step; nothing if it is no path.
std::optional<std::vector<std::string>> split_path(std::string_view path);

/// `type` and `path` as one name, such as `Position.x`.
std::string join_path(std::string_view type, std::string_view path);

/// The steps of `path` from `type`, which must outlive them; or why the type has no such path.
std::variant<std::vector<PathStep>, Fault> parse_path(const Type& type, std::string_view path);

/// The part of a whole value of `type` that the steps lead to. Null where an element, a key or an
/// alternative is not there.
Value* follow_path(const Type& type, Value& value, std::span<const PathStep> steps);
/// The same to read, which unpacks no list.
std::optional<Value> value_at(const Type& type, Value value, std::span<const PathStep> steps);

} // namespace stele::detail
