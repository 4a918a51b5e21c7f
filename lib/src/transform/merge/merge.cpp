// The steps of a merge. Each settles something that the later ones take as given: the version of
// the game, the ids, the schema, who is despawned, the values and pairs, and last the layout.
#include <stele/merge.hpp>

#include "base/parallel.hpp"
#include "transform/diff/keys.hpp"
#include "transform/merge/identity.hpp"
#include "transform/merge/steps.hpp"
#include "transform/merge/versions.hpp"

namespace stele {

using namespace detail;

namespace {

bool same_world(const Snapshot& a, const Snapshot& b) {
    return a.hash() == b.hash() && a.schema() == b.schema();
}

/// With nothing on one side there is nothing to protect, so even the other's layout is taken as it
/// is. Nothing if both sides changed.
std::optional<Side> only_changed_side(const Three<Snapshot>& worlds) {
    if (same_world(worlds.base, worlds.theirs)) return Side::ours;
    return same_world(worlds.base, worlds.ours) ? std::optional(Side::theirs) : std::nullopt;
}

Snapshot whole_side(const Three<Snapshot>& worlds, Side side) {
    return worlds[side].with_metadata(worlds.ours.metadata());
}

/// From the base to ours, and to theirs.
std::array<Diff, 2> changes_of_sides(const Three<Snapshot>& worlds, Threads threads) {
    std::array<std::optional<Diff>, 2> diffs;
    for_each_job(diffs.size(), threads, [&](std::size_t i) {
        diffs[i] = diff(worlds.base, i == 0 ? worlds.ours : worlds.theirs);
    });
    return {std::move(*diffs[0]), std::move(*diffs[1])};
}

Result<Snapshot> write_merged(MergeState& state, const std::array<Diff, 2>& diffs) {
    state.editor.set_schema(std::make_shared<const Schema>(state.types.schema()));
    STELE_TRY(merge_contents(state, diffs));
    STELE_TRY(merge_layout(state, diffs[1]));
    return state.editor.commit();
}

Result<Merge> merge_worlds(Three<Snapshot> worlds, const MergeOptions& options) {
    ConflictLog conflicts(worlds, options);
    std::optional<Side> only = only_changed_side(worlds);
    if (only && options.keys.empty()) return conflicts.finish(whole_side(worlds, *only));
    if (!only && !have_one_version(worlds)) {
        if (same_world(worlds.ours, worlds.theirs)) return conflicts.finish(worlds.ours);
        if (!options.upgrade) {
            return conflicts.finish(whole_side(worlds, decide_versions(worlds, conflicts)));
        }
        STELE_TRY(upgrade_worlds(worlds, options, conflicts));
        if (const Result<void> keys =
                check_keys(options.keys, {&worlds.base, &worlds.theirs, &worlds.ours});
            !keys) {
            return keys.error().within("give keys as the upgraded worlds name them");
        }
    }
    STELE_LET(const std::set<Entity> shared, match_entities(worlds, options, conflicts));
    if (!only) only = only_changed_side(worlds);
    if (only) {
        const auto stays = [&](Entity entity) { return worlds[*only].alive(entity); };
        return conflicts.finish(
            with_merged_origins(whole_side(worlds, *only), stays, worlds, options));
    }
    STELE_LET(const MergedSchema types, MergedSchema::of(worlds, options.limits, conflicts));
    STELE_TRY(separate_spawns(worlds, types.schema(), shared, conflicts));
    std::array<Diff, 2> diffs = changes_of_sides(worlds, {options.threads});
    std::map<Entity, Side> spared = decide_despawns(diffs, conflicts);
    STELE_LET(const bool renumbered, make_room(worlds, spared, conflicts));
    if (renumbered) diffs = changes_of_sides(worlds, {options.threads});

    MergeState state{worlds, types, spared, conflicts, Editor(worlds.ours, options.limits)};
    const Result<Snapshot> merged = write_merged(state, diffs);
    if (!merged) return merged.error().within("the merged world");
    const auto stays = [&](Entity entity) { return state.stays(entity); };
    return conflicts.finish(with_merged_origins(*merged, stays, worlds, options));
}

} // namespace

Result<Merge> merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs,
                    const MergeOptions& options) {
    return within_memory([&] { return merge_worlds({base, ours, theirs}, options); });
}

} // namespace stele
