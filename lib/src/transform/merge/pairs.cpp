#include "base/text.hpp"
#include "transform/merge/new_fields.hpp"
#include "transform/merge/steps.hpp"
#include "transform/merge/values.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

using PairList = std::vector<Pair>;

class PairMerger {
  public:
    PairMerger(MergeState& state, const Declaration& relation)
        : state_(state), conflicts_(state.conflicts), relation_(relation),
          new_fields_(state.worlds, relation, state.conflicts) {}

    Result<void> run(const std::set<Entity>& sources) {
        for (const Entity source : sources) merged_[source] = merge(source);
        // Deciding one cycle can close another.
        while (relation_.options.exclusive && break_cycles(sources)) {
        }
        for (const auto& [source, pairs] : merged_) {
            state_.editor.remove(relation_, source);
            for (const Pair& pair : pairs) {
                STELE_TRY(state_.editor.link(relation_, source, pair.target, pair.payload));
            }
        }
        return {};
    }

  private:
    [[nodiscard]] bool can_point_at(Entity source, Entity target) const {
        if (source == target) return relation_.options.allow_self;
        return state_.stays(target) || relation_.options.on_target_despawn == Cleanup::ignore;
    }

    /// Puts back the pairs that went only because the side despawned a target that now stays.
    void restore_released(Side side, const PairList& base, PairList& list) const {
        const Entities present = targets_of(list);
        const std::set<Entity> has(present.begin(), present.end());
        for (const Pair& pair : base) {
            if (state_.is_spared_from(side, pair.target) && !has.contains(pair.target)) {
                list.push_back(pair);
            }
        }
        if (list.size() == present.size()) return;
        const Entities old_order = targets_of(base);
        list = put_first(std::move(list),
                         merge_order({old_order, old_order, present},
                                     [](const Three<Entities>&) { return Side::theirs; }),
                         &Pair::target);
    }

    /// Each side's pairs, as if the decisions on despawns had been known to it.
    [[nodiscard]] Three<PairList> lists_of(Entity source) const {
        Three<PairList> lists =
            state_.versions_of(relation_, source).map([&](const Snapshot* world) {
                return pairs_as(*world, relation_, source);
            });
        const Entities old_list = targets_of(lists.base);
        const std::set<Entity> old_targets(old_list.begin(), old_list.end());
        for (const Side side : both_sides) {
            PairList& list = lists[side];
            const std::size_t dropped = std::erase_if(list, [&](const Pair& pair) {
                return !old_targets.contains(pair.target) &&
                       state_.worlds[side].alive(pair.target) && !state_.stays(pair.target);
            });
            if (relation_.options.exclusive && dropped != 0) list = lists.base;
            if (relation_.options.on_target_despawn != Cleanup::ignore &&
                (!relation_.options.exclusive || list.empty())) {
                restore_released(side, lists.base, list);
            }
        }
        return lists;
    }

    /// The payloads are from `lists_of`, by target.
    void fill_new_fields(Entity source, std::map<Entity, Values>& payloads) {
        if (new_fields_.empty()) return;
        const Three<const Snapshot*> versions = state_.versions_of(relation_, source);
        const auto targets = versions.map([&](const Snapshot* world) {
            const Entities own = targets_of(pairs_as(*world, relation_, source));
            return std::set<Entity>(own.begin(), own.end());
        });
        for (auto& [target, values] : payloads) {
            Three<const Snapshot*> origins = versions;
            for (const Side side : both_sides) {
                const bool was_put_back = values[side] && !targets[side].contains(target);
                if (was_put_back) origins[side] = versions.base;
            }
            new_fields_.fill_for_merge(values, origins, source);
        }
    }

    PairList merge(Entity source) {
        const Three<PairList> lists = lists_of(source);
        std::map<Entity, Values> payloads;
        for (const Pair& pair : lists.base) payloads[pair.target].base = pair.payload;
        for (const Side side : both_sides) {
            for (const Pair& pair : lists[side]) payloads[pair.target][side] = pair.payload;
        }
        std::erase_if(payloads,
                      [&](const auto& entry) { return !can_point_at(source, entry.first); });
        fill_new_fields(source, payloads);
        PairList pairs;
        for (const auto& [target, values] : payloads) {
            std::optional<Value> payload = merge_values(relation_.type, values,
                                                        {.entity = source,
                                                         .role = Role::relation,
                                                         .type = relation_.name,
                                                         .target = target},
                                                        conflicts_);
            if (payload) pairs.push_back({source, target, std::move(*payload)});
        }
        if (relation_.options.exclusive) return only_one(source, lists, std::move(pairs));
        if (pairs.size() < 2) return pairs;
        return put_first(
            std::move(pairs),
            merge_pair_order(lists.map(targets_of), relation_, source, "targets", conflicts_),
            &Pair::target);
    }

    /// `pairs` are what merging `lists` pair by pair has left.
    PairList only_one(Entity source, const Three<PairList>& lists, PairList pairs) {
        const Entity old_target = lists.base.empty() ? Entity() : lists.base[0].target;
        const bool has_detached =
            old_target && state_.stays(old_target) && lists.ours.empty() != lists.theirs.empty();
        if (pairs.empty() && !lists.ours.empty() && !lists.theirs.empty() &&
            relation_.options.on_target_despawn == Cleanup::cascade) {
            conflicts_.notice(cat(conflicts_.name(source), " is left with no ", relation_.name,
                                  ", since its old and new targets are both despawned"));
        }
        if (pairs.size() < 2 && (pairs.empty() || !has_detached || pairs[0].target == old_target)) {
            return pairs;
        }
        // A side has several if the other has only just made the relation exclusive.
        const Three<PairList> choices = lists.map([&](const PairList& own) {
            const Entities targets = targets_of(own);
            return own.empty() ? own
                               : PairList{put_first(pairs, {targets.rbegin(), targets.rend()},
                                                    &Pair::target)[0]};
        });
        const auto effect = [&](Side side) {
            return choices[side].empty() ? "it has no " + relation_.name
                                         : cat(relation_.name, " -> ",
                                               conflicts_.name(choices[side][0].target, side));
        };
        const std::string problem =
            pairs.size() == 1
                ? cat(": one side took its ", relation_.name, " away, and the other moved it to ",
                      conflicts_.name(pairs[0].target))
                : cat(" can have only one ", relation_.name, ", but the sides give it ",
                      conflicts_.names(targets_of(pairs)));
        return choices[conflicts_.decide(between({.kind = Conflict::Kind::exclusive,
                                                  .entity = source,
                                                  .role = Role::relation,
                                                  .type = relation_.name,
                                                  .problem = conflicts_.address(source) + problem,
                                                  .if_ours = effect(Side::ours),
                                                  .if_theirs = effect(Side::theirs)},
                                                 lists.map([](const PairList& own) {
                                                     return own.empty() ? std::nullopt
                                                                        : std::optional<Value>(
                                                                              own.back().target);
                                                 })))];
    }

    [[nodiscard]] Entity parent_in(const Snapshot& world, Entity entity) const {
        const PairList pairs = pairs_as(world, relation_, entity);
        return pairs.empty() ? Entity() : pairs[0].target;
    }

    [[nodiscard]] Entity parent(Entity entity) const {
        if (!state_.stays(entity)) return {};
        const auto found = merged_.find(entity);
        if (found == merged_.end()) return parent_in(state_.worlds.ours, entity);
        return found->second.empty() ? Entity() : found->second[0].target;
    }

    /// Returns whether there were any. A cycle that ours lacks has one of `sources` in it.
    bool break_cycles(const std::set<Entity>& sources) {
        std::vector<Entities> cycles;
        IdMap reached_from;
        for (const Entity start : sources) {
            if (reached_from.contains(start)) continue;
            Entity at = start;
            while (at && reached_from.emplace(at, start).second) at = parent(at);
            if (!at || reached_from[at] != start) continue;
            Entities& cycle = cycles.emplace_back(1, at);
            while (parent(cycle.back()) != at) cycle.push_back(parent(cycle.back()));
            std::ranges::rotate(cycle, std::ranges::min_element(cycle));
        }
        std::erase_if(cycles, [&](const Entities& cycle) {
            return std::ranges::any_of(both_sides, [&](Side side) {
                return std::ranges::all_of(cycle, [&](Entity member) {
                    return parent_in(state_.worlds[side], member) == parent(member);
                });
            });
        });
        for (const Entities& cycle : cycles) break_cycle(cycle);
        return !cycles.empty();
    }

    /// What taking one side does: the members that the other moved go back, each at most once.
    [[nodiscard]] std::map<Entity, PairList> undoing(const Entities& cycle, Side side) const {
        std::map<Entity, PairList> undone;
        for (const Entity member : cycle) {
            if (decided_.contains(member) ||
                (!state_.worlds[side].alive(member) && !state_.is_spared_from(side, member))) {
                continue;
            }
            PairList own = lists_of(member)[side];
            std::erase_if(own,
                          [&](const Pair& pair) { return !can_point_at(member, pair.target); });
            if (own.size() > 1) own.resize(1);
            if (own.empty() || own[0].target != parent(member)) {
                undone.emplace(member, std::move(own));
            }
        }
        if (undone.empty()) undone[cycle[0]];
        return undone;
    }

    void break_cycle(const Entities& cycle) {
        const Three<std::map<Entity, PairList>> undone{
            {}, undoing(cycle, Side::ours), undoing(cycle, Side::theirs)};
        Three<std::string> effects;
        Values values;
        for (const Side side : both_sides) {
            values[side] = Value::list({});
            for (const auto& [member, pairs] : undone[side]) {
                effects[side] +=
                    cat(effects[side].empty() ? "" : "; ", conflicts_.name(member, side),
                        pairs.empty() ? " has no " + relation_.name
                                      : cat(" has ", relation_.name, " -> ",
                                            conflicts_.name(pairs[0].target, side)));
                values[side]->edit_items().push_back(
                    Value::list({member, pairs.empty() ? Entity() : pairs[0].target}));
            }
        }
        const Side chosen = conflicts_.decide(
            between({.kind = Conflict::Kind::cycle,
                     .entity = cycle[0],
                     .role = Role::relation,
                     .type = relation_.name,
                     .problem = cat("together, the two sides make a cycle of ", relation_.name,
                                    " through ", conflicts_.names(cycle)),
                     .if_ours = cut_short(effects.ours, 400),
                     .if_theirs = cut_short(effects.theirs, 400)},
                    values));
        for (const auto& [member, pairs] : undone[chosen]) {
            merged_[member] = pairs;
            for (Pair& pair : merged_[member]) {
                std::map<Entity, Values> payloads;
                payloads[pair.target][chosen] = pair.payload;
                fill_new_fields(member, payloads);
                pair.payload = *payloads[pair.target][chosen];
            }
            decided_.insert(member);
        }
    }

    MergeState& state_;
    ConflictLog& conflicts_;
    const Declaration& relation_;
    NewFields new_fields_;
    std::map<Entity, PairList> merged_;
    std::set<Entity> decided_;
};

} // namespace

Result<void> merge_pairs(MergeState& state, const Declaration& relation,
                         const std::set<Entity>& sources) {
    return PairMerger(state, relation).run(sources);
}

} // namespace stele::detail
