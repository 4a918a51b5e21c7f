// Both directions of one relation type.
//
// Every pair is in its source's list. While its target lives, it is also in that target's doubly
// linked list of sources, which runs through the pairs themselves; once the target is dead it is
// detached. So the reverse side keeps its order at no cost, and a snapshot needs only each pair's
// predecessor. A source has the relation's marker in its table exactly while it has a pair.
//
// A read of a source's list settles the lists first. A change does not, so that many can be put
// off.
#pragma once

#include "world/events/live_reader.hpp"
#include "world/events/observers.hpp"
#include "world/relations/pair_marks.hpp"
#include "world/relations/source_ends.hpp"
#include "world/relations/source_ranks.hpp"
#include "world/relations/target_lists.hpp"
#include "world/storage/aspect_tables.hpp"
#include "world/storage/lock_state.hpp"

#include <stele/relation.hpp>

namespace stele::detail {

class IntactPages;
class RelationMask;

class LiveRelation : public LiveType {
  public:
    LiveRelation(const SchemaEntry& entry, Context world_context, const AspectData& main,
                 Observers& listeners, RelationMask& masks);
    [[nodiscard]] const RelationOptions& options() const { return declared->options; }
    [[nodiscard]] std::size_t size() const { return size_; }
    /// Grows whenever a pair is added, moved or removed.
    [[nodiscard]] std::uint64_t changes() const { return lists_.changes(); }
    /// Changes whenever the target's sources may have changed places.
    [[nodiscard]] std::uint32_t reorderings(Entity target) const {
        return rebuilds_ + source_moves_.get<std::uint32_t>(target.index());
    }
    /// What becomes of a source's pairs when their targets are despawned.
    [[nodiscard]] Cleanup policy_for(bool local_source) const {
        const Cleanup policy = options().on_target_despawn;
        return policy == Cleanup::cascade && transient() && !local_source ? Cleanup::release
                                                                          : policy;
    }
    [[nodiscard]] STELE_DETAIL_INLINE bool may_link(Entity source, Entity target) const {
        return alive(source) && alive(target) && (source != target || options().allow_self);
    }

    [[nodiscard]] PairView view() const { return {&main_, &lists_, &sources_, &pending}; }
    [[nodiscard]] STELE_DETAIL_INLINE PairList pairs(Entity source) const {
        lists_.settle();
        return view().pairs(source);
    }
    [[nodiscard]] STELE_DETAIL_INLINE SourceList sources(Entity target) const {
        return view().sources(target);
    }
    /// The living target of an exclusive relation, or null.
    [[nodiscard]] Entity parent(Entity source) const {
        const PairList list = view().pairs(source);
        return list.size == 0 || list.links->previous == PairHead::detached ? Entity()
                                                                            : *list.targets;
    }
    /// The slot's present entity.
    [[nodiscard]] STELE_DETAIL_INLINE Entity entity_at(std::uint32_t slot) const {
        const bool local = slot >= Entity::first_local_index;
        return {slot, local ? main_.locals.generation(slot - Entity::first_local_index)
                            : main_.locations.generation(slot)};
    }

    [[nodiscard]] STELE_DETAIL_INLINE FoundPair find(std::uint32_t source, Entity target) const {
        lists_.settle();
        return lists_.find(source, target);
    }
    [[nodiscard]] STELE_DETAIL_INLINE FoundPair find(Entity source, Entity target) const {
        return alive(source) ? find(source.index(), target) : FoundPair{};
    }
    [[nodiscard]] ValueRef find_payload(Entity source, Entity target) const {
        const FoundPair pair = find(source, target);
        return {pair.link != nullptr, pair.payload};
    }
    [[nodiscard]] bool has(Entity source, Entity target) const {
        return alive(source) && lists_.has(source.index(), target);
    }

    /// Calls `visit(source, pair)`, which must not change the list.
    template <class Visit> void each_source(Entity target, const Visit& visit) const {
        lists_.settle();
        for (std::uint32_t slot = sources(target).first; slot != 0;) {
            const FoundPair pair = lists_.known(slot, target);
            visit(entity_at(std::exchange(slot, pair.link->next)), pair);
        }
    }
    /// Every source, ascending. `visit` may remove pairs.
    template <class Visit> void each_list(const Visit& visit) const {
        if (size_ == 0) return;
        lists_.settle();
        lists_.each_slot([&](std::uint32_t slot) { visit(entity_at(slot)); });
    }
    /// Calls `visit(source, payload)` for the pairs in pages that are marked, or in all.
    void each_payload(bool marked_only, FunctionRef<void(Entity, std::byte*)> visit) const;

    /// Not in a world that fits the processor's cache.
    [[nodiscard]] static bool worth_prefetching(const AspectData& main) {
        return main.locations.size() > 50'000;
    }
    /// The most that one `prefetch` takes.
    static constexpr std::size_t prefetch_batch = 64;
    /// Asks for the memory that adding these pairs will need, or removing them.
    void prefetch(std::span<const PairEnds> batch, bool adding) const;
    /// The same for despawning these entities.
    void prefetch(std::span<const Entity> batch) const;

    /// Its bit in `RelationMask`, or 0. It notes the pairs that it has already.
    void set_mask_bit(std::uint64_t bit);

    void add_reader(LiveReader& reader) { readers_.push_back(&reader); }
    void clear_readers() { readers_.clear(); }
    /// A `UsageError` if payloads cannot be written just now.
    void require_editable(Entity source, const LockState& lock) const;
    /// A payload is about to be handed out for writing.
    void edited(Entity source, Entity target);
    /// The library has written a payload, or with a null target any of the source's.
    void touch(Entity source, Entity target = {}) { pages_.touch(source.index(), target); }

    // Each refuses, with false, before it changes anything.
    STELE_DETAIL_INLINE bool put_pair(const PairRequest& request, const void* payload) {
        const auto [source, target, overwrites, placement] = request;
        sources_.prefetch(target.index());
        if (!may_link(source, target)) return false;
        if (const FoundPair pair = lists_.find(source.index(), target); pair.link != nullptr) {
            if (overwrites) overwrite(source, target, pair, payload);
            return overwrites;
        }
        add(source, target, payload);
        if (placement != nullptr) move(source, target, *placement);
        return true;
    }
    STELE_DETAIL_INLINE bool remove_pair(Entity source, Entity target) {
        sources_.prefetch(target.index());
        if (!alive(source)) return false;
        const FoundPair pair = lists_.find(source.index(), target);
        if (pair.link == nullptr) return false;
        remove(source, target, pair, Happening::removed);
        return true;
    }

    // The caller has checked that these make sense.
    void add(Entity source, Entity target, const void* payload);
    void overwrite(Entity source, Entity target, const FoundPair& pair, const void* payload);
    void remove(Entity source, Entity target, const FoundPair& pair, Happening why);
    void remove(Entity source, Entity target, Happening why) {
        remove(source, target, lists_.known(source.index(), target), why);
    }
    void remove_targets(Entity source);
    void move(Entity source, Entity target, const Placement& placement);
    /// Leaves the marker, for a source whose row is about to go.
    void drop_pairs(Entity source, Happening why);
    /// Drops its pairs, and does to those that point at it what the policy says, but for despawning
    /// their sources.
    STELE_DETAIL_INLINE void remove_entity(Entity victim) {
        if (lists_.any(victim.index())) drop_pairs(victim, Happening::source_despawned);
        if (sources_.any(victim.index())) clean_up_sources(victim);
    }

    SectionRef capture(const Saver& saver);

    /// All that a restore will do to the relation. Whatever could fail has been done already.
    struct Rewrite {
        Column wanted;
        std::vector<std::uint32_t> ranges;
        /// The pairs in those ranges that stay as they are, by source and position.
        std::vector<KeptPairs> kept{};
        /// `wanted` without the pages of those.
        Column loaded{};
        /// For each of the ranges, the payloads to load; none if they are plain.
        std::vector<ObjectArray> payloads{};
    };
    Result<Rewrite> prepare(const Column& wanted, Loader& loader, bool keep_transient) const;
    void apply(const Rewrite& rewrite, Expired expired);

    /// With a relation of the same options and layout. The markers and pages stay as they are.
    void swap_pairs(LiveRelation& other);
    void swap_contents(LiveType& other) override;

    /// That both sides and the markers agree.
    [[nodiscard]] Result<void> check() const;

    /// How many shared handles are open.
    std::size_t sharers = 0;

  private:
    friend class PairShortcuts;

    [[nodiscard]] STELE_DETAIL_INLINE bool alive(Entity entity) const {
        return main_.find(entity).table != no_table;
    }
    [[nodiscard]] STELE_DETAIL_INLINE bool watched() const {
        return !readers_.empty() || objects.pooled() || observers_.watch(Hook::pair, *this);
    }
    void mark_ends(std::uint32_t source, Entity target, const Link& link);
    /// To the readers, the observers, and the pool of its payloads.
    void report(Happening happening, Entity source, Entity target, const std::byte* payload);
    [[nodiscard]] Result<void> check_targets(Entity source) const;
    [[nodiscard]] Result<std::size_t> check_sources(std::uint32_t slot) const;
    /// Puts a pair before the source `next` in its target's list; at the end for 0.
    void attach(std::uint32_t source, Entity target, Link& link, std::uint32_t next);
    /// Takes a pair out of its target's list, but not out of its source's.
    void detach(std::uint32_t source, Entity target, Link& link);
    // The same as calls, for `PairShortcuts`. `link` may be a copy when it is only detached.
    void link_last(std::uint32_t source, Entity target, Link& link);
    void unlink(std::uint32_t source, Entity target, Link link);
    void relink(std::uint32_t source, Entity from, Entity to, Link& link);
    void clean_up_sources(Entity target);
    /// Calls `visit(head, payload)` for the pairs of one range of sources, but for those `kept`.
    template <class Visit>
    void each_in_range(std::size_t range, std::span<const KeptPairs> kept,
                       const Visit& visit) const;
    using Row = std::pair<PairHead, std::byte*>;
    [[nodiscard]] RangeRef write_rows(std::span<const Row> rows, const RangeRef& previous,
                                      const Saver& saver) const;
    /// Reads only the pairs outside the intact pages.
    [[nodiscard]] RangeRef capture_around(const IntactPages& intact, std::size_t range,
                                          const RangeRef& previous, const Saver& saver) const;
    RangeRef capture_range(std::size_t range, const RangeRef& previous, const Saver& saver) const;
    /// The same where `plain_payloads`.
    RangeRef copy_range(std::size_t range, const RangeRef& previous, Bytes& rows) const;
    /// Whether a payload's bytes are those of its row.
    [[nodiscard]] bool plain_payloads() const {
        return objects.size() == 0 || (saved() && objects.plan().verbatim());
    }

    /// A link to make once the pair that it starts from is there.
    struct DeferredLink {
        std::uint32_t source;
        Entity target;
        std::uint32_t next;
    };
    /// A copy of each pooled payload that is rewritten; none if payloads are not pooled.
    [[nodiscard]] std::vector<const void*> pooled_payloads(const Rewrite& rewrite,
                                                           bool applied) const;
    /// Whether nothing but payloads differs.
    [[nodiscard]] bool has_same_pairs(const Rewrite& rewrite) const;
    void overwrite_payloads(const Rewrite& rewrite);
    void rebuild(const Rewrite& rewrite);
    void unload(const Rewrite& rewrite, std::vector<DeferredLink>& deferred);
    /// `payloads` is null if they are plain.
    void load(const Range& range, const std::byte* payloads, std::vector<DeferredLink>& deferred);

    const AspectData& main_;
    Observers& observers_;
    RelationMask& masks_;
    TargetLists lists_;
    LiveSourceEnds sources_;
    /// By target, how often `move` has placed one of its sources.
    SparseRecords source_moves_{sizeof(std::uint32_t)};
    SourceRanks ranks_;
    std::uint32_t rebuilds_ = 0;
    std::size_t size_ = 0;
    std::uint64_t bit_ = 0;
    PairMarks pages_;
    std::vector<LiveReader*> readers_;
};

inline LiveRelation& relation_of(TypeData& type) { return static_cast<LiveRelation&>(type); }
inline const LiveRelation& relation_of(const TypeData& type) {
    return static_cast<const LiveRelation&>(type);
}

} // namespace stele::detail
