#include "journal/recorder.hpp"

#include "journal/player.hpp"
#include "store/files.hpp"

namespace stele::detail {
namespace {

/// What a tick counts for toward the next keyframe. Even an idle one weighs something, and so does
/// one that compresses to almost nothing but is slow to decode.
std::uint64_t weight_of_tick(ByteView data) {
    std::uint64_t raw = 0;
    for (const StoredBlock& block : blocks_in(data)) raw += block.raw_size;
    return 64 + std::max<std::uint64_t>(data.size(), raw / 64);
}

} // namespace

Result<Recorder::Last> Recorder::read_last(const Extent& extent) {
    const Tick tick = extent.span().end - 1;
    STELE_LET(const Snapshot snapshot, Player(database_, footprint_.limits()).at(extent, tick));
    STELE_LET(const TickRow row, read_tick(database_, extent, tick));
    Last last{row, snapshot};
    for (Tick earlier = row.keyframe; earlier <= tick; ++earlier) {
        STELE_LET(const TickRow link, read_tick(database_, extent, earlier));
        STELE_TRY(with_tick_data(database_, link, [&](ByteView data) {
            (link.is_keyframe() ? last.keyframe_weight : last.delta_weight) += weight_of_tick(data);
            return Result<void>();
        }));
    }
    return last;
}

Result<void> Recorder::find_base(const Extent& extent, Tick tick) {
    if (restart_ || extent.empty() || extent.span().end != tick) {
        last_.reset();
    } else if (!last_ || last_->row.tick + 1 != tick) {
        last_.reset();
        // Damage at the end is no reason to lose what comes after.
        Result<Last> last = read_last(extent);
        if (failed_with(last, ErrorCode::io)) return last.error();
        if (last) last_ = std::move(*last);
    }
    return {};
}

Result<void> Recorder::load_last_tick() {
    if (last_ || restart_) return {};
    return database_.reading([&]() -> Result<void> {
        STELE_LET(const Extent extent, read_extent(database_));
        STELE_TRY(find_base(extent, extent.span().end));
        restart_ = !last_;
        return {};
    });
}

Snapshot Recorder::with_all_metadata(const Snapshot& snapshot) const {
    if (metadata_.empty()) return snapshot;
    Metadata all = snapshot.metadata();
    all.insert(metadata_.begin(), metadata_.end());
    return snapshot.with_metadata(std::move(all));
}

Result<Recorder::Prepared> Recorder::prepare(NewTick tick) {
    const Limits& limits = footprint_.limits();
    const Snapshot snapshot = with_all_metadata(tick.snapshot);
    STELE_LET(Extent extent, read_extent(database_));
    if (tick.tick < extent.span().end) {
        return Error(ErrorCode::busy, "another program has recorded into it meanwhile");
    }
    if (tick.tick >= end_of_ticks) return Error(ErrorCode::limit, "its number is too high");
    STELE_TRY(find_base(extent, tick.tick));

    const bool same_schema = last_ && snapshot.schema() == last_->snapshot.schema();
    const bool keyframe = !same_schema || last_->delta_weight > last_->keyframe_weight;
    if (!same_schema) STELE_TRY(check_limits(snapshot.schema(), limits));
    STELE_TRY(footprint_.check(snapshot));
    STELE_LET(Bytes data, pack_delta(keyframe ? Snapshot() : last_->snapshot, snapshot, limits));
    TickRow row{tick.tick,
                keyframe ? tick.tick : last_->row.keyframe,
                last_ ? last_->row.header : 0,
                snapshot.hash(),
                std::move(tick.inputs),
                !tick.checkpoints.empty()};
    Prepared prepared{std::move(extent), std::move(row), snapshot, std::move(data)};
    if (!same_schema || snapshot.metadata() != last_->snapshot.metadata()) {
        STELE_TRY(check_metadata(snapshot.metadata()));
        prepared.header = write_header({state_of(snapshot).schema, snapshot.metadata()});
    }
    STELE_LET(prepared.checkpoints, pack_checkpoints(tick.checkpoints, snapshot, footprint_));
    return prepared;
}

Result<void> Recorder::append(Prepared tick) {
    if (!tick.header.empty()) {
        // They ascend with the ticks, so that a trim can tell which to drop.
        STELE_LET(const auto id, database_.number("SELECT coalesce(max(id), 0) + 1 FROM headers"));
        STELE_TRY(write_header_row(database_, id, tick.header));
        tick.row.header = id;
    }
    STELE_TRY(write_tick(database_, tick.row, tick.data));
    if (tick.row.has_checkpoints) {
        STELE_TRY(write_checkpoints(database_, tick.row.tick, tick.checkpoints.list,
                                    tick.checkpoints.data));
    }
    tick.extent.add(tick.row.tick);
    STELE_TRY(write_extent(database_, tick.extent));

    const std::uint64_t weight = weight_of_tick(tick.data);
    Last next{std::move(tick.row), std::move(tick.snapshot), weight, 0};
    if (!next.row.is_keyframe()) {
        next.keyframe_weight = last_->keyframe_weight;
        next.delta_weight = last_->delta_weight + weight;
    }
    last_ = std::move(next);
    restart_ = false;
    return {};
}

} // namespace stele::detail
