// The types of a bridge, each with what the last capture made of it.
#pragma once

#include "snapshot/pages/state.hpp"
#include "world/binding/plan.hpp"
#include "world/registry/type_set.hpp"

#include <stele/bridge.hpp>

namespace stele::detail {

/// The game's own bytes of each range of a column, beside the range that was made of them. It
/// spares converting again the objects that have not changed, where their bytes are not their rows.
class SeenBytes {
  public:
    /// Calls `make` unless these very bytes were seen last time.
    RangeRef range(std::size_t index, ByteView bytes, const RangeRef& previous,
                   FunctionRef<RangeRef()> make);
    void keep_first(std::size_t ranges);

  private:
    struct Seen {
        Bytes bytes;
        RangeRef range;
    };
    std::vector<Seen> seen_;
};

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
