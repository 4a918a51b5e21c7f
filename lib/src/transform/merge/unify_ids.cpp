// Giving each entity one id in the three worlds, so that the rest of a merge can go by ids.
//
// Ours keeps its ids. Afterwards the worlds look as if both sides had descended from the base with
// no renumbering: a slot's later tenant has a later generation, and no dead handle has come alive.
#include "transform/merge/matching.hpp"

#include "snapshot/index/snapshot_index.hpp"
#include "transform/merge/identity.hpp"

namespace stele::detail {
namespace {

/// Who will be in each slot of a world.
class FutureSlots {
  public:
    FutureSlots(const Snapshot& world, const Matching& matching, InWorld in)
        : world_(world), matching_(matching), in_(in) {}

    [[nodiscard]] Entity in(std::uint32_t slot) const {
        if (const Entity placed = placed_.get(slot)) return placed;
        const Entity present = index_of(world_).slots.entity_in(slot);
        return present && matching_.find(in_, present) == nullptr ? present : Entity();
    }
    void place(Entity id) { placed_[id.index()] = id; }

  private:
    const Snapshot& world_;
    const Matching& matching_;
    InWorld in_;
    SlotMap<Entity> placed_;
};

class IdUnifier {
  public:
    IdUnifier(Three<Snapshot>& worlds, const Matching& matching, ConflictLog& conflicts)
        : worlds_(worlds), matching_(matching), conflicts_(conflicts),
          base_(worlds.base, matching, &MatchGroup::base),
          theirs_(worlds.theirs, matching, &MatchGroup::theirs),
          fresh_({worlds.base, worlds.ours, worlds.theirs}) {}

    Result<void> run() {
        for (const MatchGroup& group : matching_.groups()) {
            if (lives(group.ours)) place(group, group.ours->id);
        }
        for (const MatchGroup& group : matching_.groups()) {
            if (lives(group.base) && !lives(group.ours)) place(group, id_without_ours(group));
        }
        for (const MatchGroup& group : matching_.groups()) {
            if (lives(group.theirs) && !lives(group.base) && !lives(group.ours)) {
                place(group, id_of_spawn(group.theirs->id));
            }
        }
        for (const MatchGroup& group : matching_.groups()) follow_ours_in_death(group);
        keep_handles_dead(worlds_.base, base_, ids_.base);
        keep_handles_dead(worlds_.theirs, theirs_, ids_.theirs);
        conflicts_.settle_ids();
        for (const auto& [from, to] : ids_.base) {
            if (worlds_.base.alive(from)) conflicts_.renumbered_in_base(from, to);
        }
        STELE_TRY(renumber(worlds_.base, ids_.base));
        STELE_TRY(renumber_with_origins(worlds_.ours, ids_.ours));
        return renumber_with_origins(worlds_.theirs, ids_.theirs);
    }

  private:
    Entity fresh() {
        for (;;) {
            const Entity id = fresh_.take();
            if (!base_.in(id.index())) return id;
        }
    }

    /// Ours has despawned it, or never had it.
    Entity id_without_ours(const MatchGroup& group) {
        const auto fits = [&](Entity id) {
            const Entity tenant = index_of(worlds_.ours).slots.entity_in(id.index());
            return (!tenant || tenant > id) && !base_.in(id.index()) &&
                   !(lives(group.theirs) && theirs_.in(id.index()));
        };
        if (group.ours != nullptr && fits(group.ours->id)) return group.ours->id;
        return fits(group.base->id) ? group.base->id : fresh();
    }

    Entity id_of_spawn(Entity id) {
        if (!theirs_.in(id.index()) && base_.in(id.index()) < id) return id;
        const Entity moved = fresh();
        conflicts_.notice(cat(conflicts_.name(id, Side::theirs), " of theirs is now ", moved,
                              ", since ours uses its slot"));
        return moved;
    }

    static void move(IdMap& ids, Entity from, Entity to) {
        if (from != to) ids.emplace(from, to);
    }

    void place(const MatchGroup& group, Entity id) {
        if (lives(group.base)) {
            base_.place(id);
            move(ids_.base, group.base->id, id);
        }
        if (lives(group.theirs)) {
            theirs_.place(id);
            move(ids_.theirs, group.theirs->id, id);
            if (group.theirs->id != id) conflicts_.renumbered(Side::theirs, group.theirs->id, id);
        }
        // A side that has despawned it can still have handles to it.
        for (const Side side : both_sides) {
            const MatchMember* own = group[side] != nullptr ? group[side] : group.base;
            if (lives(group.base) && !worlds_[side].alive(own->id)) move(ids_[side], own->id, id);
        }
    }

    /// Handles to one that all three have despawned are equal too, unless an id has other uses.
    void follow_ours_in_death(const MatchGroup& group) {
        if (group.ours == nullptr || lives(group.base) || lives(group.ours) ||
            lives(group.theirs)) {
            return;
        }
        const Entity id = group.ours->id;
        if (worlds_.ours.alive(id)) return;
        if (group.base != nullptr && !worlds_.base.alive(group.base->id)) {
            move(ids_.base, group.base->id, id);
        }
        if (group.theirs != nullptr && !worlds_.theirs.alive(group.theirs->id)) {
            move(ids_.theirs, group.theirs->id, id);
        }
    }

    /// A dead handle whose id now has another meaning gets one that has none, alike in each world.
    void keep_handles_dead(const Snapshot& world, const FutureSlots& slots, IdMap& ids) {
        if (ids.empty()) return;
        IdMap changed;
        each_handle(world, [&](Entity handle) {
            const Entity id = mapped(ids, handle);
            const Entity tenant = slots.in(id.index());
            if (world.alive(handle) || !tenant || tenant > id ||
                (id == handle && tenant != id && world.alive(tenant))) {
                return;
            }
            const auto [spare, is_new] = spares_.try_emplace(id);
            if (is_new) spare->second = fresh();
            changed.emplace(handle, spare->second);
        });
        for (const auto& [from, to] : changed) ids[from] = to;
    }

    Three<Snapshot>& worlds_;
    const Matching& matching_;
    ConflictLog& conflicts_;
    FutureSlots base_;
    FutureSlots theirs_;
    FreshIds fresh_;
    Three<IdMap> ids_;
    IdMap spares_;
};

} // namespace

Result<void> unify_ids(Three<Snapshot>& worlds, const Matching& matching, ConflictLog& conflicts) {
    return IdUnifier(worlds, matching, conflicts).run();
}

} // namespace stele::detail
