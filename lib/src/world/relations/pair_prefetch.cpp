// Asking for the memory that changes to a batch of pairs will need.
//
// Each address comes from the memory of the step before. So one step is taken for the whole batch
// before the next, and the waits overlap. The steps list what needs more without a branch, since
// no processor could predict it.
#include "world/relations/live_relation.hpp"

namespace stele::detail {

void LiveRelation::prefetch(std::span<const PairEnds> batch, bool adding) const {
    const auto prefetch_location = [&](Entity entity) {
        if (entity.index() >= main_.locations.size()) return;
        STELE_DETAIL_PREFETCH(main_.locations.packed() + entity.index());
    };
    for (const auto [source, target] : batch) {
        prefetch_location(source);
        if (adding) prefetch_location(target);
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

    // The sources whose links will change.
    std::array<std::uint32_t, 2 * prefetch_batch> neighbours{};
    std::size_t count = 0;
    const auto note = [&](std::uint32_t slot) {
        lists_.prefetch_record(slot);
        neighbours[count] = slot;
        count += slot != 0 ? 1U : 0U;
    };
    for (const auto [source, target] : std::span(shared).first(shared_count)) {
        if (adding) {
            note(sources_.get(target.index()).last);
        } else if (const Link* link = lists_.find(source.index(), target).link) {
            note(link->previous);
            note(link->next);
        }
    }
    for (std::size_t i = 0; i < count; ++i) lists_.prefetch_block(neighbours[i]);
}

} // namespace stele::detail
