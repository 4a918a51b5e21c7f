#include "journal/recorder.hpp"

#include "codec/delta.hpp"
#include "snapshot/footprint.hpp"

namespace stele::detail {
namespace {

/// What a row weighs without its data, so that even idle ticks lead to a keyframe in the end.
constexpr std::uint64_t row_weight = 64;

} // namespace

Result<Recorder::Last> Recorder::resume(Tick tick) {
    const Result<Snapshot> snapshot = player_.at(tick);
    STELE_TRY(snapshot);
    const Result<TickRow> row = read_tick(database_, tick);
    STELE_TRY(row);
    const Result<TickRow> keyframe = read_tick(database_, row->keyframe);
    STELE_TRY(keyframe);
    const auto deltas = weigh_deltas(database_, row->keyframe);
    STELE_TRY(deltas);
    return Last{*row, *snapshot, keyframe->data_size + row_weight,
                deltas->second + deltas->first * row_weight};
}

Result<Recorder::Prepared> Recorder::prepare(const Snapshot& snapshot, std::string inputs) {
    STELE_TRY(check_metadata(snapshot.metadata()));
    const Result<TickRange> extent = read_extent(database_);
    STELE_TRY(extent);
    if (extent->empty()) {
        last_.reset();
    } else if (!last_ || last_->row.tick + 1 != extent->end) {
        Result<Last> resumed = resume(extent->end - 1);
        STELE_TRY(resumed);
        last_ = std::move(*resumed);
    }
    const Last none;
    const Last& last = last_ ? *last_ : none;

    const bool same_schema = !extent->empty() && snapshot.schema() == last.snapshot.schema();
    const bool keyframe = !same_schema || last.delta_weight > last.keyframe_weight;
    const Snapshot base = keyframe ? Snapshot() : last.snapshot;
    if (!same_schema) STELE_TRY(check_limits(snapshot.schema(), player_.limits()));
    STELE_TRY(footprint_.check(snapshot));
    Bytes data = join_blocks(write_delta(state_of(base), state_of(snapshot)));
    STELE_TRY(check_tick_size(data.size(), player_.limits()));
    TickRow row{extent->end, keyframe ? extent->end : last.row.keyframe, last.row.header,
                snapshot.hash(), std::move(inputs)};
    return Prepared{extent->first, std::move(row), snapshot, std::move(data),
                    !same_schema || snapshot.metadata() != last.snapshot.metadata()};
}

Result<Tick> Recorder::append(Prepared tick) {
    if (tick.new_header) {
        const Result<std::uint64_t> id = append_header_row(
            database_, {state_of(tick.snapshot).schema, tick.snapshot.metadata()});
        STELE_TRY(id);
        tick.row.header = *id;
    }
    STELE_TRY(append_tick(database_, tick.first, tick.row, tick.data));

    const std::uint64_t weight = tick.data.size() + row_weight;
    Last next{std::move(tick.row), std::move(tick.snapshot), weight, 0};
    if (last_ && next.row.keyframe != next.row.tick) {
        next.keyframe_weight = last_->keyframe_weight;
        next.delta_weight = last_->delta_weight + weight;
    }
    return last_.emplace(std::move(next)).row.tick;
}

} // namespace stele::detail
