#include "journal/questions/survey.hpp"

#include "base/text.hpp"
#include "journal/read/read_ahead.hpp"

namespace stele {
namespace detail {
namespace {

TickRange overlap(TickRange a, TickRange b) {
    return {std::max(a.first, b.first), std::min(a.end, b.end)};
}

/// Sorts the items, cuts them to `ticks`, and joins those that touch.
template <class Item, class RangeOf>
std::vector<Item> tidied(std::vector<Item> items, TickRange ticks, const RangeOf& range_of) {
    std::ranges::sort(items, {},
                      [&](const Item& item) { return std::invoke(range_of, item).first; });
    std::vector<Item> out;
    for (Item& item : items) {
        TickRange& range = std::invoke(range_of, item);
        range = overlap(range, ticks);
        if (range.empty()) continue;
        if (!out.empty() && std::invoke(range_of, out.back()).end == range.first) {
            std::invoke(range_of, out.back()).end = range.end;
        } else {
            out.push_back(std::move(item));
        }
    }
    return out;
}

} // namespace

Result<void> Survey::start(TickRange ticks, const Progress& progress) {
    STELE_LET(held_, reader_.extent());
    if (overlap(held_.span(), ticks).empty()) {
        STELE_TRY(reader_.file().named(held_.require_some(ticks)));
    }
    progress_ = &progress;
    total_ = held_.within(ticks).count();
    return {};
}

Unseen Survey::finish(TickRange ticks) {
    count(total_);
    Extent span;
    span.add(held_.span());
    return {span.without(held_.ranges()).within(ticks).to_vector(),
            tidied(std::move(unseen_.without_world), ticks, std::identity()),
            tidied(std::move(unseen_.damaged), ticks, &Damage::ticks),
            tidied(std::move(unseen_.passed_over), ticks, std::identity())};
}

void Survey::count(std::uint64_t ticks) {
    done_ = std::min(done_ + ticks, total_);
    if (*progress_) (*progress_)(done_, total_);
}

Result<Snapshot> Survey::at(Tick tick) {
    Result<Snapshot> stored = reader_.at(tick);
    return played_ && failed_with(stored, ErrorCode::not_stored) ? played_->at(tick) : stored;
}

Result<void> Survey::each_world(TickRange ticks, Visit visit) {
    const Extent chosen = held_.within(ticks);
    ReadAhead stored(reader_, chosen, false);
    const auto world_of = [&](Tick tick) -> Result<std::optional<Snapshot>> {
        STELE_LET(TickWithWorld found, stored.take(tick));
        if (played_ && !found.world) {
            STELE_LET(found.world, played_->at(tick));
        }
        return std::move(found.world);
    };
    for (auto tick = chosen.from(0); tick;) {
        TickRange read{*tick, *tick + 1};
        Result<std::optional<Snapshot>> world = stale_if_gone(world_of(*tick));
        if (failed_with(world, ErrorCode::damaged)) {
            read = ticks_lost_with(reader_, chosen, *tick);
            unseen_.damaged.push_back({read, world.error()});
        } else if (!world.has_value()) {
            return world.error();
        } else if (*world) {
            STELE_LET(const bool going, visit({*tick, std::move(**world)}));
            if (!going) break;
        } else if (auto& lacking = unseen_.without_world;
                   !lacking.empty() && lacking.back().end == *tick) {
            ++lacking.back().end;
        } else {
            lacking.push_back(read);
        }
        count(read.size());
        tick = chosen.from(read.end);
    }
    return {};
}

void Survey::pass_over(TickRange ticks) {
    const Extent chosen = held_.within(ticks);
    for (const TickRange range : chosen.ranges()) unseen_.passed_over.push_back(range);
    count(chosen.count());
}

Result<Tick> Survey::chain_start(Tick last) {
    const Result<TickRow> row = stale_if_gone(reader_.row(last));
    if (!failed_with(row, ErrorCode::damaged)) STELE_TRY(row);
    leap_ = row ? 1 : std::min(2 * leap_, end_of_ticks);
    return row ? row->keyframe : *held_.from(last - std::min(last, leap_));
}

} // namespace detail

using namespace detail;

std::string to_text(const Unseen& unseen) {
    std::string out;
    const auto tell = [&](const std::vector<TickRange>& ranges, std::string_view reason) {
        constexpr std::size_t most_told = 4;
        if (ranges.empty()) return;
        const std::size_t told = std::min(ranges.size(), most_told);
        out += cat("not looked at, ", reason, ": ", to_string(std::span(ranges).first(told)),
                   told == ranges.size() ? "" : cat(", and ", ranges.size() - told, " more ranges"),
                   "\n");
    };
    tell(unseen.gaps, "since they were not recorded");
    tell(unseen.without_world, "since they have no stored world");
    tell(unseen.passed_over, "since the search was quick");
    for (const Damage& damage : unseen.damaged) out += printable(to_string(damage)) + '\n';
    return out;
}

} // namespace stele
