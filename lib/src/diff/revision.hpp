// A snapshot with edits, on its way to being another. Patching, merging and renumbering all end
// here.
#pragma once

#include "snapshot/free_slots.hpp"
#include "types/support.hpp"

#include <stele/detail/function_ref.hpp>
#include <stele/limits.hpp>

#include <functional>
#include <set>
#include <unordered_map>

namespace stele::detail {

using Entities = std::vector<Entity>;
using IdMap = std::unordered_map<Entity, Entity>;

inline Entity mapped(const IdMap& ids, Entity entity) {
    const auto found = ids.find(entity);
    return found == ids.end() ? entity : found->second;
}

template <class T> using ByName = std::map<std::string, T, std::less<>>;

/// What it does not name is kept from `base`, if `schema` has its type with the same fields.
struct Revision {
    Snapshot base;
    Schema schema;
    std::set<Entity> despawned{};
    std::set<Entity> spawned{};
    ByName<std::map<Entity, std::optional<Value>>> components{};
    /// All those of a source.
    ByName<std::map<Entity, std::vector<Pair>>> pairs{};
    ByName<Value> resources{};
    ByName<std::vector<Value>> unread{};
    /// For what is kept from `base`: its ids, and the handles in it.
    IdMap renumbered{};

    /// All of them. Those of slots in use are passed over.
    Generations free_slots{};
    /// Whether to move free slots past every dead handle that is left, and not just past targets.
    bool buries_handles = false;
    /// These get a list of the new world by ascending index, and return those that come first in
    /// it.
    std::function<Entities(const Table&)> order_rows{};
    std::function<Entities(const Declaration& relation, Entity target, const Entities& sources)>
        order_sources{};

    /// Whether the new world has it.
    [[nodiscard]] bool stays(Entity entity) const {
        return spawned.contains(entity) || (base.alive(entity) && !despawned.contains(entity));
    }
};

/// It verifies the result, which has the metadata of `base`.
Result<Snapshot> revise(const Revision& revision, const std::optional<Limits>& limits);

/// Those of `first` that are in `all`, then the others as they were.
Entities put_first(const Entities& all, const Entities& first);
/// The same for one source's pairs, by their targets.
std::vector<Pair> put_first(std::vector<Pair> all, const Entities& first);
Entities targets_of(const std::vector<Pair>& pairs);

/// Every handle in a value that is not null.
void each_handle(const Value& value, FunctionRef<void(Entity)> visit);

/// Those that have a component or are sources of a relation; for a resource, null.
Entities holders_of(const Snapshot& snapshot, const Declaration& type);

/// What tells a table from the others, also under another schema.
std::string table_name(std::string_view aspect, std::span<const Value> components,
                       std::span<const Value> relations);
std::string table_name(const Table& table);
ByName<Entities> rows_by_table(const Snapshot& snapshot);

} // namespace stele::detail
