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

Result<Tick> Recorder::append(const Snapshot& snapshot, std::string inputs) {
    STELE_TRY(check_metadata(snapshot.metadata()));
    const Result<TickRange> extent = read_extent(database_);
    STELE_TRY(extent);
    Last last;
    if (last_ && last_->row.tick + 1 == extent->end) {
        last = *last_;
    } else if (!extent->empty()) {
        Result<Last> resumed = resume(extent->end - 1);
        STELE_TRY(resumed);
        last = std::move(*resumed);
    }

    const bool same_schema = !extent->empty() && snapshot.schema() == last.snapshot.schema();
    const bool keyframe = !same_schema || last.delta_weight > last.keyframe_weight;
    const Snapshot base = keyframe ? Snapshot() : last.snapshot;
    if (!same_schema) STELE_TRY(check_limits(snapshot.schema(), player_.limits()));
    STELE_TRY(check_footprint(state_of(snapshot), state_of(base), player_.limits()));
    TickRow row{extent->end, keyframe ? extent->end : last.row.keyframe, last.row.header,
                snapshot.hash(), std::move(inputs)};
    if (!same_schema || snapshot.metadata() != last.snapshot.metadata()) {
        const Result<std::uint64_t> id =
            append_header_row(database_, {state_of(snapshot).schema, snapshot.metadata()});
        STELE_TRY(id);
        row.header = *id;
    }
    const Bytes data = join_blocks(write_delta(state_of(base), state_of(snapshot)));
    STELE_TRY(append_tick(database_, extent->first, row, data));

    const std::uint64_t weight = data.size() + row_weight;
    last_ = {std::move(row), snapshot, keyframe ? weight : last.keyframe_weight,
             keyframe ? 0 : last.delta_weight + weight};
    return extent->end;
}

} // namespace stele::detail
