// Spawns, additions and removals that move nothing but plain bytes. They run none of the game's
// code, so they need no lock. Whatever else there is to do is left to the `CommandRunner`, and so
// is making a table.
#include "world/core/core.hpp"

namespace stele {

using namespace detail;

namespace {

/// The table that a row goes to, or null.
STELE_DETAIL_INLINE LiveTable* plain_destination(const LiveType& type, Location row) {
    const LiveTable& from = aspect_of(type).table(row.table);
    return from.plain ? from.edges.find(type) : nullptr;
}

STELE_DETAIL_NOINLINE void* put_in_row(Core& core, LiveType& type, Entity entity, bool overwrite) {
    Location at = type.aspect->find(entity);
    if (ColumnData* column = type.columns[at.table]) {
        if (!overwrite || type.objects.size() == 0) return nullptr;
        static_cast<LiveColumn*>(column)->touch(at.row);
        return column->objects + at.row * type.objects.size();
    }
    LiveTable* to = plain_destination(type, at);
    if (to == nullptr || core.observers.watch(Hook::add, type)) return nullptr;
    if (at.table == no_table && !core.storage.alive(entity)) return nullptr;
    at = aspect_of(type).move(entity, at, *to);
    return type.objects.size() == 0 ? static_cast<void*>(to) : type.object(at.table, at.row);
}

STELE_DETAIL_NOINLINE Outcome take_by_command(CommandRunner& commands, LiveType& type,
                                              Entity entity) {
    const auto remove = [&] { return commands.remove_component(type, entity); };
    if (commands.runs_at_once()) return Outcome(commands.run_operation(remove));
    return commands.issue({Command::Op::remove, &type, entity}).outcome();
}

STELE_DETAIL_NOINLINE Outcome take_from_row(Core& core, LiveType& type, Entity entity) {
    const Location old = type.aspect->find(entity);
    if (type.columns[old.table] == nullptr) return Outcome(false);
    LiveTable* to = plain_destination(type, old);
    if (to == nullptr) return take_by_command(core.commands, type, entity);
    aspect_of(type).move(entity, old, *to);
    return Outcome(true);
}

} // namespace

Entity detail::spawn_uninitialized(WorldData& world, std::span<TypeData* const> components,
                                   void** places) {
    Core& core = core_of(world);
    Storage& storage = core.storage;
    if (core.commands.lock.locked() || !storage.has_room(1, Ids::saved)) return {};
    LiveTable* table = &storage.main.table(first_table);
    for (const TypeData* component : components) {
        const LiveType& type = live(*component);
        if (type.adds_slowly || core.observers.watch(Hook::add, type)) return {};
        // A type of another aspect has no edge here.
        table = table->edges.find(type);
        if (table == nullptr) return {};
    }
    // First, so that no slot is lost if memory runs out.
    table->make_room();
    for (const TypeData* component : components) {
        *places++ = live(*component).object(table->id, table->size);
    }
    const Entity entity = storage.take_slot(Ids::saved);
    ++storage.main.changes;
    storage.main.locations.set(entity.index(), entity.generation(),
                               {table->id, table->push(entity)});
    return entity;
}

void* detail::put_uninitialized(WorldData& world, TypeData& type, Entity entity, bool overwrite) {
    Core& core = core_of(world);
    LiveType& added = live(type);
    if (!core.commands.runs_at_once(added, entity)) return nullptr;
    LiveTable* set = added.sparse_set;
    if (set == nullptr || core.observers.watch(Hook::add, added) ||
        !aspect_of(type).can_join(entity, *set) || !core.storage.main.has_packed(entity)) {
        return put_in_row(core, added, entity, overwrite);
    }
    const std::uint32_t row = aspect_of(type).join(entity, *set);
    return set->stored.empty() ? static_cast<void*>(set) : set->stored[0].column.at(row);
}

Outcome World::take(Entity entity, TypeData& type) {
    Core& core = core_of(*this);
    LiveType& taken = live(type);
    if (!core.commands.runs_at_once() || type.indexed != 0 ||
        core.observers.watch(Hook::remove, taken)) {
        return take_by_command(core.commands, taken, entity);
    }
    LiveTable* set = taken.sparse_set;
    if (set == nullptr || !aspect_of(type).can_leave(entity, *set)) {
        return take_from_row(core, taken, entity);
    }
    aspect_of(type).leave(entity, *set);
    return Outcome(true);
}

} // namespace stele
