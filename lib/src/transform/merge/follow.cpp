// Following entities that an earlier merge renumbered.
//
// After a merge has moved a spawn of theirs from 6v0 to 7v0, their branch still edits 6v0. The base
// of the next merge has it there too, so by ids alone ours has turned it into another entity and
// spawned a copy. Files do not record renumbering, so it is told from what the entities hold.
#include "snapshot/edit/renumber.hpp"
#include "transform/merge/steps.hpp"

#include "snapshot/index/snapshot_index.hpp"
#include "snapshot/pages/hash.hpp"
#include "transform/diff/compare.hpp"
#include "transform/merge/values.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

struct Move {
    Entity to;
    /// It goes by a string, and not just by equal values.
    bool sure = false;
};
using Moves = std::map<Entity, Move>;

bool is_sure(const Moves::value_type& entry) { return entry.second.sure; }

/// Where a trait went from the only entity of the base that had it, which is still alive, to the
/// only one of the side that has it. `changed` are those that differ between the two.
Moves moved_traits(const Snapshot& base, const Snapshot& side, const std::set<Entity>& changed) {
    std::unordered_map<std::string, std::array<Entities, 2>> holders;
    for (const Entity entity : changed) {
        if (!side.alive(entity)) continue;
        if (base.alive(entity)) {
            for (std::string& trait : traits_of(base, entity)) {
                holders[std::move(trait)][0].push_back(entity);
            }
        }
        for (std::string& trait : traits_of(side, entity)) {
            holders[std::move(trait)][1].push_back(entity);
        }
    }
    const auto has_stayed = [](const auto& entry) {
        const auto& [before, after] = entry.second;
        return before.size() != 1 || after.size() != 1 || before == after;
    };
    std::erase_if(holders, has_stayed);
    for (const Entity entity : holders.empty() ? Entities() : base.entities()) {
        if (changed.contains(entity) && side.alive(entity)) continue;
        // Such as a name that many share. Equal values prove little anyway, so those may be shared.
        for (const std::string& trait : traits_of(base, entity)) {
            if (is_string_trait(trait)) holders.erase(trait);
        }
    }
    std::map<Entity, std::map<Entity, bool>> offers;
    for (const auto& [trait, sides] : holders) {
        offers[sides[0][0]][sides[1][0]] |= is_string_trait(trait);
    }
    Moves moves;
    for (const auto& [from, places] : offers) {
        if (places.size() == 1) moves[from] = {places.begin()->first, places.begin()->second};
    }
    return moves;
}

/// A merge renumbers into a free slot, so chains of moves count if they end in one. Two sides that
/// each merged the other have swapped ids, so cycles of strings may too.
Moves renumberings(const Snapshot& base, const Snapshot& side) {
    std::set<Entity> changed;
    for (const Change& change : diff(base, side, {.ignore_layout = true})) {
        changed.insert(change.entity);
    }
    const Moves moves = moved_traits(base, side, changed);
    std::map<Entity, Entities> arrivals;
    for (const auto& [from, move] : moves) arrivals[move.to].push_back(from);
    Moves found;
    std::set<Entity> seen;
    const auto chain_to = [&](Entity end) {
        Moves chain;
        for (auto at = arrivals.find(end);
             at != arrivals.end() && at->second.size() == 1 && seen.insert(at->second[0]).second;
             at = arrivals.find(at->second[0])) {
            chain.insert(*moves.find(at->second[0]));
        }
        return chain;
    };
    for (const auto& end : arrivals) {
        if (!index_of(base).slots.entity_in(end.first.index())) found.merge(chain_to(end.first));
    }
    for (const auto& end : arrivals) {
        const Moves cycle = chain_to(end.first);
        if (!cycle.contains(end.first) || !std::ranges::all_of(cycle, is_sure)) continue;
        // Someone may just have swapped two names.
        for (const auto& [from, move] : cycle) found[from] = {move.to, false};
    }
    return found;
}

/// Unless the other side changed them or pointed at them, it makes no difference.
bool matter_to(const Snapshot& base, const Snapshot& other, const Moves& moves) {
    return std::ranges::any_of(
        diff(base, other, {.ignore_layout = true}), [&](const Change& change) {
            bool touches = moves.contains(change.entity) || moves.contains(change.target);
            if (change.after && change.op != Op::order) {
                each_handle(*change.after,
                            [&](Entity handle) { touches = touches || moves.contains(handle); });
            }
            return touches;
        });
}

bool is_believed(Side side, const Moves& moves, ConflictLog& conflicts) {
    const std::string other(to_string(other_than(side)));
    const auto& [from, first] = *moves.begin();
    if (std::ranges::all_of(moves, is_sure)) {
        for (const auto& [old_id, move] : moves) {
            conflicts.notice(cat(conflicts.name(move.to, side), " of ", to_string(side), " was ",
                                 old_id, " in the base, so it gets what ", other, " did to that"));
        }
        return true;
    }
    const std::string more =
        moves.size() == 1 ? "" : cat(", and likewise for ", moves.size() - 1, " more");
    Three<std::string> effects;
    effects[side] =
        cat("it was renumbered, so what ", other, " did goes to ", conflicts.name(first.to, side));
    effects[other_than(side)] =
        cat("it was not, so what ", other, " did goes to ", conflicts.name(from, side));
    Values ids{from, from, from};
    ids[side] = first.to;
    return side == conflicts.decide(between(
                       {.kind = Conflict::Kind::identity,
                        .entity = from,
                        .problem = cat(conflicts.name(first.to, side), " of ", to_string(side),
                                       " looks like ", from, " of the base", more,
                                       ", so an earlier merge may have renumbered it"),
                        .if_ours = effects.ours,
                        .if_theirs = effects.theirs},
                       ids));
}

/// Theirs goes back to the ids of the base, and what took their places to the slots that this
/// frees.
Result<void> undo_in_theirs(Three<Snapshot>& worlds, const Moves& moves, ConflictLog& conflicts) {
    IdMap ids;
    for (const auto& [from, move] : moves) ids.emplace(move.to, from);
    for (const auto& entry : moves) {
        if (ids.contains(entry.first)) continue;
        Entity end = entry.first;
        while (moves.contains(end)) end = moves.at(end).to;
        ids.emplace(entry.first, end);
    }
    for (const auto& [from, to] : std::map(ids.begin(), ids.end())) {
        conflicts.renumbered(Side::theirs, from, to);
    }
    return renumber(worlds.theirs, std::move(ids));
}

/// The base and theirs follow ours. A spawn of theirs that is in the way gets a free id.
Result<void> follow_ours(Three<Snapshot>& worlds, const Moves& moves, ConflictLog& conflicts) {
    FreshIds fresh({worlds.base, worlds.ours, worlds.theirs});
    IdMap ids;
    for (const auto& [from, move] : moves) ids.emplace(from, move.to);
    STELE_TRY(renumber(worlds.base, ids));
    for (const auto& [from, move] : moves) {
        conflicts.renumbered(Side::theirs, from, move.to);
        const Entity holder = index_of(worlds.theirs).slots.entity_in(move.to.index());
        if (holder && !moves.contains(holder)) {
            conflicts.renumbered(Side::theirs, holder, ids[holder] = fresh.take());
        }
        if (!holder && !moves.contains(move.to) &&
            past_dead_handles(worlds.theirs, move.to.index()) > move.to.generation()) {
            ids[move.to] = fresh.take();
        }
    }
    return renumber(worlds.theirs, std::move(ids));
}

} // namespace

std::vector<std::string> traits_of(const Snapshot& world, Entity entity) {
    std::vector<std::string> traits;
    std::string whole;
    for (const Declaration* type : world.types(entity)) {
        if (type->role != Role::component) continue;
        const Value value =
            remapped(type->type, *world.get(entity, type->name), [](Entity) { return Entity(); });
        whole += cat("\n", type->name, " ", hash_text([&](TextOut& out) { out.json(value); }));
        for (const auto& [field, held] : value.members()) {
            if (held.kind() == Value::Kind::string && !held.as_string().empty()) {
                traits.push_back(cat(type->name, "\n", field, "\n", held.as_string()));
            }
        }
    }
    if (!whole.empty()) traits.push_back(std::move(whole));
    return traits;
}

Result<void> follow_renumbered(Three<Snapshot>& worlds, ConflictLog& conflicts) {
    for (const Side side : {Side::theirs, Side::ours}) {
        const Moves moves = renumberings(worlds.base, worlds[side]);
        if (moves.empty() || !matter_to(worlds.base, worlds[other_than(side)], moves) ||
            !is_believed(side, moves, conflicts)) {
            continue;
        }
        STELE_TRY(side == Side::theirs ? undo_in_theirs(worlds, moves, conflicts)
                                       : follow_ours(worlds, moves, conflicts));
        conflicts.settle_ids();
    }
    return {};
}

} // namespace stele::detail
