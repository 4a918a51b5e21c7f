// Both directions of one relation type.
//
// Every pair is in its source's list. While its target lives, it is also in that target's doubly
// linked list of sources, which runs through the pairs themselves; once the target is dead it is
// detached. So the reverse side keeps its order at no cost, and a snapshot needs only each pair's
// predecessor. A source has the relation's marker in its table exactly while it has a pair.
#pragma once

#include "world/aspect.hpp"
#include "world/slot_pages.hpp"
#include "world/target_lists.hpp"

#include <stele/relation.hpp>

namespace stele::detail {

class Core;

class LiveRelation : public LiveType {
  public:
    struct SourceList {
        std::uint32_t first = 0;
        std::uint32_t last = 0;
        std::uint32_t size = 0;
    };

    LiveRelation(const SchemaEntry& entry, Core& core);

    [[nodiscard]] Core& core() const { return core_; }
    [[nodiscard]] const RelationOptions& options() const { return declared->options; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t slot_end() const {
        return std::min(lists_.end(), main_.locations.size());
    }

    /// Empty for the dead.
    [[nodiscard]] PairList pairs(Entity source) const {
        return alive(source) ? lists_.list(source.index()) : PairList{};
    }
    [[nodiscard]] SourceList sources(Entity target) const {
        return alive(target) ? sources_.get(target.index()) : SourceList{};
    }
    /// The slot's present tenant.
    [[nodiscard]] Entity tenant(std::uint32_t slot) const {
        return {slot, main_.locations[slot].generation};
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
    void touch(Entity source) { pages_.touch(source.index()); }

    // The caller has checked that these make sense, and that the world is not locked.
    void add(Entity source, Entity target, const void* payload);
    void remove(Entity source, Entity target);
    void move(Entity source, Entity target, const Placement& placement);
    /// Leaves the marker, for a source whose row is about to go.
    void drop_pairs(Entity source);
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
    Result<Rewrite> prepare(const Column& wanted, Loader& loader) const;
    void apply(const Rewrite& rewrite);

  private:
    [[nodiscard]] bool alive(Entity entity) const { return main_.find(entity).table != 0; }
    /// Puts a pair before the source `next` in its target's list; at the end for 0.
    void attach(std::uint32_t source, Entity target, Link& link, std::uint32_t next);
    RangeRef capture_range(std::size_t range, const RangeRef& previous, const Saver& saver) const;

    /// One end of a link between a pair that a restore rewrites and one that it does not.
    struct Seam {
        std::uint32_t source;
        Entity target;
        std::uint32_t next;
    };
    void unload(const Rewrite& rewrite, std::vector<Seam>& seams);

    Core& core_;
    const AspectData& main_;
    TargetLists lists_;
    SlotArray<SourceList, 6> sources_;
    std::size_t size_ = 0;
    SlotPages pages_;
};

} // namespace stele::detail
