// Types that hold themselves.
//
// In memory such a type is a graph with cycles, so code that follows a value needs to know nothing
// of it. Code that walks a type alone goes through `each_type`, or through the type's outline: a
// finite tree in which a part that comes up again is a reference to the label of its first place.
// Files, hashes and text are made from outlines, and readers build an outline and resolve it.
//
// Two types are equal if no walk, however long, tells them apart. They then have one outline and
// one layout, however their graphs were put together.
#pragma once

#include "schema/layout.hpp"

namespace stele::detail {

/// The kind of a reference in headers and hashes.
inline constexpr std::uint8_t reference_kind = 255;

/// How many times the recursive parts of a type can name one another.
inline constexpr std::size_t max_recursive_links = 4096;

/// Labels are not 0. The kind is only for those who ask before the outline is resolved.
Type reference_to(std::uint32_t label, TypeKind kind = TypeKind::structure);
Type with_label(const Type& outline, std::uint32_t label);
/// Both are 0 if there is none.
std::uint32_t label_of(const Type& outline);
std::uint32_t reference_of(const Type& outline);
bool has_references(const Type& outline);

/// The type that an outline stands for.
Result<Type> resolve_references(const Type& outline);

/// The type itself unless it is recursive. Labels count from 1 in the order of a depth-first walk.
const Type& outline_of(const Type& type);

/// Whether an outline would write it only once. Every cycle has such a part.
bool can_have_label(const Type& type);

/// Tells the parts of a recursive type apart, as the addresses of `Type` objects do not.
inline const void* identity_of(const Type& type) { return &TypeAccess::facts(type); }

/// Each of a recursive type's parts that is recursive too, once. The first is the type itself.
std::vector<const Type*> recursive_parts(const Type& type);

/// The type and all that is in it.
void each_type(const Type& type, FunctionRef<void(const Type&)> visit);

bool same_recursive_type(const Type& a, const Type& b);

Error types_too_deep();

} // namespace stele::detail
