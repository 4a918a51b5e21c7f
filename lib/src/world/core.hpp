// What a `World` owns.
//
// Wherever one operation touches several types or aspects, it goes in the order of their names, so
// that the order in which they were declared changes nothing.
#pragma once

#include "world/live_relation.hpp"
#include "world/slots.hpp"

#include <stele/world.hpp>

namespace stele::detail {

/// Held while the game's code runs inside ours: a query's callback, or an adapter.
class Lock {
  public:
    explicit Lock(const WorldData& world) : locks_(world.locks) {
        locks_.fetch_add(1, std::memory_order_relaxed);
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { locks_.fetch_sub(1, std::memory_order_relaxed); }

  private:
    std::atomic<int>& locks_;
};

struct LiveResource : LiveType {
    LiveResource(const SchemaEntry& entry, Context context);
    ~LiveResource() override;

    SectionRef capture(const Saver& saver);

    ShapeRef shape;
    LiveColumn column;
    SectionRef captured;
};

class Core : public WorldData {
  public:
    Core(const Schema& declared, WorldOptions world_options);
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;

    [[nodiscard]] bool alive(Entity entity) const { return main->find(entity).table != 0; }
    /// A `UsageError` when there is no such type.
    [[nodiscard]] LiveType& named(Role role, std::string_view name) const;
    /// `type` and `entity` are for the message, and may be null.
    void require_unlocked(std::string_view action, const LiveType* type = nullptr,
                          Entity entity = {}) const {
        if (locks.load(std::memory_order_relaxed) != 0) refuse_under_lock(action, type, entity);
    }

    [[nodiscard]] bool has_room(std::size_t count) const {
        return count <= options.max_entities - size && count <= slots.available();
    }
    Entity spawn(std::span<const Part> parts);
    bool despawn(Entity entity);
    bool put(Entity entity, LiveType& type, void* object, bool overwrite);
    bool take(Entity entity, LiveType& type);

    Snapshot capture(bool tracking);
    Result<void> restore(const Snapshot& snapshot);

    const Schema schema;
    /// What snapshots get.
    const std::shared_ptr<const Schema> described;
    const WorldOptions options;
    /// In the order of the schema's entries; null for an input. They outlive the tables that use
    /// them.
    std::vector<std::unique_ptr<LiveType>> types;
    std::vector<LiveRelation*> relations;
    std::vector<LiveResource*> resources;
    std::map<std::string, Aspect, std::less<>> aspects;
    Slots slots;
    std::size_t size = 0;

  private:
    [[noreturn]] static void refuse_under_lock(std::string_view action, const LiveType* type,
                                               Entity entity);
    Aspect& aspect_named(const std::string& name);
    std::unique_ptr<LiveType> make_type(const SchemaEntry& entry);
    void clean_up_sources(LiveRelation& relation, Entity target);

    /// Despawns still to do, first in first out. Kept for its memory.
    std::vector<Entity> doomed_;
};

/// `previous` if it has these columns; otherwise a new section, which replaces it when `tracking`.
SectionRef reuse_section(SectionRef& previous, const ShapeRef& shape,
                         const std::vector<Column>& columns, bool tracking);

} // namespace stele::detail
