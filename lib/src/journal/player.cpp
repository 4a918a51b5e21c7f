#include "journal/player.hpp"

#include "codec/delta.hpp"
#include "journal/inputs.hpp"
#include "types/limits.hpp"

namespace stele::detail {

void Player::forget() {
    position_.reset();
    header_.reset();
}

Result<TickRow> Player::row_of(Tick tick) {
    const Result<TickRange> extent = read_extent(database_);
    STELE_TRY(extent);
    if (tick >= extent->first && tick < extent->end) return read_tick(database_, tick);
    return Error(
        ErrorCode::not_found,
        cat("there is no tick ", tick, "; it holds ",
            extent->empty() ? "none" : cat("ticks ", extent->first, " to ", extent->end - 1)));
}

Result<const Header*> Player::header(std::uint64_t id) {
    if (header_ && header_->first == id) return &header_->second;
    Result<Header> read = read_header_row(database_, id, limits());
    STELE_TRY(read);
    return &header_.emplace(id, std::move(*read)).second;
}

Result<Snapshot> Player::apply(const TickRow& row, const Snapshot& base) {
    const Result<const Header*> described = header(row.header);
    STELE_TRY(described);
    const Header& found = **described;
    if (row.keyframe != row.tick && *found.schema != base.schema()) {
        return damaged("its schema changes without a keyframe");
    }
    STELE_TRY(check_tick_size(row.data_size, limits()));
    const Result<Snapshot> snapshot =
        with_blocks(database_, row, [&](std::span<const StoredBlock> blocks) {
            return read_delta(state_of(base), found.schema, blocks, row.hash, footprint_);
        });
    STELE_TRY(snapshot);
    return snapshot->with_metadata(found.metadata);
}

Result<Snapshot> Player::at(Tick tick) {
    const Result<TickRow> wanted = row_of(tick);
    STELE_TRY(wanted);
    Snapshot snapshot;
    Tick next = wanted->keyframe;
    if (position_ && position_->row.keyframe == wanted->keyframe && position_->row.tick <= tick) {
        snapshot = position_->snapshot;
        next = position_->row.tick + 1;
    }
    for (; next <= tick; ++next) {
        const Result<TickRow> row = next == tick ? wanted : read_tick(database_, next);
        STELE_TRY(row);
        if (row->keyframe != wanted->keyframe) {
            return damaged("its keyframe is ", wanted->keyframe, ", but that of tick ", next,
                           " is ", row->keyframe)
                .within(cat("tick ", tick));
        }
        const Result<Snapshot> applied = apply(*row, snapshot);
        if (!applied) return applied.error().within(cat("tick ", next));
        snapshot = *applied;
        position_ = {*row, snapshot};
    }
    return snapshot;
}

Result<TickInfo> Player::info(Tick tick) {
    const Result<TickRow> row = row_of(tick);
    STELE_TRY(row);
    const Result<const Header*> described = header(row->header);
    if (!described) return described.error().within(cat("tick ", tick));
    auto inputs = read_inputs(*(*described)->schema, row->inputs);
    if (!inputs) return damaged("the inputs of tick ", tick, ": ", inputs.error().message());
    return TickInfo{tick, row->hash, row->keyframe == tick, row->data_size, std::move(*inputs)};
}

} // namespace stele::detail
