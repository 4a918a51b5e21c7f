// The steps of a merge. Each settles something that the later ones take as given: the schema, the
// ids, who is despawned, the values and pairs, and last the layout.
#include <stele/merge.hpp>

#include "base/attempt.hpp"
#include "transform/diff/keys.hpp"
#include "transform/merge/steps.hpp"

namespace stele {

using namespace detail;

namespace {

/// Gives the base and theirs the ids of ours. Returns the entities of ours that have keys.
Result<std::set<Entity>> match_keys(Three<Snapshot>& worlds, const std::vector<std::string>& keys) {
    if (keys.empty()) return std::set<Entity>();
    STELE_TRY(check_keys(keys, {&worlds.base, &worlds.theirs, &worlds.ours}));
    STELE_LET(KeyedWorld base, read_keys(worlds.base, keys, "the base"));
    STELE_LET(const KeyedWorld ours, read_keys(worlds.ours, keys, "ours"));
    STELE_LET(KeyedWorld theirs, read_keys(worlds.theirs, keys, "theirs"));
    STELE_LET(base, adopt_ids(std::move(base), ours, {.own_slots = true}));
    STELE_LET(theirs, adopt_ids(std::move(theirs), base, {.sibling = &ours}));
    worlds.base = base.snapshot;
    worlds.theirs = theirs.snapshot;
    return ours.keyed;
}

bool same_world(const Snapshot& a, const Snapshot& b) {
    return a.hash() == b.hash() && a.schema() == b.schema();
}

Result<Snapshot> write_merged(MergeState& state, const std::array<Diff, 2>& diffs) {
    state.editor.set_schema(std::make_shared<const Schema>(state.types.schema()));
    STELE_TRY(merge_contents(state, diffs));
    STELE_TRY(merge_layout(state, diffs[1]));
    return state.editor.commit();
}

Result<Merge> merge_worlds(Three<Snapshot> worlds, const MergeOptions& options) {
    ConflictLog conflicts(worlds, options);
    // Those that are one entity wherever both sides have their id, whatever they hold.
    STELE_LET(std::set<Entity> shared, match_keys(worlds, options.keys));
    // With nothing on one side there is nothing to protect, so even the other's layout is taken as
    // it is.
    if (same_world(worlds.base, worlds.theirs)) return conflicts.finish(worlds.ours);
    if (same_world(worlds.base, worlds.ours)) {
        return conflicts.finish(worlds.theirs.with_metadata(worlds.ours.metadata()));
    }

    if (options.follow_renumbered && options.keys.empty()) {
        STELE_TRY(follow_renumbered(worlds, conflicts));
        STELE_LET(shared, follow_spawns(worlds, conflicts));
    }
    STELE_LET(const MergedSchema types, MergedSchema::of(worlds, options.limits, conflicts));
    STELE_TRY(separate_spawns(worlds, types.schema(), shared, conflicts));
    const auto compare = [&] {
        return std::array{diff(worlds.base, worlds.ours), diff(worlds.base, worlds.theirs)};
    };
    std::array<Diff, 2> diffs = compare();
    std::map<Entity, Side> spared = decide_despawns(diffs, conflicts);
    STELE_LET(const bool renumbered, make_room(worlds, spared, conflicts));
    if (renumbered) diffs = compare();

    MergeState state{worlds, types, spared, conflicts, Editor(worlds.ours, options.limits)};
    const Result<Snapshot> merged = write_merged(state, diffs);
    if (!merged) return merged.error().within("the merged world");
    return conflicts.finish(*merged);
}

} // namespace

Result<Merge> merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs,
                    const MergeOptions& options) {
    return within_memory([&] { return merge_worlds({base, ours, theirs}, options); });
}

} // namespace stele
