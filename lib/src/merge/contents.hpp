// The merged world, as a revision of ours, once it is settled who has which id and who is
// despawned.
#pragma once

#include "merge/schemas.hpp"

#include <stele/diff.hpp>

namespace stele::detail {

struct Settlement {
    const Three<Snapshot>& worlds;
    const MergedSchema& types;
    /// Despawned by a side, and staying all the same.
    const std::map<Entity, Side>& spared;
    Court& court;
    Revision revision;

    [[nodiscard]] bool stays(Entity entity) const { return revision.stays(entity); }
    [[nodiscard]] bool is_spared_from(Side side, Entity entity) const {
        const auto found = spared.find(entity);
        return found != spared.end() && found->second == side;
    }
    /// Where to read what each says of an entity's type: in the base, for a side whose say is void.
    [[nodiscard]] Three<const Snapshot*> witnesses(const Declaration& type, Entity entity) const {
        const auto witness = [&](Side side) {
            const bool overruled =
                types.overruled(side, type) && (!entity || worlds.base.alive(entity));
            return overruled || is_spared_from(side, entity) ? &worlds.base : &worlds[side];
        };
        return {&worlds.base, witness(Side::ours), witness(Side::theirs)};
    }
};

/// Who lives, their components and pairs, and the resources.
void merge_contents(Settlement& settlement, const std::array<Diff, 2>& diffs);

/// The pairs of these sources, which stay.
void merge_pairs(Settlement& settlement, const Declaration& relation,
                 const std::set<Entity>& sources);

/// Rows, sources, free slots and unread events. The settlement must outlive the use of its
/// revision.
void merge_layout(Settlement& settlement);

} // namespace stele::detail
