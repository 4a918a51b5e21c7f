#pragma once

#include "schema/object_layout.hpp"
#include "schema/schema_access.hpp"
#include "world/binding/object_type.hpp"
#include "world/storage/key_changes.hpp"

#include <stele/detail/parts.hpp>

namespace stele::detail {

class LiveTable;
struct Observer;
/// Null when empty. It is replaced and never changed, so an observer can add and remove others.
using ObserverList = std::shared_ptr<const std::vector<std::shared_ptr<Observer>>>;

/// A declared type in one world.
struct LiveType : TypeData, NonCopyable {
    LiveType(const SchemaEntry& entry, Context world_context)
        : context(world_context), declared(entry.declaration), storable(entry.storable),
          objects(entry.storable == nullptr ? ObjectType(*entry.declaration)
                                            : ObjectType(*entry.storable)) {}
    virtual ~LiveType() = default;

    /// What its adapters are given.
    Context context;
    DeclarationRef declared;
    /// Null for a run-time type.
    const Storable* storable;
    ObjectType objects;
    /// Outside the main aspect, the table of this type alone, if that is plain. It is a sparse set:
    /// entities join and leave it without a move of anything else.
    LiveTable* sparse_set = nullptr;
    /// By `Hook`.
    std::array<ObserverList, 3> observers;
    /// Of its values; kept here since every `add` and `set` asks.
    bool holds_entities = detail::holds_entities(declared->type);
    /// Whether an addition has more to do than to write a row: it holds entities, or has an index.
    bool adds_slowly = holds_entities;
    /// Null unless it has an index.
    KeyChanges* key_changes = nullptr;
    // For `PendingWrites`: whether it knows of changes to the type, how many commands of the queue
    // reach up to the last batch that names it, and see `RemovalScope`.
    bool has_entries = false;
    std::size_t batches_end = 0;
    std::span<const Entity> being_removed;

    /// A save brought it, and the game does not see it.
    bool carried = false;
    /// It is not one of the world's types at present; see type_registry.hpp.
    bool inactive = false;
    /// The game may have handles to it, so it has to stay where it is.
    bool exposed = false;
    /// Of one that the game declared and no longer does: the last `layout` that it had.
    std::optional<std::uint64_t> withdrawn;

    /// All but its observers, and what is noted above of its past.
    virtual void swap_contents(LiveType& other) {
        std::swap<TypeData>(*this, other);
        std::swap(layout_changes, other.layout_changes);
        std::swap(declared, other.declared);
        std::swap(storable, other.storable);
        std::swap(objects, other.objects);
        std::swap(sparse_set, other.sparse_set);
        std::swap(holds_entities, other.holds_entities);
        std::swap(adds_slowly, other.adds_slowly);
        std::swap(inactive, other.inactive);
    }

    [[nodiscard]] std::uint64_t layout() const {
        return withdrawn ? *withdrawn : storable == nullptr ? 0 : layout_hash(storable->binding());
    }
    /// For a write through a handle, which may be older than a reload.
    void require_declared() const {
        if (withdrawn) misuse(cat("the schema no longer has ", name()));
    }

    [[nodiscard]] const std::string& name() const { return declared->name; }
    [[nodiscard]] bool is_relation() const { return declared->role == Role::relation; }
    [[nodiscard]] bool transient() const { return declared->transient; }
    /// Whether its description has values, which snapshots hold unless it is transient.
    [[nodiscard]] bool saved() const { return !declared->type.is_tag(); }

    void report_keys_to(KeyChanges* changes) {
        key_changes = changes;
        indexed = changes != nullptr ? 1 : 0;
        adds_slowly = holds_entities || changes != nullptr;
    }
    /// Must come before these entities get, lose or change a value of the type.
    void note_keys(std::span<const Entity> entities) const {
        if (key_changes != nullptr) key_changes->note(entities);
    }
    void note_key(Entity entity) const { note_keys({&entity, 1}); }

    /// Whether a `Value` can stand for an object.
    [[nodiscard]] bool described() const { return saved() || objects.size() == 0; }
    /// Of a component, or of a relation's marker.
    [[nodiscard]] bool in_table_of(Entity entity) const {
        return columns[aspect->find(entity).table] != nullptr;
    }
    [[nodiscard]] STELE_DETAIL_INLINE std::byte* object(std::uint32_t table,
                                                        std::size_t row) const {
        return columns[table]->objects + row * objects.size();
    }

    /// An entity's component in its table.
    [[nodiscard]] ValueRef find(Entity entity) const {
        const Location location = aspect->find(entity);
        const ColumnData* column = columns[location.table];
        if (column == nullptr) return {};
        return {true, object(location.table, location.row),
                column->marks == nullptr ? nullptr : column->marks + location.row / page_rows};
    }

    [[nodiscard]] Value to_value(const void* object) const {
        return saved() ? detail::to_value(objects.plan(), declared->type, object, context)
                       : Value::object({});
    }

    /// A `UsageError` that names `owner` when the value does not fit.
    [[nodiscard]] ObjectArray from_value(const Value& value, Entity owner,
                                         std::size_t count = 1) const {
        ObjectArray made(objects, count);
        if (const auto fault = detail::from_value(objects.plan(), declared->type, made.data(),
                                                  value, context, saved() ? count : 0)) {
            misuse(fault->error(name(), owner).message());
        }
        return made;
    }

    /// For a relation: a `UsageError` unless a payload is given exactly if it has one.
    void require_payload(bool given, std::string_view call, Entity source) const {
        if (given == (objects.size() != 0)) return;
        misuse(cat(call, " on ", name(), source ? cat(" of ", source) : "",
                   given ? ": the relation is a tag and has no payload"
                         : ": the relation has a payload; pass one"));
    }
};

inline LiveType& live(TypeData& type) { return static_cast<LiveType&>(type); }
inline const LiveType& live(const TypeData& type) { return static_cast<const LiveType&>(type); }

/// One field of a live object, by its path. `object` is null when there is none, and then the path
/// is only checked.
std::optional<Value> read_field(const LiveType& type, Entity owner, void* object,
                                std::string_view path);
/// The caller marks the object's page.
bool write_field(const LiveType& type, Entity owner, void* object, std::string_view path,
                 const Value& value);

/// How many objects a part has for `count` entities.
inline std::size_t distinct_objects(const Part& part, std::size_t count) {
    return part.stride == 0 ? 1 : count;
}

inline std::byte* object_at(const Part& part, std::size_t index) {
    return static_cast<std::byte*>(part.object) + index * part.stride;
}

inline Entity target_of(const Part& part, std::size_t index) {
    return load_as<Entity>(reinterpret_cast<const std::byte*>(part.target) + index * part.stride);
}

/// The objects of `count` entities from `first` on. A pair's payload comes one at a time.
inline void construct_from(const Part& part, std::size_t first, std::byte* to, std::size_t count) {
    const ObjectType& type = live(*part.type).objects;
    if (type.size() == 0) return;
    part.copy != nullptr ? part.copy(to, part.object, count)
                         : type.move(to, object_at(part, first), count);
}

} // namespace stele::detail
