#include "journal/rows/recorder.hpp"

#include "journal/rows/player.hpp"
#include "store/files.hpp"

namespace stele::detail {
namespace {

/// In a small world, deltas may take this much work however small its keyframe is. That is about 20
/// ms.
constexpr std::uint64_t quick_seek_work = std::uint64_t{4} << 20;

} // namespace

Result<Recorder::Last> Recorder::read_last(const Extent& extent) {
    const Tick tick = extent.span().end - 1;
    Player player(database_, footprint_.limits());
    STELE_LET(const Snapshot snapshot, player.at(extent, tick));
    STELE_LET(const TickRow row, read_tick(database_, extent, tick));
    Last last{row, snapshot, player.history()};
    for (Tick earlier = row.keyframe; earlier <= tick; ++earlier) {
        STELE_LET(const TickRow link, read_tick(database_, extent, earlier));
        STELE_TRY(with_tick_data(database_, link, [&](ByteView data) {
            last.chain.add(link, data);
            return Result<void>();
        }));
    }
    return last;
}

void Recorder::Chain::add(const TickRow& row, ByteView data) {
    const std::uint64_t work = work_of_delta(without_header_copy(data));
    if (row.is_keyframe()) *this = {std::max<std::uint64_t>(work, data.size()), 0};
    if (!row.is_keyframe()) delta_work += work;
}

bool Recorder::keyframe_due(Tick tick) const {
    const std::uint64_t length = tick - last_->row.keyframe;
    if (options_.inputs_only) return length >= options_.keyframe_every;
    if (!last_->row.has_world()) return true;
    // A flight recorder can drop only whole chains.
    const std::uint64_t longest = options_.keep_last == 0
                                      ? options_.keyframe_every
                                      : std::min(options_.keyframe_every, options_.keep_last / 2);
    const Chain& chain = last_->chain;
    return chain.delta_work > chain.keyframe_work &&
           (length >= longest || chain.delta_work > quick_seek_work);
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
    const bool keyframe = !same_schema || keyframe_due(tick.tick);
    if (!same_schema) STELE_TRY(check_limits(snapshot.schema(), limits));
    STELE_TRY(footprint_.check(snapshot));
    Bytes data;
    DeltaHistory history = keyframe ? nullptr : last_->history;
    if (keyframe) {
        STELE_LET(data, pack_keyframe(snapshot, limits));
    } else if (!options_.inputs_only) {
        STELE_LET(data, pack_delta(last_->snapshot, snapshot, limits, history, chooser_));
    }
    TickRow row{tick.tick,
                keyframe ? tick.tick : last_->row.keyframe,
                last_ ? last_->row.header : 0,
                snapshot.hash(),
                std::move(tick.inputs),
                !tick.checkpoints.empty()};
    Prepared prepared{std::move(row), snapshot, std::move(history), std::move(data)};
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
    STELE_TRY(extend_extent(database_, tick.row.tick));
    tick.row.data_size = tick.data.size();

    Chain chain = last_ ? last_->chain : Chain();
    chain.add(tick.row, tick.data);
    last_ = {std::move(tick.row), std::move(tick.snapshot), std::move(tick.history), chain};
    restart_ = false;
    return {};
}

Result<void> Recorder::store_last_world() {
    STELE_LET(const Bytes data, pack_keyframe(last_->snapshot, options_.limits));
    last_->row.keyframe = last_->row.tick;
    last_->row.data_size = data.size();
    last_->chain.add(last_->row, data);
    return replace_tick(database_, last_->row, data);
}

} // namespace stele::detail
