// Asking for the memory that a batch of changes will need.
//
// Each address comes from the memory of the step before. So one step is taken for the whole batch
// before the next, and the waits overlap. The steps list what needs more without a branch, since
// no processor could predict it.
#include "world/relations/live_relation.hpp"

namespace stele::detail {

namespace {

void prefetch_location(const AspectData& main, std::uint32_t slot) {
    if (slot < main.locations.size()) STELE_DETAIL_PREFETCH(&main.locations.packed()[slot]);
}

/// The sources whose pairs will change besides those of the batch.
class Neighbours {
  public:
    explicit Neighbours(const TargetLists& lists) : lists_(lists) {}

    /// 0 is none.
    STELE_DETAIL_INLINE void note(std::uint32_t slot) {
        lists_.prefetch_record(slot);
        slots_[count_] = slot;
        count_ += slot != 0 && count_ + 1 < slots_.size() ? 1U : 0U;
    }
    void prefetch_blocks() const {
        for (std::size_t i = 0; i < count_; ++i) lists_.prefetch_block(slots_[i]);
    }

  private:
    const TargetLists& lists_;
    std::array<std::uint32_t, 2 * LiveRelation::prefetch_batch> slots_;
    std::size_t count_ = 0;
};

} // namespace

void LiveRelation::prefetch(std::span<const PairEnds> batch, bool adding) const {
    for (const auto [source, target] : batch) {
        prefetch_location(main_, source.index());
        if (adding) prefetch_location(main_, target.index());
        lists_.prefetch_record(source.index());
        sources_.prefetch(target.index());
    }

    // The pairs whose targets have other sources.
    std::array<PairEnds, prefetch_batch> shared;
    std::size_t shared_count = 0;
    for (const PairEnds& pair : batch) {
        lists_.prefetch_block(pair.source.index());
        const std::uint32_t target = pair.target.index();
        shared[shared_count] = pair;
        shared_count += (adding ? sources_.any(target) : sources_.is_pooled(target)) ? 1U : 0U;
    }
    for (std::size_t i = 0; i < shared_count; ++i) {
        sources_.prefetch_pooled(shared[i].target.index());
    }

    Neighbours neighbours(lists_);
    for (const auto [source, target] : std::span(shared).first(shared_count)) {
        if (adding) {
            neighbours.note(sources_.get(target.index()).last);
        } else if (const Link* link = lists_.find(source.index(), target).link) {
            neighbours.note(link->previous);
            neighbours.note(link->next);
        }
    }
    neighbours.prefetch_blocks();
}

void LiveRelation::prefetch(std::span<const Entity> batch) const {
    // Finding the cascade has read these pairs.
    if (size_ == 0 || (lists_.exclusive() && policy_for(false) == Cleanup::cascade)) return;
    std::array<std::uint32_t, prefetch_batch> sources;
    std::array<std::uint32_t, prefetch_batch> targets;
    std::size_t source_count = 0;
    std::size_t target_count = 0;
    for (const Entity victim : batch) {
        const std::uint32_t slot = sources[source_count] = targets[target_count] = victim.index();
        source_count += lists_.any(slot) ? 1U : 0U;
        target_count += sources_.any(slot) ? 1U : 0U;
    }
    for (std::size_t i = 0; i < source_count; ++i) lists_.prefetch_block(sources[i]);
    Neighbours neighbours(lists_);
    for (std::size_t i = 0; i < target_count; ++i) {
        const SourceList list = sources_.get(targets[i]);
        neighbours.note(list.first);
        prefetch_location(main_, list.first);
        if (list.size == 1) continue;
        neighbours.note(list.last);
        prefetch_location(main_, list.last);
    }
    for (std::size_t i = 0; i < source_count; ++i) {
        const PairList list = lists_.list(sources[i]);
        for (std::size_t k = 0; k < std::min(list.size, TargetLists::short_list); ++k) {
            sources_.prefetch(list.targets[k].index());
            neighbours.note(list.links[k].previous);
            neighbours.note(list.links[k].next);
        }
    }
    neighbours.prefetch_blocks();
}

} // namespace stele::detail
