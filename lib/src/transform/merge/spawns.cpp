#include "transform/merge/steps.hpp"

#include "snapshot/edit/renumber.hpp"
#include "snapshot/index/snapshot_index.hpp"
#include "transform/merge/identity.hpp"
#include "transform/merge/schemas.hpp"

#include <algorithm>
#include <iterator>

namespace stele::detail {
namespace {

/// Those that are alive on a side but not in the base, by ascending index.
Entities spawns_of(const Snapshot& base, const Snapshot& side) {
    Entities spawns;
    const auto gather = [&](std::uint32_t, const Range*, const Range* ids) {
        each_head<Entity>(ids, [&](Entity id) {
            if (!base.alive(id)) spawns.push_back(id);
        });
    };
    each_section(state_of(base), state_of(side), [&](const Section* old, const Section* now) {
        if (now == nullptr || !now->shape->is_main_table()) return;
        Column::each_change(column_of(old), column_of(now), gather);
    });
    std::ranges::sort(spawns);
    return spawns;
}

class Renumbering {
  public:
    Renumbering(Three<Snapshot>& worlds, ConflictLog& conflicts)
        : worlds_(worlds), conflicts_(conflicts),
          fresh_({worlds.base, worlds.ours, worlds.theirs}) {}

    Entity fresh() { return fresh_.take(); }

    /// Null if the side has spawned nothing there.
    [[nodiscard]] Entity spawn_in(Side side, std::uint32_t index) const {
        const Entity holder = index_of(worlds_[side]).slots.entity_in(index);
        return worlds_.base.alive(holder) ? Entity() : holder;
    }

    /// Whether the other side knows the id of this spawn as dead, or will once it is past it.
    [[nodiscard]] bool is_dead_to(Side other, Entity spawn) const {
        const std::uint32_t next = index_of(worlds_[other]).slots.next(spawn.index());
        return past_dead_handles(worlds_[other], spawn.index()) > spawn.generation() ||
               (next > spawn.generation() &&
                next != index_of(worlds_.base).slots.next(spawn.index())) ||
               spawn_in(other, spawn.index()) > spawn;
    }

    void move(Side side, Entity from, Entity to, std::string_view reason) {
        if (from == to) return;
        ids_[side].emplace(from, to);
        conflicts_.renumbered(side, from, to);
        if (!reason.empty()) {
            conflicts_.notice(cat(conflicts_.name(from, side), " of ", to_string(side), " is now ",
                                  to, ", since ", reason));
        }
    }

    /// One that the base has too.
    void move_everywhere(Side keeper, Entity from, Entity to) {
        ids_.base.emplace(from, to);
        move(keeper, from, to,
             cat(to_string(other_than(keeper)), " still has handles to later tenants of its slot"));
    }

    /// Returns whether there was anything to do.
    Result<bool> apply() {
        conflicts_.settle_ids();
        STELE_TRY(renumber(worlds_.base, ids_.base));
        for (const Side side : both_sides) {
            STELE_TRY(renumber_with_origins(worlds_[side], ids_[side]));
        }
        return !ids_.ours.empty() || !ids_.theirs.empty();
    }

  private:
    Three<Snapshot>& worlds_;
    ConflictLog& conflicts_;
    FreshIds fresh_;
    Three<IdMap> ids_;
};

/// Finds the slots in which both sides spawned the same. Two spawns that point at other spawns are
/// the same only if those are, so it starts from all and strikes out.
class SameSpawns {
  public:
    SameSpawns(const Three<Snapshot>& worlds, const Schema& schema, const Renumbering& renumbering)
        : worlds_(worlds), schema_(schema), renumbering_(renumbering) {}

    std::set<std::uint32_t> find(const std::set<Entity>& united) {
        std::set<std::uint32_t> twins;
        std::vector<std::uint32_t> unlike;
        for (const Entity entity : spawns_of(worlds_.base, worlds_.ours)) {
            const std::uint32_t slot = entity.index();
            if (!is_shared(slot)) continue;
            twins.insert(slot);
            const bool is_one =
                united.contains(entity) && entity == renumbering_.spawn_in(Side::theirs, slot);
            if (!is_one && content(Side::ours, slot) != content(Side::theirs, slot)) {
                unlike.push_back(slot);
            }
        }
        while (!unlike.empty()) {
            const std::uint32_t slot = unlike.back();
            unlike.pop_back();
            if (twins.erase(slot) != 0) {
                std::ranges::copy(dependents_[slot], std::back_inserter(unlike));
            }
        }
        return twins;
    }

  private:
    [[nodiscard]] bool is_shared(std::uint32_t slot) const {
        return renumbering_.spawn_in(Side::ours, slot) && renumbering_.spawn_in(Side::theirs, slot);
    }

    /// With handles to spawns in a form that is equal only if they are to possible twins.
    Value content(Side side, std::uint32_t slot) {
        const Snapshot& world = worlds_[side];
        const Entity entity = renumbering_.spawn_in(side, slot);
        std::vector<Value> parts;
        const auto common = [&](Entity handle) {
            if (renumbering_.spawn_in(side, handle.index()) != handle) return handle;
            if (!is_shared(handle.index())) parts.emplace_back(to_string(side));
            dependents_[handle.index()].push_back(slot);
            return Entity(handle.index(), Entity::retired);
        };
        for (const Declaration* own : world.types(entity)) {
            const Declaration* type = schema_.find(own->role, own->name);
            if (type == nullptr) continue;
            parts.push_back(Value::list({to_string(type->role), type->name}));
            if (type->role == Role::component) {
                Value value = remapped(type->type, *value_as(world, *type, entity), common);
                parts.push_back(std::move(value));
                continue;
            }
            for (const Pair& pair : pairs_as(world, *type, entity)) {
                Value value =
                    Value::list({common(pair.target), remapped(type->type, pair.payload, common)});
                parts.push_back(std::move(value));
            }
        }
        return Value::list(std::move(parts));
    }

    const Three<Snapshot>& worlds_;
    const Schema& schema_;
    const Renumbering& renumbering_;
    /// For a slot, those whose spawns point at it.
    std::map<std::uint32_t, std::vector<std::uint32_t>> dependents_;
};

} // namespace

Result<void> separate_spawns(Three<Snapshot>& worlds, const Schema& schema,
                             const std::set<Entity>& united, ConflictLog& conflicts) {
    Renumbering renumbering(worlds, conflicts);
    const std::set<std::uint32_t> twins = SameSpawns(worlds, schema, renumbering).find(united);
    for (const std::uint32_t slot : twins) {
        const Three<Entity> ids{
            {}, renumbering.spawn_in(Side::ours, slot), renumbering.spawn_in(Side::theirs, slot)};
        const Side later = ids.theirs > ids.ours ? Side::theirs : Side::ours;
        const bool is_dead = std::ranges::any_of(
            both_sides, [&](Side side) { return renumbering.is_dead_to(side, ids[later]); });
        const Entity id = is_dead ? renumbering.fresh() : ids[later];
        conflicts.notice(cat("both sides spawned the same ", conflicts.name(ids.ours),
                             ", which is kept once", id == ids.ours ? "" : cat(", as ", id)));
        for (const Side side : both_sides) renumbering.move(side, ids[side], id, "");
    }
    for (const Side side : both_sides) {
        const Side other = other_than(side);
        for (const Entity entity : spawns_of(worlds.base, worlds[side])) {
            if (twins.contains(entity.index())) continue;
            const Entity rival = renumbering.spawn_in(other, entity.index());
            const bool yields =
                side == Side::theirs && rival == entity && !renumbering.is_dead_to(side, rival);
            if (!yields && !renumbering.is_dead_to(other, entity)) continue;
            renumbering.move(
                side, entity, renumbering.fresh(),
                cat(to_string(other),
                    rival ? " spawned " + conflicts.name(rival, other) + " in the same slot"
                          : " knows that id as dead"));
        }
    }
    STELE_TRY(renumbering.apply());
    return {};
}

Result<bool> make_room(Three<Snapshot>& worlds, std::map<Entity, Side>& spared,
                       ConflictLog& conflicts) {
    if (spared.empty()) return false;
    Renumbering renumbering(worlds, conflicts);
    for (const auto& [entity, despawner] : std::exchange(spared, {})) {
        Entity id = entity;
        if (past_dead_handles(worlds[despawner], entity.index()) > generation_after(entity)) {
            id = renumbering.fresh();
            renumbering.move_everywhere(other_than(despawner), entity, id);
        } else if (const Entity spawn = renumbering.spawn_in(despawner, entity.index())) {
            renumbering.move(despawner, spawn, renumbering.fresh(),
                             cat(conflicts.name(entity), " stays in that slot"));
        }
        spared.emplace(id, despawner);
    }
    return renumbering.apply();
}

} // namespace stele::detail
