// Both directions of one relation type.
//
// Every pair is in its source's list. While its target lives, it is also in that target's doubly
// linked list of sources, which runs through the pairs themselves; once the target is dead it is
// detached. So the reverse side keeps its order at no cost, and a snapshot needs only each pair's
// predecessor. A source has the relation's marker in its table exactly while it has a pair.
#pragma once

#include "world/aspect.hpp"
#include "world/live_reader.hpp"
#include "world/slot_pages.hpp"
#include "world/target_lists.hpp"

#include <stele/relation.hpp>

namespace stele::detail {

class LiveRelation : public LiveType {
  public:
    struct SourceList {
        std::uint32_t first = 0;
        std::uint32_t last = 0;
        std::uint32_t size = 0;
    };

    LiveRelation(const SchemaEntry& entry, Core& owner);
    [[nodiscard]] const RelationOptions& options() const { return declared->options; }
    [[nodiscard]] std::size_t size() const { return size_; }
    /// What becomes of a source's pairs when their targets are despawned.
    [[nodiscard]] Cleanup policy_for(bool local_source) const {
        const Cleanup policy = options().on_target_despawn;
        return policy == Cleanup::cascade && transient() && !local_source ? Cleanup::release
                                                                          : policy;
    }
    [[nodiscard]] bool may_link(Entity source, Entity target) const {
        return alive(source) && alive(target) && (source != target || options().allow_self);
    }

    /// Empty for the dead.
    [[nodiscard]] PairList pairs(Entity source) const {
        return alive(source) ? lists_.list(source.index()) : PairList{};
    }
    [[nodiscard]] SourceList sources(Entity target) const {
        return alive(target) ? sources_.get(target.index()) : SourceList{};
    }
    /// The living target of an exclusive relation, or null.
    [[nodiscard]] Entity above(Entity source) const {
        const PairList list = pairs(source);
        return list.size == 0 || list.links->previous == PairHead::detached ? Entity()
                                                                            : *list.targets;
    }
    /// The slot's present tenant.
    [[nodiscard]] Entity tenant(std::uint32_t slot) const {
        const bool local = slot >= Entity::first_local_index;
        return {slot,
                (local ? main_.locals[slot - Entity::first_local_index] : main_.locations[slot])
                    .generation};
    }

    /// Where a pair lies; `link` is null when there is none.
    struct Found {
        Link* link = nullptr;
        std::byte* payload = nullptr;
        std::uint32_t position = 0;
    };
    [[nodiscard]] Found find(std::uint32_t source, Entity target) const;
    [[nodiscard]] Found find(Entity source, Entity target) const {
        return alive(source) ? find(source.index(), target) : Found{};
    }
    [[nodiscard]] bool has(Entity source, Entity target) const {
        return find(source, target).link != nullptr;
    }

    /// Calls `visit(source, pair)`, which must not change the list.
    template <class Visit> void each_source(Entity target, const Visit& visit) const {
        for (std::uint32_t slot = sources(target).first; slot != 0;) {
            const Found pair = find(slot, target);
            visit(tenant(std::exchange(slot, pair.link->next)), pair);
        }
    }
    /// Every source, ascending. `visit` may remove pairs.
    template <class Visit> void each_list(const Visit& visit) const {
        if (size_ == 0) return;
        lists_.each_slot([&](std::uint32_t slot) {
            if (lists_.list(slot).size != 0) visit(tenant(slot));
        });
    }
    /// Calls `visit(source, payload)` for the pairs in pages that are marked, or in all.
    void each_payload(bool marked_only, FunctionRef<void(Entity, std::byte*)> visit) const;

    void add_reader(LiveReader& reader) { readers_.push_back(&reader); }
    void forget_readers() { readers_.clear(); }
    /// A `UsageError` if payloads cannot be written just now.
    void require_editable(Entity source) const;
    /// A payload has been or is about to be written in place.
    void edited(Entity source, Entity target);

    // The caller has checked that these make sense.
    void add(Entity source, Entity target, const void* payload);
    void overwrite(Entity source, Entity target, const Found& pair, const void* payload);
    /// If `lazily`, nothing but more removals may follow until `sweep`.
    void remove(Entity source, Entity target, Happening why, bool lazily = false);
    void sweep();
    void remove_targets(Entity source);
    void move(Entity source, Entity target, const Placement& placement);
    /// Leaves the marker, for a source whose row is about to go.
    void drop_pairs(Entity source, Happening why);
    /// Takes a pair out of its target's list, but not out of its source's.
    void detach(std::uint32_t source, Entity target, Link& link);

    SectionRef capture(const Saver& saver);

    /// All that a restore will do to the relation. Whatever could fail has been done already.
    struct Rewrite {
        Column wanted;
        std::vector<std::uint32_t> ranges;
        /// For each of the ranges, the payloads of its pairs.
        std::vector<Objects> payloads{};
    };
    Result<Rewrite> prepare(const Column& wanted, Loader& loader, bool keep_transient) const;
    void apply(const Rewrite& rewrite);

    /// That both sides and the markers agree.
    [[nodiscard]] Result<void> check() const;

    /// How many shared handles are open.
    std::size_t sharers = 0;

  private:
    [[nodiscard]] bool alive(Entity entity) const { return main_.find(entity).table != nowhere; }
    [[nodiscard]] bool watched() const;
    /// To the readers and the observers.
    void report(Happening happening, Entity source, Entity target, const std::byte* payload);
    [[nodiscard]] Result<void> check_targets(Entity source) const;
    [[nodiscard]] Result<std::size_t> check_sources(std::uint32_t slot) const;
    /// Puts a pair before the source `next` in its target's list; at the end for 0.
    void attach(std::uint32_t source, Entity target, Link& link, std::uint32_t next);
    /// Calls `visit(head, payload)` for the pairs of one range of sources.
    template <class Visit> void each_in_range(std::size_t range, const Visit& visit) const;
    RangeRef capture_range(std::size_t range, const RangeRef& previous, const Saver& saver) const;

    /// One end of a link between a pair that a restore rewrites and one that it does not.
    struct Seam {
        std::uint32_t source;
        Entity target;
        std::uint32_t next;
    };
    void unload(const Rewrite& rewrite, std::vector<Seam>& seams);

    const AspectData& main_;
    TargetLists lists_;
    SlotArray<SourceList, 6> sources_;
    std::size_t size_ = 0;
    SlotPages pages_;
    std::vector<LiveReader*> readers_;
    std::vector<std::uint32_t> unswept_;
};

inline LiveRelation& relation_of(TypeData& type) { return static_cast<LiveRelation&>(type); }
inline const LiveRelation& relation_of(const TypeData& type) {
    return static_cast<const LiveRelation&>(type);
}

} // namespace stele::detail
