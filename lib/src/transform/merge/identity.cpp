// Entities are matched by their origins, then by history where there is one, then by id where that
// cannot mislead. What is still open is a conflict. Keys, if there are any, have the last word.
#include "transform/merge/identity.hpp"

#include "snapshot/index/snapshot_index.hpp"
#include "transform/diff/contents_hash.hpp"
#include "transform/diff/keys.hpp"
#include "transform/merge/ancestry.hpp"
#include "transform/merge/identity_conflicts.hpp"
#include "transform/merge/lookalikes.hpp"

namespace stele::detail {
namespace {

class EntityMatcher {
  public:
    EntityMatcher(Three<Snapshot>& worlds, const MergeOptions& options, ConflictLog& conflicts)
        : worlds_(worlds), options_(options), conflicts_(conflicts), questions_(worlds, conflicts),
          follows_(options.follow_renumbered && options.keys.empty()),
          origins_(origins_to_match(worlds)) {}

    /// Those of the base that have keys need no answer from anyone.
    Result<std::set<Entity>> run(const std::set<Entity>& keyed) {
        matching_.emplace(origins_, follows_);
        const auto is_touched = [&](Side side, Entity id) {
            return questions_.is_touched(side, id);
        };
        if (options_.history && matching_->needs_history(is_touched)) consult_history();
        Three<std::vector<Lookalike>> hints;
        for (const Side side : both_sides) {
            if (follows_) hints[side] = follow_strings(side);
        }
        for (const Side side : {Side::theirs, Side::ours}) {
            for (const OpenMatch& match : open_matches(side, hints[side])) {
                if (match.sure) Matching::join(*match.base, *match.candidates[0]);
            }
        }
        for (const Side side : both_sides) {
            for (const OpenMatch& match : open_matches(side, hints[side])) {
                if (!keyed.contains(match.base->id)) questions_.ask_which(side, match);
            }
        }
        match_rebuilt(keyed);
        match_migration_spawns();
        if (follows_) follow_spawns();

        std::set<Entity> shared;
        for (const MatchGroup& group : matching_->groups()) {
            if (lives(group.ours) && lives(group.theirs) && !lives(group.base)) {
                shared.insert(group.ours->id);
            }
        }
        for (const Side side : both_sides) {
            worlds_[side] = with_origins(worlds_[side], lasting_origins(side));
        }
        STELE_TRY(unify_ids(worlds_, *matching_, conflicts_));
        return shared;
    }

  private:
    [[nodiscard]] Ancestry read_history(bool from_first) const {
        Ancestry ancestry;
        options_.history([&](const Snapshot& version,
                             std::span<const Snapshot> parents) { ancestry.add(version, parents); },
                         from_first);
        return ancestry;
    }

    void consult_history() {
        ancestry_ = read_history(false);
        if (ancestry_.starts_too_late()) {
            if (Ancestry whole = read_history(true); !whole.empty()) ancestry_ = std::move(whole);
        }
        const Three<OriginsRef> traced{ancestry_.trace(worlds_.base, *origins_.base),
                                       ancestry_.trace(worlds_.ours, *origins_.ours),
                                       ancestry_.trace(worlds_.theirs, *origins_.theirs)};
        matching_.emplace(traced, follows_, true);
    }

    /// The origins that an entity of a side takes into the result.
    [[nodiscard]] OriginList lasting_origins(Side side, const MatchGroup& group) const {
        OriginList own = origins_[side]->of(group[side]->id);
        const Origin main = own[0];
        const Origin oldest = group[side]->origins[0];
        // Its stand-in is that origin itself, or history shows that it is what was taken out.
        const bool is_back =
            own.back().key() == main.key() ||
            (!ancestry_.empty() && ancestry_.traced(main).value_or(main).key() == oldest.key());
        if (!is_back) {
            std::erase_if(own, [&](const Origin& one) { return origins_.base->is_erased(one); });
        }
        // Every branch can trace the oldest origin.
        if (side == Side::theirs && !(lives(group.base) && lives(group.ours)) &&
            !ancestry_.empty() && oldest.key() != main.key()) {
            own.insert(own.begin(), {oldest.stamp, oldest.id});
        }
        return own;
    }

    [[nodiscard]] OriginsRef lasting_origins(Side side) const {
        Origins origins = *origins_[side];
        std::erase_if(origins.entries, [&](const OriginEntry& entry) {
            return !entry.despawned && matching_->find(in_side(side), entry.id) != nullptr;
        });
        for (const MatchGroup& group : matching_->groups()) {
            if (!lives(group[side])) continue;
            for (const Origin& origin : lasting_origins(side, group)) {
                origins.entries.push_back({group[side]->id, origin});
            }
        }
        origins.sort();
        return std::make_shared<const Origins>(std::move(origins));
    }

    /// Both, if neither has an origin that settles it and they could be one. Otherwise nulls.
    [[nodiscard]] std::pair<MatchMember*, MatchMember*> unmatched(InWorld before, InWorld after,
                                                                  const Lookalike& alike) const {
        MatchMember* one = matching_->find(before, alike.before);
        MatchMember* other = matching_->find(after, alike.after);
        if (one == nullptr || other == nullptr || !one->was_found() || !other->was_found() ||
            !Matching::can_join(*one, *other)) {
            return {};
        }
        return {one, other};
    }

    /// A merge renumbers into a free slot, so a string that has gone to one shows the way, and so
    /// does a string that has gone to the slot which that has left. Returns the lesser likenesses.
    std::vector<Lookalike> follow_strings(Side side) {
        std::vector<Lookalike> all = lookalikes(worlds_.base, worlds_[side]);
        std::erase_if(all, [&](const Lookalike& one) { return !worlds_[side].alive(one.before); });
        std::map<Entity, Lookalike> arrivals;
        for (const Lookalike& one : all) {
            if (one.by_string) arrivals.emplace(one.after, one);
        }
        for (const Lookalike& end : all) {
            if (index_of(worlds_.base).slots.entity_in(end.after.index())) continue;
            for (auto at = arrivals.find(end.after); at != arrivals.end();
                 at = arrivals.find(at->second.before)) {
                const auto [base, own] = unmatched(&MatchGroup::base, in_side(side), at->second);
                if (base == nullptr) break;
                Matching::join(*base, *own);
                conflicts_.notice(cat(conflicts_.name(own->id, side), " of ", to_string(side),
                                      " was ", base->id, " in the base, so it gets what ",
                                      to_string(other_than(side)), " did to that"));
            }
        }
        return all;
    }

    [[nodiscard]] std::vector<OpenMatch> open_matches(Side side,
                                                      const std::vector<Lookalike>& hints) const {
        std::vector<OpenMatch> open = matching_->open_matches(side);
        for (OpenMatch& match : open) {
            const auto hint =
                std::ranges::lower_bound(hints, match.base->id, {}, &Lookalike::before);
            if (hint == hints.end() || hint->before != match.base->id) continue;
            MatchMember* other = unmatched(&MatchGroup::base, in_side(side), *hint).second;
            if (other != nullptr && std::ranges::count(match.candidates, other) == 0) {
                if (std::exchange(match.sure, false)) {
                    match.otherwise = std::exchange(match.candidates, {})[0];
                }
                match.candidates.push_back(other);
            }
        }
        return open;
    }

    void match_rebuilt(const std::set<Entity>& keyed) {
        if (ancestry_.rules_out_rebuilding()) return;
        const auto join = [](const OpenMatch& match) {
            Matching::join(*match.base, *match.candidates[0]);
        };
        Three<std::vector<OpenMatch>> replaced;
        for (const Side side : both_sides) {
            for (const OpenMatch& match : matching_->replaced(side)) {
                keyed.contains(match.base->id) ? join(match) : replaced[side].push_back(match);
            }
            // The game also spawns under an id that was freed by hand, but a generator spawns many.
            constexpr std::size_t fewest_generated = 4;
            if (replaced[side].size() < fewest_generated && matching_->shares_origins(side)) {
                replaced[side].clear();
            }
        }
        // Theirs comes from the base. Ours need not, as in a cherry-pick, and then has spawns of
        // its own.
        const bool ours_is_rebuilt = !ancestry_.empty() || !matching_->shares_origins(Side::ours);
        if (const std::optional<bool> same =
                questions_.ask_if_rebuilt(Side::theirs, replaced.theirs)) {
            if (*same) std::ranges::for_each(replaced.theirs, join);
            std::ranges::for_each(replaced.ours, join);
        } else if (ours_is_rebuilt &&
                   questions_.ask_if_rebuilt(Side::ours, replaced.ours).value_or(false)) {
            std::ranges::for_each(replaced.ours, join);
        }
    }

    /// Each side has run one migration, for an entity that it knew under a stamp of its own.
    void match_migration_spawns() {
        std::map<Entity, Three<std::vector<MatchMember*>>> spawns;
        for (const MatchGroup& group : matching_->groups()) {
            for (const Side side : both_sides) {
                if (!lives(group[side]) || group.base != nullptr) continue;
                const Origin& origin = group[side]->origins[0];
                if (origin.is_migrated() && !origin.spawned &&
                    index_of(worlds_.base).slots.entity_in(origin.id.index())) {
                    spawns[origin.id][side].push_back(group[side]);
                }
            }
        }
        for (const auto& [id, sides] : spawns) {
            if (sides.ours.size() == 1 && sides.theirs.size() == 1) {
                Matching::join(*sides.ours[0], *sides.theirs[0]);
            }
        }
    }

    void follow_spawns() {
        for (const Lookalike& alike : lookalikes(worlds_.ours, worlds_.theirs)) {
            const auto [ours, theirs] = unmatched(&MatchGroup::ours, &MatchGroup::theirs, alike);
            if (ours == nullptr || ours->group->base != nullptr || theirs->group->base != nullptr) {
                continue;
            }
            if (contents_hash(worlds_.ours, ours->id) ==
                contents_hash(worlds_.theirs, theirs->id)) {
                Matching::join(*ours, *theirs);
            } else {
                questions_.ask_if_one(*ours, *theirs);
            }
        }
    }

    Three<Snapshot>& worlds_;
    const MergeOptions& options_;
    ConflictLog& conflicts_;
    IdentityConflicts questions_;
    bool follows_;
    Three<OriginsRef> origins_;
    Ancestry ancestry_;
    std::optional<Matching> matching_;
};

/// Gives the base and theirs the ids of ours. Returns the entities of ours that have keys.
Result<std::set<Entity>> match_keys(Three<Snapshot>& worlds, const std::vector<std::string>& keys) {
    STELE_LET(KeyedWorld base, read_keys(worlds.base, keys, "the base"));
    STELE_LET(const KeyedWorld ours, read_keys(worlds.ours, keys, "ours"));
    STELE_LET(KeyedWorld theirs, read_keys(worlds.theirs, keys, "theirs"));
    STELE_LET(base, adopt_ids(std::move(base), ours, {.own_slots = true}));
    STELE_LET(theirs, adopt_ids(std::move(theirs), base, {.sibling = &ours}));
    worlds.base = base.snapshot;
    worlds.theirs = with_moved_origins(theirs.snapshot, worlds.theirs, theirs.adopted);
    return ours.keyed;
}

} // namespace

Result<std::set<Entity>> match_entities(Three<Snapshot>& worlds, const MergeOptions& options,
                                        ConflictLog& conflicts) {
    if (options.keys.empty()) return EntityMatcher(worlds, options, conflicts).run({});
    STELE_TRY(check_keys(options.keys, {&worlds.base, &worlds.theirs, &worlds.ours}));
    STELE_LET(const KeyedWorld base, read_keys(worlds.base, options.keys, "the base"));
    STELE_LET(std::set<Entity> shared, EntityMatcher(worlds, options, conflicts).run(base.keyed));
    STELE_LET(std::set<Entity> keyed, match_keys(worlds, options.keys));
    shared.merge(keyed);
    return shared;
}

} // namespace stele::detail
