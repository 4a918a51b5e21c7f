#include "transform/diff/compare.hpp"

#include <array>
#include <numeric>

namespace stele::detail {
namespace {

/// Windows with about the same weight of changed pages in each. Changes take some twenty times that
/// weight in memory, and each window costs a look at the ids of all those pages.
std::vector<DiffWindow> windows_of(const State& before, const State& after) {
    std::vector<std::uint64_t> weights; // for every `page_rows` slots
    const auto add_range = [&](const Section* section, std::uint32_t index, const Range* range) {
        if (range == nullptr) return;
        const auto add = [&, weight = 16 + range->weight / range->rows](Entity id) {
            if (id.index() / page_rows >= weights.size()) {
                weights.resize(id.index() / page_rows + 1);
            }
            weights[id.index() / page_rows] += weight;
        };
        each_head<Entity>(section->columns[0].range(index).get(), add);
        if (section->shape->kind != SectionKind::pairs) return;
        each_head<PairHead>(range, [&](const PairHead& pair) { add(pair.target); });
    };
    each_section(before, after, [&](const Section* a, const Section* b) {
        const Section& either = *(b == nullptr ? a : b);
        if (either.shape->kind > SectionKind::pairs) return;
        for (std::size_t i = 0; i < either.columns.size(); ++i) {
            Column::each_change(column_of(a, i), column_of(b, i),
                                [&](std::uint32_t index, const Range* old, const Range* range) {
                                    add_range(a, index, old);
                                    add_range(b, index, range);
                                });
        }
    });
    const std::uint64_t most =
        std::max<std::uint64_t>(1 << 20, std::reduce(weights.begin(), weights.end()) / 64);
    std::vector<DiffWindow> windows(1);
    for (std::uint64_t i = 0, weight = 0; i < weights.size(); weight += weights[i++]) {
        if (weight < most) continue;
        windows.back().last = static_cast<std::uint32_t>(i * page_rows - 1);
        windows.push_back({windows.back().last + 1});
        weight = 0;
    }
    return windows;
}

/// A diff goes through the indices three times: for the state, for the layout of tables and free
/// slots, and for that of readers and relations.
std::size_t pass_of(const Change& change) {
    return change.op != Op::layout ? 0 : change.role == Role::component ? 1 : 2;
}

} // namespace

Result<void> stream_diff(const Snapshot& before, const Snapshot& after, const DiffFilter& filter,
                         FunctionRef<Result<void>(const Change&)> take) {
    std::vector<DiffWindow> windows = windows_of(state_of(before), state_of(after));
    const bool whole = windows.size() == 1;
    // The first pass learns which windows the others need. The order of rows is in the first.
    std::vector<std::array<bool, 3>> needed(windows.size(), {true, false, false});
    needed[0][1] = true;
    for (std::size_t pass = 0; pass < (whole ? 1 : 3); ++pass) {
        for (std::size_t i = 0; i < windows.size(); ++i) {
            if (!needed[i][pass]) continue;
            windows[i].with_row_order = whole || (pass == 1 && i == 0);
            for (const Change& change : changes_in(windows[i], before, after, filter)) {
                needed[i][pass_of(change)] = true;
                if (whole || pass_of(change) == pass) STELE_TRY(take(change));
            }
        }
    }
    return {};
}

} // namespace stele::detail
