#include "transform/merge/identity.hpp"

#include "transform/diff/keys.hpp"
#include "transform/merge/steps.hpp"

namespace stele::detail {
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

} // namespace

Result<std::set<Entity>> match_entities(Three<Snapshot>& worlds, const MergeOptions& options,
                                        ConflictLog& conflicts) {
    if (!options.follow_renumbered || !options.keys.empty()) {
        return match_keys(worlds, options.keys);
    }
    STELE_TRY(follow_renumbered(worlds, conflicts));
    return follow_spawns(worlds, conflicts);
}

Snapshot with_merged_origins(const Snapshot& merged, const Three<Snapshot>&, const MergeOptions&) {
    return merged;
}

} // namespace stele::detail
