// What a `Type` points to.
#pragma once

#include "schema/layout.hpp"

#include <optional>

namespace stele {

struct Type::Node {
    TypeKind kind = TypeKind::structure;
    std::vector<Field> fields{};
    std::optional<Type> element{};
    std::size_t size = 0;
    std::vector<Enumerator> enumerators{};
    std::vector<std::string> removed{};
    bool duration = false;
    std::optional<Type> listed_flags{};
    detail::Multi multi = detail::Multi::none;

    /// Only in an outline: the number by which references name this node, or which node it names.
    std::uint32_t label = 0;
    std::uint32_t reference = 0;

    // Derived from the above. Sizes stop growing just past their limit, so they cannot overflow.
    std::size_t row_size = 0;
    std::size_t leaves = 1;
    /// How many types its row is made of. An array's element counts once.
    std::size_t row_parts = 1;
    /// Of a recursive type, only the depth of its row.
    std::size_t depth = 1;
    bool flat = true;
    bool entities = false;
    bool recursive = false;
    /// It has a label or a reference in it.
    bool open = false;
    /// The positions of the fields or enumerators, sorted. Empty when there are few.
    std::vector<std::uint32_t> by_name{};
    std::vector<std::uint32_t> by_value{};
    Facts facts{};

    /// Of a node on a cycle: what owns them all.
    std::weak_ptr<const void> owner{};
    /// Of a recursive type, once it has been asked for.
    mutable std::optional<Type> outline{};

    /// Works out what is derived. The nodes in its row must have done so, and it must not move.
    void derive();
};

namespace detail {

inline const TypeAccess::Node& node_of(const Type& type) { return *TypeAccess::facts(type).node; }

/// The fields or alternatives, or else the element. `Holder` is a node, const or not.
template <class Holder, class Visit> void each_inner(Holder& node, const Visit& visit) {
    for (auto& field : node.fields) visit(field.type);
    if (node.element) visit(*node.element);
}

/// A copy of what describes a node, without its label.
inline TypeAccess::Node underived(const TypeAccess::Node& node) {
    return {node.kind,    node.fields,   node.element,      node.size, node.enumerators,
            node.removed, node.duration, node.listed_flags, node.multi};
}

/// Whether two types are equal but for their inner types that are recursive.
bool same_outside_recursion(const Type& a, const Type& b);

} // namespace detail
} // namespace stele
