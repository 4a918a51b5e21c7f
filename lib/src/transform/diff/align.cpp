#include "transform/diff/align.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// `rounds[d][k]` is how far along the old list a path gets with `k` removals among `d` edits.
using Rounds = std::vector<std::vector<std::size_t>>;

bool came_by_removal(const std::vector<std::size_t>& last, std::size_t removals) {
    return removals == last.size() || (removals != 0 && last[removals - 1] >= last[removals]);
}

std::vector<Hunk> trace_back(const Rounds& rounds, std::size_t removals, std::size_t offset) {
    std::vector<Hunk> hunks;
    for (std::size_t edits = rounds.size(); edits-- > 0;) {
        const bool removal = came_by_removal(rounds[edits], removals);
        if (removal) --removals;
        const std::size_t x = offset + rounds[edits][removals];
        const std::size_t y = x + edits - 2 * removals;
        const Hunk step{x, x + (removal ? 1 : 0), y, y + (removal ? 0 : 1)};
        if (hunks.empty() || hunks.back().old_first != step.old_end) hunks.push_back(step);
        hunks.back().old_first = x;
        hunks.back().new_first = y;
    }
    std::ranges::reverse(hunks);
    return hunks;
}

} // namespace

std::vector<Hunk> align(const ListView& before, const ListView& after) {
    const std::size_t start = before.mismatch(after);
    const std::size_t same_end = before.part(start).common_end(after.part(start));
    const std::size_t old_end = before.size() - same_end;
    const std::size_t new_end = after.size() - same_end;
    const ListView a = before.part(start, old_end);
    const ListView b = after.part(start, new_end);
    if (a.empty() && b.empty()) return {};
    constexpr std::size_t most_edits = 1000;
    Rounds rounds;
    for (std::size_t edits = 0; edits <= most_edits && !a.empty() && !b.empty(); ++edits) {
        std::vector<std::size_t> round;
        for (std::size_t removals = 0; removals <= edits; ++removals) {
            std::size_t x = edits == 0 ? 0
                            : came_by_removal(rounds.back(), removals)
                                ? rounds.back()[removals - 1] + 1
                                : rounds.back()[removals];
            std::size_t y = x + edits - 2 * removals;
            for (; x < a.size() && y < b.size() && a[x] == b[y]; ++y) ++x;
            if (x == a.size() && y == b.size()) return trace_back(rounds, removals, start);
            round.push_back(x);
        }
        rounds.push_back(std::move(round));
    }
    return {{start, start + a.size(), start, start + b.size()}};
}

} // namespace stele::detail
