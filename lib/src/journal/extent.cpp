#include "journal/extent.hpp"

#include "base/text.hpp"
#include "format/binary/wire.hpp"
#include "snapshot/pages/hash.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

std::uint64_t extent_checksum(TickRange span, ByteView gaps, std::uint64_t marks) {
    return hash_words(std::array{span.first, span.end}, hash_bytes(gaps, marks));
}

/// Nothing unless they make sense.
std::optional<std::vector<TickRange>> split_at_gaps(TickRange rest, ByteView gaps) {
    if (rest.empty() || rest.end > end_of_ticks) return std::nullopt;
    std::vector<TickRange> ranges;
    for (WireReader in(gaps); !in.at_end();) {
        const std::uint64_t held = in.number(rest.size());
        const std::uint64_t lost = in.number(rest.size());
        if (held == 0 || lost == 0 || held + lost >= rest.size()) return std::nullopt;
        ranges.push_back({rest.first, rest.first + held});
        rest.first += held + lost;
    }
    ranges.push_back(rest);
    return ranges;
}

} // namespace

Result<void> check_tick_number(Tick tick) {
    if (tick < end_of_ticks) return {};
    return invalid("a tick's number has to be below ", end_of_ticks);
}

TickRange Extent::span() const {
    return empty() ? TickRange() : TickRange{ranges.front().first, ranges.back().end};
}

std::uint64_t Extent::count() const {
    std::uint64_t sum = 0;
    for (const TickRange range : ranges) sum += range.size();
    return sum;
}

std::optional<Tick> Extent::from(Tick tick) const {
    const auto range = std::ranges::upper_bound(ranges, tick, {}, &TickRange::end);
    if (range == ranges.end()) return std::nullopt;
    return std::max(tick, range->first);
}

std::optional<Tick> Extent::before(Tick tick) const {
    const auto later = std::ranges::lower_bound(ranges, tick, {}, &TickRange::first);
    if (later == ranges.begin()) return std::nullopt;
    return std::min(tick, later[-1].end) - 1;
}

TickRange Extent::last(std::uint64_t wanted) const {
    TickRange found{span().end, span().end};
    for (auto range = ranges.rbegin(); range != ranges.rend() && wanted != 0; ++range) {
        const std::uint64_t taken = std::min(wanted, range->size());
        found.first = range->end - taken;
        wanted -= taken;
    }
    return found;
}

Extent Extent::within(std::span<const TickRange> others) const {
    Extent both;
    auto own = ranges.begin();
    auto other = others.begin();
    while (own != ranges.end() && other != others.end()) {
        const TickRange shared{std::max(own->first, other->first), std::min(own->end, other->end)};
        if (!shared.empty()) both.ranges.push_back(shared);
        own->end < other->end ? (void)++own : (void)++other;
    }
    return both;
}

std::string Extent::contents() const { return "holds " + cut_short(to_string(ranges), 200); }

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

void Extent::add(Tick tick) {
    if (empty() || ranges.back().end != tick) ranges.push_back({tick, tick});
    ++ranges.back().end;
}

Result<Extent> read_extent(Database& database) {
    std::optional<Result<Extent>> found;
    STELE_TRY(database.query(
        "SELECT first_tick, end_tick, gaps, marks, checksum FROM extent LIMIT 2", {},
        [&](const SqlRow& row) {
            const TickRange span{row.number(0), row.number(1)};
            auto ranges = split_at_gaps(span, row.bytes(2));
            const bool sound = !found && ranges &&
                               row.number(4) == extent_checksum(span, row.bytes(2), row.number(3));
            found = sound ? Result<Extent>(Extent{std::move(*ranges), row.number(3)})
                          : damaged("the record of which ticks it holds fails its checksum");
        }));
    if (found) return std::move(*found);
    STELE_LET(const std::uint64_t has_ticks,
              database.number("SELECT EXISTS (SELECT 1 FROM ticks)"));
    if (has_ticks != 0) return damaged("the record of which ticks it holds is missing");
    return Extent();
}

Result<void> write_extent(Database& database, const Extent& extent) {
    Bytes gaps;
    for (std::size_t i = 1; i < extent.ranges.size(); ++i) {
        put_number(gaps, extent.ranges[i - 1].size());
        put_number(gaps, extent.ranges[i].first - extent.ranges[i - 1].end);
    }
    const TickRange span = extent.span();
    return database.run(
        "REPLACE INTO extent (id, first_tick, end_tick, gaps, marks, checksum) "
        "VALUES (1, ?, ?, ?, ?, ?)",
        {span.first, span.end, gaps, extent.marks, extent_checksum(span, gaps, extent.marks)});
}

} // namespace stele::detail
