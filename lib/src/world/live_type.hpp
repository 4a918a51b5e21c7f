#pragma once

#include "types/schema_access.hpp"
#include "world/plan.hpp"

#include <stele/detail/memory.hpp>
#include <stele/detail/parts.hpp>

namespace stele::detail {

/// How to make, move and end the objects of one type.
class ObjectType {
  public:
    explicit ObjectType(const Storable& storable);
    /// Of a run-time type.
    explicit ObjectType(const Declaration& declared);

    [[nodiscard]] const Plan& plan() const { return plan_; }
    /// Zero when objects need no storage.
    [[nodiscard]] std::size_t size() const { return size_; }
    /// Whether objects are moved as bytes, and need no destruction.
    [[nodiscard]] bool plain() const { return storable_.move == nullptr; }
    [[nodiscard]] std::size_t alignment() const { return plan_.binding.alignment; }

    void construct(std::byte* first, std::size_t count) const;
    void destroy(std::byte* first, std::size_t count) const {
        if (storable_.destroy != nullptr) storable_.destroy(first, count);
    }
    /// Constructs from objects that still have to be destroyed.
    void move(std::byte* to, void* from, std::size_t count) const {
        storable_.move == nullptr ? copy_bytes(to, from, count * size())
                                  : storable_.move(to, from, count);
    }
    STELE_DETAIL_INLINE void move_one(std::byte* to, void* from) const {
        plain() || size_ == 0 ? copy_small(to, from, size_) : storable_.move(to, from, 1);
    }
    /// Gives an object the value of another, which still has to be destroyed.
    void replace(std::byte* object, void* from) const {
        if (size() == 0) return;
        destroy(object, 1);
        move_one(object, from);
    }
    void relocate(std::byte* to, std::byte* from, std::size_t count) const {
        move(to, from, count);
        destroy(from, count);
    }

  private:
    Plan plan_;
    Storable storable_;
    std::size_t size_ = storable_.empty ? 0 : plan_.binding.size;
};

/// Default objects outside any table, to load into before the world is touched.
class Objects {
  public:
    Objects(const ObjectType& type, std::size_t count);
    Objects(Objects&&) noexcept = default;
    Objects& operator=(Objects&&) = delete;
    ~Objects();

    [[nodiscard]] std::byte* data() const { return memory_.get(); }

  private:
    const ObjectType* type_;
    std::size_t count_;
    AlignedBytes memory_;
};

class Core;
class LiveTable;
struct Observer;
/// Null when empty. It is replaced and never changed, so an observer can add and remove others.
using ObserverList = std::shared_ptr<const std::vector<std::shared_ptr<Observer>>>;

/// A declared type in one world.
struct LiveType : TypeData {
    LiveType(const SchemaEntry& entry, Core& owner);
    LiveType(const LiveType&) = delete;
    LiveType& operator=(const LiveType&) = delete;
    virtual ~LiveType() = default;

    Core& core;
    DeclarationRef declared;
    ObjectType objects;
    /// By table id: the table with this type added or taken away, once it has been asked for.
    std::vector<LiveTable*> toggled;
    /// By `Hook`.
    std::array<ObserverList, 3> observers;
    /// Of its values; kept here since every `add` and `set` asks.
    const bool holds_entities = detail::holds_entities(declared->type);
    // For `PendingWrites`: whether it knows of changes to the type, how many commands of the queue
    // reach up to the last batch that names it, and see `Leaving`.
    bool has_entries = false;
    std::size_t batches_end = 0;
    std::span<const Entity> leaving;

    /// A save brought it, and the game does not see it.
    bool carried = false;
    /// It is not one of the world's types at present; see type_set.cpp.
    bool shelved = false;

    [[nodiscard]] const std::string& name() const { return declared->name; }
    [[nodiscard]] bool is_relation() const { return declared->role == Role::relation; }
    [[nodiscard]] bool transient() const { return declared->transient; }
    /// Whether its description has values, which snapshots hold unless it is transient.
    [[nodiscard]] bool saved() const { return !declared->type.is_tag(); }

    /// Of a component, or of a relation's marker.
    [[nodiscard]] bool in_table_of(Entity entity) const {
        return columns[aspect->find(entity).table] != nullptr;
    }
    [[nodiscard]] std::byte* object(std::uint32_t table, std::size_t row) const {
        return columns[table]->objects + row * objects.size();
    }

    /// An entity's component, in a table or in its queued spawn.
    [[nodiscard]] Held find(Entity entity) const;

    [[nodiscard]] Value to_value(const void* object) const;
    /// A `UsageError` that names `owner` when the value does not fit.
    [[nodiscard]] Objects from_value(const Value& value, Entity owner, std::size_t count = 1) const;
    /// For a relation: a `UsageError` unless a payload is given exactly if it has one.
    void require_payload(bool given, std::string_view call, Entity source) const;
};

inline LiveType& live(TypeData& type) { return static_cast<LiveType&>(type); }
inline const LiveType& live(const TypeData& type) { return static_cast<const LiveType&>(type); }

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
