// What earlier versions of a world say about its entities.
//
// An entity that was added by hand has no origin in its file, and a different implicit one after
// each edit. From one version to the next its id tells it apart, so following it back gives one
// origin for all its versions, which no other entity has.
#pragma once

#include "snapshot/edit/order.hpp"
#include "snapshot/index/origins.hpp"
#include "snapshot/index/slot_map.hpp"

#include <map>
#include <unordered_map>
#include <unordered_set>

namespace stele::detail {

class Ancestry {
  public:
    /// Each parent has been added before.
    void add(const Snapshot& version, std::span<const Snapshot> parents);

    /// In place of `own`, the origins of `world`: those with which its entities first appeared.
    [[nodiscard]] OriginsRef trace(const Snapshot& world, const Origins& own) const;

    /// Whether there are versions, and none has a new spawn under an id of its parent's, as a world
    /// that a program builds afresh has.
    [[nodiscard]] bool rules_out_rebuilding() const { return !traced_.empty() && !rebuilt_; }

    [[nodiscard]] bool empty() const { return traced_.empty(); }
    /// Whether a version has gained an entity that the first one may have under another stamp.
    [[nodiscard]] bool starts_too_late() const { return starts_too_late_; }

    /// The first origin of what has this one. Nothing unless it was found in one of the versions.
    [[nodiscard]] std::optional<Origin> traced(const Origin& origin) const;

  private:
    /// By slot, the origins that the version's entities inherit, or get for being added by hand.
    SlotMap<Origin> first_origins(const Snapshot& version, const Origins& own,
                                  std::span<const Snapshot> parents);
    /// Takes the main origin of an entity that inherits none.
    void note_arrival(const Origin& origin, bool at_start);
    /// Gives `first` the origins of the entities that the version shares with one parent.
    void inherit(const Snapshot& version, const Snapshot& parent, SlotMap<Origin>& first);
    /// Where two parents have different entities under one id, `inherit` gives it to the first. A
    /// person who merged them by hand may have given it to the second.
    void settle_contested_ids(const Snapshot& merged, const Entities& unlisted,
                              const Entities& added, std::span<const Snapshot> parents,
                              SlotMap<Origin>& first) const;
    /// Finds the entities of a parent that a person or stele 1 has renumbered in a merge.
    void inherit_by_contents(const Snapshot& merged, const Entities& added, const Snapshot& parent,
                             SlotMap<Origin>& first) const;

    /// By the hash of a version. All count as spawned, but for those of migrations.
    std::unordered_map<std::uint64_t, OriginsRef> traced_;
    /// The first origin of each entity that a version lists under a save outside this history.
    std::map<std::pair<std::uint64_t, Entity>, Origin> first_of_;
    /// Entities that a version has taken out, by id and contents. Putting one back just as it was
    /// undoes that.
    std::map<std::pair<Entity, std::uint64_t>, Origin> removed_;
    /// The stamps of the origins in `traced_`.
    std::unordered_set<std::uint64_t> stamps_;
    /// The ids in the origins of those entities of the first version that were only found.
    SlotMap<Entity> found_at_start_;
    bool starts_too_late_ = false;
    bool rebuilt_ = false;
};

} // namespace stele::detail
