#include "snapshot/index/pairs_by_target.hpp"

#include <algorithm>
#include <utility>

namespace stele::detail {
namespace {

struct ListedSource {
    Entity source;
    std::uint32_t previous = 0;
};

/// `all` are the sources of one target, by ascending index.
std::vector<Entity> in_list_order(std::span<const ListedSource> all) {
    const auto index = [](const ListedSource& one) { return one.source.index(); };
    // These count from 1, and entry 0 is the start of the list.
    std::vector<std::uint32_t> next(all.empty() ? 0 : all.size() + 2);
    for (std::uint32_t i = 0; i < all.size(); ++i) {
        const std::uint32_t previous = all[i].previous;
        std::size_t before = previous == 0 ? 0 : i;
        if (previous != 0 && (i == 0 || index(all[i - 1]) != previous)) {
            before = 1 + static_cast<std::size_t>(
                             std::ranges::lower_bound(all, previous, {}, index) - all.begin());
        }
        next[before] = i + 1;
    }
    std::vector<Entity> sources;
    sources.reserve(all.size());
    for (std::uint32_t at = all.empty() ? 0 : next[0]; at != 0; at = next[at]) {
        sources.push_back(all[at - 1].source);
    }
    return sources;
}

} // namespace

std::vector<Entity> scan_for_sources(const Column& pairs, Entity target) {
    std::vector<ListedSource> all;
    each_head<PairHead>(pairs, [&all, target](const PairHead& pair) {
        if (pair.target == target) all.push_back({pair.source, pair.previous});
    });
    return in_list_order(all);
}

// A relation with few pairs gets few dense slots, since a snapshot can have many relations.
PairsByTarget::PairsByTarget(const Column& pairs, std::size_t slots)
    : last_(std::min(slots, pairs.rows() * 16)), links_(pairs.rows() + 1) {
    std::uint32_t count = 0;
    each_head<PairHead>(pairs, [&](const PairHead& pair) {
        if (pair.previous == PairHead::detached) return;
        ++count;
        links_[count] = {pair.source, pair.previous,
                         std::exchange(last_[pair.target.index()], count)};
    });
}

std::vector<Entity> PairsByTarget::sources(Entity target) const {
    std::vector<ListedSource> all;
    for (std::uint32_t at = last_.get(target.index()); at != 0; at = links_[at].earlier) {
        all.push_back({links_[at].source, links_[at].previous});
    }
    std::ranges::reverse(all);
    return in_list_order(all);
}

} // namespace stele::detail
