#include "world/relations/source_ranks.hpp"

namespace stele::detail {
namespace {

/// Up to this many steps, a walk is about as quick as keeping a list's ranks.
constexpr std::size_t short_walk = 32;
/// Ranking a source costs about as much as this many steps.
constexpr std::size_t steps_to_rank = 16;

} // namespace

std::uint32_t SourceRanks::List::give_id(std::uint32_t source) {
    if (free_ids.empty()) {
        if (sources.size() * 2 == cells.size()) {
            cells.assign(std::bit_ceil(std::max(size * 2, cells.size() + 1)), 0);
            for (std::uint32_t id = 0; id < sources.size(); ++id) index().add(id);
        }
        free_ids.push_back(static_cast<std::uint32_t>(sources.size()));
        sources.emplace_back();
    }
    const std::uint32_t id = free_ids.back();
    free_ids.pop_back();
    sources[id] = {source, 0};
    index().add(id);
    return id;
}

std::uint32_t SourceRanks::at(std::uint32_t target, const SourceList& list, std::size_t rank,
                              Step step) {
    if (rank >= list.size) return 0;
    const bool forward = rank < list.size - rank;
    const std::size_t steps = forward ? rank : list.size - 1 - rank;
    if (steps > short_walk) {
        List& known = lists_.try_emplace(target, List{list.size}).first->second;
        known.walked += steps;
        if (!known.order && known.walked > steps_to_rank * list.size) {
            std::vector<std::uint32_t> ids;
            for (std::uint32_t source = list.first; source != 0; source = step(source, true)) {
                ids.push_back(known.give_id(source));
            }
            known.order.emplace(ids);
        }
        if (known.order) return known.sources[known.order->at(rank)].index();
    }
    std::uint32_t source = forward ? list.first : list.last;
    for (std::size_t i = 0; i < steps; ++i) source = step(source, forward);
    return source;
}

void SourceRanks::note_attached(std::uint32_t target, std::uint32_t source, std::uint32_t next) {
    const auto found = lists_.find(target);
    if (found == lists_.end()) return;
    List& list = found->second;
    ++list.size;
    if (!list.order) return;
    const std::uint32_t id = list.give_id(source);
    list.order->insert(id, next == 0 ? RankedList::none : list.id_of(next));
}

void SourceRanks::note_detached(std::uint32_t target, std::uint32_t source) {
    const auto found = lists_.find(target);
    if (found == lists_.end()) return;
    List& list = found->second;
    // One that has lost most of its sources gives its memory back.
    if (--list.size <= std::max(short_walk, list.sources.size() / 8)) {
        lists_.erase(found);
    } else if (list.order) {
        const std::uint32_t id = list.free_ids.emplace_back(list.id_of(source));
        list.index().remove(id);
        list.order->erase(id);
    }
}

} // namespace stele::detail
