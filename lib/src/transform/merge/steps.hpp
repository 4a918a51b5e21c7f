// The steps of a merge, in the order in which merge.cpp takes them.
#pragma once

#include "snapshot/edit/editor.hpp"
#include "transform/merge/schemas.hpp"

#include <stele/diff.hpp>

namespace stele::detail {

/// Renumbers the sides, so that a spawn has the same id on both only if it is the same entity: if
/// it is `united`, or if the two are identical under `schema`. No handle that either side
/// knows as dead comes alive.
Result<void> separate_spawns(Three<Snapshot>& worlds, const Schema& schema,
                             const std::set<Entity>& united, ConflictLog& conflicts);

/// Makes room for entities that are `spared` although a side despawned them, by renumbering either
/// what that side put in their slots or themselves. Returns whether it changed anything.
Result<bool> make_room(Three<Snapshot>& worlds, std::map<Entity, Side>& spared,
                       ConflictLog& conflicts);

/// Raises a conflict for each cascade that one side despawned and the other changed or pointed at.
/// Returns the entities that are to stay after all, each with the side that despawned it. The diffs
/// are from the base to ours and to theirs.
std::map<Entity, Side> decide_despawns(const std::array<Diff, 2>& diffs, ConflictLog& conflicts);

/// The merged world as edits to ours, once it is settled who has which id and who is despawned.
struct MergeState {
    const Three<Snapshot>& worlds;
    const MergedSchema& types;
    /// Despawned by a side, and staying all the same.
    const std::map<Entity, Side>& spared;
    ConflictLog& conflicts;
    Editor editor;

    [[nodiscard]] bool stays(Entity entity) const { return editor.slots.alive(entity); }
    [[nodiscard]] bool is_spared_from(Side side, Entity entity) const {
        const auto found = spared.find(entity);
        return found != spared.end() && found->second == side;
    }
    /// Whether a resource or a reader is to stay as ours has it.
    [[nodiscard]] bool keeps_ours(const Declaration& type) const {
        const auto hashes = worlds.map([&](const Snapshot& world) {
            const Section* section = state_of(world).find(type);
            return section == nullptr ? 0 : section->hash();
        });
        const Declaration* own = worlds.ours.schema().find(type.role, type.name);
        return hashes.theirs == hashes.base && own != nullptr && *own == type &&
               !types.overruled(Side::ours, type);
    }
    /// Where to read what each says of an entity's type: in the base, for a side whose say is void.
    [[nodiscard]] Three<const Snapshot*> versions_of(const Declaration& type, Entity entity) const {
        const auto version = [&](Side side) {
            const bool overruled =
                types.overruled(side, type) && (!entity || worlds.base.alive(entity));
            return overruled || is_spared_from(side, entity) ? &worlds.base : &worlds[side];
        };
        return {&worlds.base, version(Side::ours), version(Side::theirs)};
    }
};

/// Who lives, their components and pairs, and the resources.
Result<void> merge_contents(MergeState& state, const std::array<Diff, 2>& diffs);

/// The pairs of these sources, which stay.
Result<void> merge_pairs(MergeState& state, const Declaration& relation,
                         const std::set<Entity>& sources);

/// Rows, sources, free slots and unread events. `theirs` is the diff from the base to theirs.
Result<void> merge_layout(MergeState& state, const Diff& theirs);

} // namespace stele::detail
