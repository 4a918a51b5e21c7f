#include "journal/rows/extent.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace stele::detail {

Result<void> check_tick_number(Tick tick) {
    if (tick < end_of_ticks) return {};
    return invalid("a tick's number has to be below ", end_of_ticks);
}

TickRange Extent::span() const {
    return empty() ? TickRange() : TickRange{ranges().front().first, ranges().back().end};
}

std::uint64_t Extent::count() const {
    std::uint64_t sum = 0;
    for (const TickRange range : ranges()) sum += range.size();
    return sum;
}

std::optional<Tick> Extent::from(Tick tick) const {
    const auto range = std::ranges::upper_bound(ranges(), tick, {}, &TickRange::end);
    if (range == ranges().end()) return std::nullopt;
    return std::max(tick, range->first);
}

std::optional<Tick> Extent::before(Tick tick) const {
    const auto later = std::ranges::lower_bound(ranges(), tick, {}, &TickRange::first);
    if (later == ranges().begin()) return std::nullopt;
    return std::min(tick, later[-1].end) - 1;
}

TickRange Extent::last(std::uint64_t wanted) const {
    TickRange found{span().end, span().end};
    for (auto range = ranges().rbegin(); range != ranges().rend() && wanted != 0; ++range) {
        const std::uint64_t taken = std::min(wanted, range->size());
        found.first = range->end - taken;
        wanted -= taken;
    }
    return found;
}

Extent Extent::within(std::span<const TickRange> others) const {
    Extent both;
    auto own = ranges().begin();
    auto other = others.begin();
    while (own != ranges().end() && other != others.end()) {
        const TickRange shared{std::max(own->first, other->first), std::min(own->end, other->end)};
        if (!shared.empty()) both.add(shared);
        own->end < other->end ? (void)++own : (void)++other;
    }
    return both;
}

Extent Extent::without(std::span<const TickRange> others) const {
    std::vector<TickRange> between{{0, end_of_ticks}};
    for (const TickRange range : others) {
        between.back().end = range.first;
        between.push_back({range.end, end_of_ticks});
    }
    return within(between);
}

std::string Extent::contents() const { return "holds " + cut_short(to_string(ranges()), 200); }

Result<void> Extent::require(Tick tick) const {
    if (holds(tick)) return {};
    return Error(ErrorCode::not_found, cat("there is no tick ", tick, "; it ", contents()));
}

Result<Extent> Extent::require_some(TickRange range) const {
    Extent some = within(range);
    if (!some.empty()) return some;
    if (empty()) return Error(ErrorCode::not_found, "the journal has no ticks");
    return Error(ErrorCode::not_found, cat("there is no tick in that range; it ", contents()));
}

std::span<const TickRange> Extent::ranges() const {
    return ranges_ ? *ranges_ : std::span<const TickRange>();
}

void Extent::add(TickRange later) {
    if (ranges_.use_count() != 1) {
        ranges_ = std::make_shared<std::vector<TickRange>>(ranges().begin(), ranges().end());
    }
    if (ranges_->empty() || ranges_->back().end != later.first) ranges_->push_back(later);
    ranges_->back().end = later.end;
}

} // namespace stele::detail
