#include "journal/recorder.hpp"

#include "journal/player.hpp"
#include "store/files.hpp"

namespace stele::detail {
namespace {

/// What a tick counts for toward the next keyframe. Even an idle one weighs something, and so does
/// one that compresses to almost nothing but is slow to decode.
std::uint64_t weight_of_tick(ByteView data) {
    std::uint64_t raw = 0;
    for (const StoredBlock& block : blocks_in(without_header_copy(data))) raw += block.raw_size;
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
    if (options_.metadata.empty()) return snapshot;
    Metadata all = snapshot.metadata();
    all.insert(options_.metadata.begin(), options_.metadata.end());
    return snapshot.with_metadata(std::move(all));
}

Result<Recorder::Prepared> Recorder::prepare(NewTick tick) {
    const Limits& limits = footprint_.limits();
    const Snapshot snapshot = with_all_metadata(tick.snapshot);
    STELE_LET(const Extent extent, read_extent(database_));
    if (tick.tick < extent.span().end) {
        return Error(ErrorCode::busy, "another program has recorded into it meanwhile");
    }
    if (tick.tick >= end_of_ticks) return Error(ErrorCode::limit, "its number is too high");
    STELE_TRY(find_base(extent, tick.tick));

    const bool same_schema = last_ && snapshot.schema() == last_->snapshot.schema();
    const bool keyframe =
        !same_schema ||
        (options_.inputs_only ? tick.tick - last_->row.keyframe >= options_.keyframe_every
                              : last_->delta_weight > last_->keyframe_weight);
    if (!same_schema) STELE_TRY(check_limits(snapshot.schema(), limits));
    STELE_TRY(footprint_.check(snapshot));
    Bytes data;
    if (keyframe || !options_.inputs_only) {
        STELE_LET(data, pack_delta(keyframe ? Snapshot() : last_->snapshot, snapshot, limits));
    }
    if (keyframe) data = with_header_copy(snapshot, data);
    TickRow row{tick.tick,
                keyframe ? tick.tick : last_->row.keyframe,
                last_ ? last_->row.header : 0,
                snapshot.hash(),
                std::move(tick.inputs),
                !tick.checkpoints.empty()};
    Prepared prepared{std::move(row), snapshot, std::move(data)};
    if (!same_schema || snapshot.metadata() != last_->snapshot.metadata()) {
        STELE_TRY(check_metadata(snapshot.metadata()));
        prepared.header = write_header({state_of(snapshot).schema, snapshot.metadata()});
    }
    if (options_.inputs_only) {
        for (Checkpoint& checkpoint : tick.checkpoints) checkpoint.world.reset();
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
    STELE_TRY(extend_extent(database_, tick.row.tick));
    tick.row.data_size = tick.data.size();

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

Result<void> Recorder::store_last_world() {
    STELE_LET(const Bytes delta, pack_delta({}, last_->snapshot, options_.limits));
    const Bytes data = with_header_copy(last_->snapshot, delta);
    last_->row.keyframe = last_->row.tick;
    last_->row.data_size = data.size();
    return replace_tick(database_, last_->row, data);
}

} // namespace stele::detail
