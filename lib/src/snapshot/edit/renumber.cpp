#include "snapshot/edit/renumber.hpp"

#include "snapshot/edit/editor.hpp"
#include "snapshot/edit/order.hpp"
#include "snapshot/index/origins.hpp"

namespace stele::detail {
namespace {

/// The owners whose values of a type have a handle that changes, or a dead target that does.
Entities owners_of_handles(const Snapshot& world, const Declaration& type, const IdMap& ids) {
    Entities owners;
    if (!can_hold_dead_handles(type)) return owners;
    (void)each_stored(state_of(world), type, [&](Entity owner, Entity target, Cell value) {
        bool changes = ids.contains(target);
        each_entity(type.type, value.row, value.tail,
                    [&](Entity handle) { changes = changes || ids.contains(handle); });
        if (changes) owners.push_back(owner);
        return Result<void>();
    });
    return owners;
}

/// Gives the editor all that `owners` have of a type, with new ids.
Result<void> copy_renumbered(Editor& editor, const Declaration& type, Entities owners,
                             const IdMap& ids) {
    const auto id = [&](Entity entity) { return mapped(ids, entity); };
    const auto copy = [&](Entity owner, Entity target, Cell value) -> Result<void> {
        if (holds_entities(type.type)) {
            return editor.link(type, id(owner), id(target),
                               remapped(type.type, read_value(type.type, value), id));
        }
        editor.copy(type, id(owner), id(target), value);
        return {};
    };
    std::ranges::sort(owners);
    owners.erase(std::unique(owners.begin(), owners.end()), owners.end());
    const SnapshotIndex& index = index_of(editor.base());
    for (const Entity owner : owners) {
        if (!owner) return each_stored(state_of(editor.base()), type, copy);
        if (type.role == Role::component) {
            STELE_TRY(copy(owner, {}, *index.find(owner, type)));
            continue;
        }
        for (const Cell pair : index.pairs(type, owner)) {
            STELE_TRY(copy(owner, load_as<PairHead>(pair.row).target, payload_of(pair)));
        }
    }
    return {};
}

/// The slot that a despawn left goes with the dead entity's id.
void move_free_slots(SlotEdits& slots, const IdMap& ids) {
    const SlotIndex& old = index_of(slots.base()).slots;
    Generations raised;
    for (const auto& [from, to] : ids) {
        if (old.next(from.index()) != generation_after(from)) continue;
        slots.set_free(from);
        raise_past(raised, to);
    }
    for (const auto& [slot, next] : raised) {
        slots.set_free({slot, std::max(next, slots.generation(slot))});
    }
}

} // namespace

Entity FreshIds::take() {
    for (;;) {
        ++index_;
        const auto uses_it = [&](const Snapshot& world) {
            return bool(index_of(world).slots.entity_in(index_));
        };
        if (std::ranges::any_of(worlds_, uses_it)) continue;
        std::uint32_t generation = 0;
        for (const Snapshot& world : worlds_) {
            generation = std::max(
                {generation, index_of(world).slots.next(index_), past_dead_handles(world, index_)});
        }
        if (generation != Entity::retired) return {index_, generation};
    }
}

Result<void> renumber(Snapshot& snapshot, IdMap ids) {
    std::erase_if(ids, [](const auto& entry) { return entry.first == entry.second; });
    if (ids.empty()) return {};
    Editor editor(with_origins(snapshot, nullptr));
    editor.set_schema(state_of(snapshot).schema);
    editor.dead_handles = DeadHandles::all;
    IdMap old_ids;
    std::map<const Declaration*, Entities> owners;
    for (const auto& [from, to] : ids) {
        if (!snapshot.alive(from)) continue;
        old_ids.emplace(to, from);
        editor.slots.despawn(from);
        editor.slots.set_free(from);
        for (const Declaration* type : snapshot.types(from)) {
            owners[snapshot.schema().find(type->role, type->name)].push_back(from);
        }
    }
    move_free_slots(editor.slots, ids);
    for (const auto& entry : old_ids) STELE_TRY(editor.slots.spawn(entry.first));
    for (const SchemaEntry& entry : SchemaAccess::entries(snapshot.schema())) {
        const Declaration& type = *entry.declaration;
        Entities all = owners_of_handles(snapshot, type, ids);
        all.insert(all.end(), owners[&type].begin(), owners[&type].end());
        if (type.role == Role::relation) {
            each_head<PairHead>(column_of(state_of(snapshot).find(type)),
                                [&](const PairHead& pair) {
                                    if (editor.slots.is_touched(pair.target.index())) {
                                        all.push_back(pair.source);
                                    }
                                });
        }
        STELE_TRY(copy_renumbered(editor, type, std::move(all), ids));
    }

    const auto moved = [&](Entities list, bool ordered) {
        if (!ordered && std::ranges::is_sorted(list)) return Entities();
        for (Entity& entity : list) {
            if (editor.slots.is_touched(entity.index())) entity = mapped(ids, entity);
        }
        return list;
    };
    const TablesByName tables(snapshot);
    editor.order_rows = [&](const Table& table) {
        return moved(tables.rows(table_name(table.aspect, table.types)), false);
    };
    editor.order_sources = [&](const Declaration& relation, Entity target, const Entities&) {
        return moved(snapshot.sources(relation.name, mapped(old_ids, target)),
                     relation.options.ordered);
    };
    STELE_LET(snapshot, editor.commit());
    return {};
}

} // namespace stele::detail
