// The steps of a merge. Each settles something that the later ones take as given: the schema, the
// ids, who is despawned, the values and pairs, and last the layout.
#include <stele/merge.hpp>

#include "diff/keys.hpp"
#include "merge/contents.hpp"
#include "merge/despawns.hpp"
#include "merge/follow.hpp"
#include "merge/spawns.hpp"
#include "types/attempt.hpp"

namespace stele {

using namespace detail;

namespace {

/// Gives the base and theirs the ids of ours. Returns the entities of ours that have keys.
Result<std::set<Entity>> match_keys(Three<Snapshot>& worlds, const std::vector<std::string>& keys) {
    if (keys.empty()) return std::set<Entity>();
    STELE_TRY(check_keys(keys, {&worlds.base, &worlds.theirs, &worlds.ours}));
    Result<KeyedWorld> base = read_keys(worlds.base, keys, "the base");
    STELE_TRY(base);
    const Result<KeyedWorld> ours = read_keys(worlds.ours, keys, "ours");
    STELE_TRY(ours);
    Result<KeyedWorld> theirs = read_keys(worlds.theirs, keys, "theirs");
    STELE_TRY(theirs);
    base = adopt_ids(std::move(*base), *ours, {.own_slots = true});
    STELE_TRY(base);
    theirs = adopt_ids(std::move(*theirs), *base, {.sibling = &*ours});
    STELE_TRY(theirs);
    worlds.base = base->snapshot;
    worlds.theirs = theirs->snapshot;
    return ours->keyed;
}

bool same_world(const Snapshot& a, const Snapshot& b) {
    return a.hash() == b.hash() && a.schema() == b.schema();
}

Result<Merge> merge_worlds(Three<Snapshot> worlds, const MergeOptions& options) {
    Court court(worlds, options);
    // Those that are one entity wherever both sides have their id, whatever they hold.
    Result<std::set<Entity>> shared = match_keys(worlds, options.keys);
    STELE_TRY(shared);
    // With nothing on one side there is nothing to protect, so even the other's layout is taken as
    // it is.
    if (same_world(worlds.base, worlds.theirs)) return court.finish(worlds.ours);
    if (same_world(worlds.base, worlds.ours)) {
        return court.finish(worlds.theirs.with_metadata(worlds.ours.metadata()));
    }

    if (options.follow_renumbered && options.keys.empty()) {
        STELE_TRY(follow_renumbered(worlds, court));
        shared = follow_spawns(worlds, court);
        STELE_TRY(shared);
    }
    const Result<MergedSchema> types = MergedSchema::of(worlds, court);
    STELE_TRY(types);
    STELE_TRY(separate_spawns(worlds, types->schema(), *shared, court));
    const auto compare = [&] {
        return std::array{diff(worlds.base, worlds.ours), diff(worlds.base, worlds.theirs)};
    };
    std::array<Diff, 2> diffs = compare();
    std::map<Entity, Side> spared = judge_despawns(diffs, court);
    const Result<bool> renumbered = make_room(worlds, spared, court);
    STELE_TRY(renumbered);
    if (*renumbered) diffs = compare();

    Settlement settlement{worlds, *types, spared, court, {worlds.ours, types->schema()}};
    merge_contents(settlement, diffs);
    merge_layout(settlement);
    const Result<Snapshot> merged = revise(settlement.revision, options.limits);
    if (!merged) return merged.error().within("the merged world");
    return court.finish(*merged);
}

} // namespace

Result<Merge> merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs,
                    const MergeOptions& options) {
    return within_memory([&] { return merge_worlds({base, ours, theirs}, options); });
}

} // namespace stele
