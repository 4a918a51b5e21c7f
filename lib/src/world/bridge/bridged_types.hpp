// The types of a bridge, each with what the last capture made of it.
#pragma once

#include "snapshot/pages/state.hpp"
#include "world/bridge/seen_bytes.hpp"
#include "world/registry/type_set.hpp"

#include <stele/bridge.hpp>

namespace stele::detail {

struct BridgedTable {
    ShapeRef shape;
    /// That of the last capture or restore. Null if it was empty.
    SectionRef previous{};
    SeenBytes ids{};
};

/// A component or a resource.
struct BridgedType : BridgedTable {
    SchemaEntry entry;
    Plan plan;
    Context context;
    /// Whether objects with equal bytes are saved alike.
    bool plain = false;
    std::optional<ListedBytes> listed{};
    SeenBytes values{};

    [[nodiscard]] const std::string& name() const { return entry.declaration->name; }
    [[nodiscard]] bool is_tag() const { return entry.declaration->type.is_tag(); }
};

/// Null if it is empty there.
SectionRef section_in(const State& state, const Shape& shape);

class BridgedTypes {
  public:
    /// A schema that a bridge cannot have is a `UsageError`.
    BridgedTypes(const Schema& schema, Context context);

    /// A `UsageError` unless there is one, and of the C++ type that `name` has, if it has one.
    [[nodiscard]] BridgedType& find(Role role, const ColumnName& name);
    /// Has the next capture share the pages of `state`, which is of these types.
    void start_from(const State& state);

    TypeSet schemas;
    /// By name, then role.
    std::vector<BridgedType> all;
    BridgedTable entities{make_shape(SectionKind::table, {})};
};

} // namespace stele::detail
