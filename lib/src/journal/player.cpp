#include "journal/player.hpp"

#include "journal/inputs.hpp"
#include "types/attempt.hpp"

namespace stele::detail {

Result<TickRow> Player::row_of(const Extent& extent, Tick tick) {
    STELE_TRY(extent.require(tick));
    return read_tick(database_, extent, tick);
}

Result<const Header*> Player::header(std::uint64_t id) {
    const Result<std::uint64_t> checksum = header_checksum(database_, id);
    STELE_TRY(checksum);
    if (header_ && header_->checksum == *checksum) return &header_->header;
    STELE_TRY(with_header_data(database_, id, [&](ByteView data) -> Result<void> {
        Result<Header> read = read_header(data, limits());
        STELE_TRY(read);
        // Equal schemas stay one object, which makes comparing them free.
        if (header_ && *header_->header.schema == *read->schema) {
            read->schema = header_->header.schema;
        }
        header_ = {*checksum, std::move(*read)};
        return {};
    }));
    return &header_->header;
}

Result<std::shared_ptr<const Schema>> Player::schema_at(const Extent& extent, Tick tick) {
    const Result<TickRow> row = row_of(extent, tick);
    STELE_TRY(row);
    const Result<const Header*> described = at_tick(tick, header(row->header));
    STELE_TRY(described);
    return (*described)->schema;
}

void Player::back_up(const Extent& extent, const TickRow& wanted) {
    const auto still_there = [&](const Held& held) {
        const Result<TickRow> row = read_tick(database_, extent, held.tick);
        if (!row || row->hash != held.snapshot.hash() || row->keyframe != wanted.keyframe) {
            return false;
        }
        const Result<const Header*> described = header(row->header);
        return described && *(*described)->schema == held.snapshot.schema();
    };
    while (!trail_.empty() && trail_.back().tick >= wanted.keyframe &&
           (trail_.back().tick > wanted.tick || !still_there(trail_.back()))) {
        trail_.pop_back();
    }
}

void Player::hold(Held held, Tick keyframe) {
    if (keep_ == Keep::last) trail_.clear();
    trail_.push_back(std::move(held));
    const Tick head = trail_.back().tick;
    // Of other chains, only the tick just before is worth its memory.
    std::erase_if(trail_,
                  [&](const Held& old) { return old.tick < keyframe && old.tick + 1 != head; });
    for (std::size_t i = trail_.size() - 1; i >= 2; --i) {
        if (trail_[i].tick - trail_[i - 2].tick > 2 * (head - trail_[i].tick)) continue;
        trail_.erase(trail_.begin() + static_cast<std::ptrdiff_t>(i) - 1);
    }
}

Result<void> Player::apply(std::optional<DeltaChain>& chain, const TickRow& row,
                           const Snapshot* base) {
    const Result<const Header*> described = header(row.header);
    STELE_TRY(described);
    const std::shared_ptr<const Schema>& schema = (*described)->schema;
    if (!chain) {
        schema_ = base == nullptr ? schema : state_of(*base).schema;
        chain.emplace(base == nullptr ? Snapshot() : *base, schema, checks_);
    }
    if (*schema != *schema_) return damaged("its schema changes without a keyframe");
    STELE_TRY(check_tick_size(row.data_size, limits()));
    return with_tick_data(database_, row,
                          [&](ByteView data) { return chain->apply(blocks_in(data)); });
}

Result<void> Player::advance(const Extent& extent, const TickRow& wanted, Tick stop) {
    const auto base = [&] {
        return !trail_.empty() && trail_.back().tick >= wanted.keyframe ? &trail_.back() : nullptr;
    };
    std::optional<DeltaChain> chain;
    for (Tick next = base() == nullptr ? wanted.keyframe : base()->tick + 1; next <= stop; ++next) {
        const Result<TickRow> row =
            next == wanted.tick ? wanted : read_tick(database_, extent, next);
        STELE_TRY(row);
        if (row->keyframe != wanted.keyframe) {
            return damaged("its keyframe is ", wanted.keyframe, ", but that of tick ", next, " is ",
                           row->keyframe)
                .within(cat("tick ", wanted.tick));
        }
        STELE_TRY(
            at_tick(next, apply(chain, *row, base() == nullptr ? nullptr : &base()->snapshot)));
        if (next != stop && !chain->full()) continue;
        Result<Snapshot> world =
            at_tick(next, within_memory([&] { return chain->finish(row->hash); }));
        STELE_TRY(world);
        chain.reset();
        hold({next, std::move(*world)}, wanted.keyframe);
    }
    return {};
}

Result<Snapshot> Player::at(const Extent& extent, Tick tick) {
    const Result<TickRow> wanted = row_of(extent, tick);
    STELE_TRY(wanted);
    const bool stepping_back = keep_ == Keep::trail && !trail_.empty() &&
                               trail_.back().tick > tick && trail_.back().tick - tick <= 16;
    back_up(extent, *wanted);
    if (stepping_back) {
        // Stops that halve the way, for the steps back that are likely to follow.
        Tick stop = std::max(wanted->keyframe, trail_.empty() ? 0 : trail_.back().tick);
        for (; stop < tick; stop += (tick - stop + 1) / 2) {
            STELE_TRY(advance(extent, *wanted, stop));
        }
    }
    STELE_TRY(advance(extent, *wanted, tick));
    const Result<const Header*> described = at_tick(tick, header(wanted->header));
    STELE_TRY(described);
    return trail_.back().snapshot.with_metadata((*described)->metadata);
}

Result<TickInfo> Player::info(const Extent& extent, Tick tick) {
    const Result<TickRow> row = row_of(extent, tick);
    STELE_TRY(row);
    const Result<const Header*> described = at_tick(tick, header(row->header));
    STELE_TRY(described);
    auto inputs = read_inputs(*(*described)->schema, row->inputs);
    if (!inputs) return damaged("the inputs of tick ", tick, ": ", inputs.error().message());
    const std::optional<Tick> before = extent.before(tick);
    TickInfo info{tick,
                  row->hash,
                  row->is_keyframe(),
                  row->data_size,
                  std::move(*inputs),
                  {},
                  before ? tick - *before - 1 : 0};
    if (!row->has_checkpoints) return info;
    const Result<CheckpointRow> stored = at_tick(tick, read_checkpoint_row(database_, tick));
    STELE_TRY(stored);
    auto listed = at_tick(tick, list_checkpoints(*stored));
    STELE_TRY(listed);
    info.checkpoints = std::move(*listed);
    info.bytes += stored->list.size() + stored->data_size;
    return info;
}

Result<std::vector<Checkpoint>> Player::checkpoints(const Extent& extent, Tick tick) {
    const Result<TickRow> row = row_of(extent, tick);
    STELE_TRY(row);
    if (!row->has_checkpoints) return std::vector<Checkpoint>();
    const Result<CheckpointRow> stored = at_tick(tick, read_checkpoint_row(database_, tick));
    STELE_TRY(stored);
    const Result<Snapshot> end = at(extent, tick);
    STELE_TRY(end);
    return at_tick(tick, read_checkpoints(database_, *stored, *end, checks_));
}

Result<void> Player::check_blobs(const Extent& extent, Tick tick) {
    const Result<TickRow> row = row_of(extent, tick);
    STELE_TRY(row);
    const auto nothing = [](ByteView) { return Result<void>(); };
    STELE_TRY(at_tick(tick, with_tick_data(database_, *row, nothing)));
    if (!row->has_checkpoints) return {};
    const Result<CheckpointRow> stored = at_tick(tick, read_checkpoint_row(database_, tick));
    STELE_TRY(stored);
    return at_tick(tick, with_checkpoint_data(database_, *stored, nothing));
}

} // namespace stele::detail
