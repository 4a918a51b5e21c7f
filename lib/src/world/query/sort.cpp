// Puts a scan in the order of a key or a comparison.
#include <stele/detail/filter.hpp>

#include "world/core/core.hpp"
#include "world/query/adaptive_sort.hpp"

namespace stele::detail {
namespace {

/// `rows` in the order of `last`, and then those that are new.
void arrange_as(std::span<const Entity> last, std::span<const Ranked> rows, Scratch& memory) {
    // All that can throw comes first, since `by_slot` has to be left zero.
    memory.ranked.reserve(rows.size());
    for (const Ranked& row : rows) (void)memory.by_slot[row.entity.index()];
    for (std::uint32_t place = 0; const Ranked& row : rows) {
        memory.by_slot[row.entity.index()] = ++place;
    }
    const auto take = [&](Entity entity) {
        if (const std::uint32_t place = std::exchange(memory.by_slot[entity.index()], 0)) {
            memory.ranked.push_back(rows[place - 1]);
        }
    };
    for (const Entity entity : last) take(entity);
    for (std::size_t i = 0; memory.ranked.size() < rows.size(); ++i) take(rows[i].entity);
}

/// Whether sorted rows fall into groups of equals, each of which comes before the next group. A
/// comparison that meets a NaN finds it equal to everything, and fails this.
bool is_consistent(std::span<const Ranked> rows, const Sorter& sorter) {
    const auto compare = [&](std::size_t a, std::size_t b) {
        return sorter.compare(rows[a].entity, rows[b].entity);
    };
    for (std::size_t start = 0, end = 0; start < rows.size(); start = end) {
        int order = 0;
        for (end = start + 1; end < rows.size() && (order = compare(end - 1, end)) == 0;) ++end;
        if (order > 0) return false;
        for (std::size_t i = start; end - start > 1 && i < end; ++i) {
            if (start != 0 && compare(start - 1, i) >= 0) return false;
            if (end != rows.size() && compare(i, end) >= 0) return false;
        }
    }
    return true;
}

void sort_rows(std::span<Ranked> rows, std::vector<Ranked>& room, const Sorter& sorter) {
    const auto by_rank = [](const Ranked& a, const Ranked& b) {
        return a.rank != b.rank ? a.rank < b.rank : a.entity.index() < b.entity.index();
    };
    if (sorter.ranks) return adaptive_sort(rows, room, by_rank);

    const auto by_comparison = [&](const Ranked& a, const Ranked& b) {
        const int order = sorter.compare(a.entity, b.entity);
        return order != 0 ? order < 0 : a.entity.index() < b.entity.index();
    };
    adaptive_sort(rows, room, by_comparison);
    if (is_consistent(rows, sorter)) return;
    // The result then depends on the order that the sort starts from. A reload loses the last
    // order, so start again from that of the ids.
    adaptive_sort(rows, room, by_rank);
    adaptive_sort(rows, room, by_comparison);
}

} // namespace

void Scan::sort(const Sorter& sorter) {
    Core& core = core_of(*filter_.world);
    ScratchRef memory = core.scratch.acquire();
    std::vector<Ranked>& found = memory->more_ranked;
    for (Run run; next(run);) {
        const std::size_t first = found.size();
        for (const Entity entity : std::span(run.entities(), run.count)) {
            found.push_back({0, entity});
        }
        sorter.rank(run, &found[first]);
    }
    core.last_orders.with(
        filter_, [&](const std::vector<Entity>& last) { arrange_as(last, found, *memory); });
    sort_rows(memory->ranked, found, sorter);

    memory->entities.resize(memory->ranked.size());
    std::ranges::transform(memory->ranked, memory->entities.begin(), &Ranked::entity);
    core.last_orders.with(filter_, [&](std::vector<Entity>& last) {
        last.reserve(memory->entities.capacity());
        last = memory->entities;
    });
    sorted_ = std::move(memory);
    position_ = 0;
}

} // namespace stele::detail
