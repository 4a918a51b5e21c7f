#include "journal/rows/player.hpp"

#include "base/attempt.hpp"

namespace stele::detail {

namespace {

Error not_stored(Database& database, const TickRow& row) {
    const Result<std::uint64_t> next = database.number(
        "SELECT tick FROM ticks WHERE tick > ? AND length(data) != 0 LIMIT 1", {row.tick});
    return {ErrorCode::not_stored,
            cat("tick ", row.tick, " has only its inputs and hash; the world is stored at ",
                next && *next != 0 ? cat("ticks ", row.keyframe, " and ", *next)
                                   : cat("tick ", row.keyframe),
                "; for those between, have the game write a full journal with stele::expand")};
}

} // namespace

Result<TickRow> Player::row_of(const Extent& extent, Tick tick) {
    STELE_TRY(extent.require(tick));
    return read_tick(database_, extent, tick);
}

Result<const Header*> Player::header(const TickRow& row) {
    const Result<std::uint64_t> stored = header_checksum(database_, row.header);
    if (!failed_with(stored, ErrorCode::damaged)) STELE_TRY(stored);
    const std::uint64_t checksum = (stored ? *stored : 0) + row.header;
    if (header_ && header_->checksum == checksum && header_->keyframe == row.keyframe) {
        return &header_->header;
    }
    STELE_TRY(with_header_of(database_, row, limits(), [&](ByteView data) -> Result<void> {
        STELE_LET(Header read, read_header(data, limits()));
        // Equal schemas stay one object, which makes comparing them free.
        if (header_ && *header_->header.schema == *read.schema) {
            read.schema = header_->header.schema;
        }
        header_ = {checksum, row.keyframe, std::move(read)};
        return {};
    }));
    return &header_->header;
}

Result<std::shared_ptr<const Schema>> Player::schema_at(const Extent& extent, Tick tick) {
    STELE_LET(const TickRow row, row_of(extent, tick));
    STELE_LET(const Header* described, at_tick(tick, header(row)));
    return described->schema;
}

void Player::drop_unusable(const Extent& extent, const TickRow& wanted) {
    const auto still_there = [&](const CachedTick& cached) {
        const Result<TickRow> row = read_tick(database_, extent, cached.tick);
        if (!row || row->hash != cached.snapshot.hash() || row->keyframe != wanted.keyframe) {
            return false;
        }
        const Result<TickRow> before =
            row->is_keyframe() ? TickRow() : read_tick(database_, extent, cached.tick - 1);
        if (!before || row->data_checksum + before->hash != cached.history_hash) return false;
        const Result<const Header*> described = header(*row);
        return described && *(*described)->schema == cached.snapshot.schema();
    };
    while (!cache_.empty() && cache_.back().tick >= wanted.keyframe &&
           (cache_.back().tick > wanted.tick || !still_there(cache_.back()))) {
        cache_.pop_back();
    }
}

void Player::add_to_cache(CachedTick cached, Tick keyframe) {
    if (keep_ == Keep::last) cache_.clear();
    cache_.push_back(std::move(cached));
    const Tick head = cache_.back().tick;
    // Of other chains, only the tick just before is worth its memory.
    std::erase_if(
        cache_, [&](const CachedTick& old) { return old.tick < keyframe && old.tick + 1 != head; });
    for (std::size_t i = cache_.size() - 1; i >= 2; --i) {
        if (cache_[i].tick - cache_[i - 2].tick > 2 * (head - cache_[i].tick)) continue;
        cache_.erase(cache_.begin() + static_cast<std::ptrdiff_t>(i) - 1);
    }
}

Result<void> Player::apply(std::optional<DeltaChain>& chain, const TickRow& row,
                           const Snapshot* base, DeltaHistory& history) {
    STELE_LET(const Header* described, header(row));
    const std::shared_ptr<const Schema>& schema = described->schema;
    if (!chain) {
        schema_ = base == nullptr ? schema : state_of(*base).schema;
        chain.emplace(base == nullptr ? Snapshot() : *base, schema, checks_);
    }
    if (*schema != *schema_) return damaged("its schema changes without a keyframe");
    STELE_TRY(check_tick_size(row.data_size, limits()));
    return with_tick_data(database_, row, [&](ByteView data) {
        return apply_packed_delta(*chain, without_header_copy(data), history);
    });
}

Result<void> Player::advance(const Extent& extent, const TickRow& wanted, Tick stop) {
    const auto base = [&] {
        return !cache_.empty() && cache_.back().tick >= wanted.keyframe ? &cache_.back() : nullptr;
    };
    std::optional<DeltaChain> chain;
    DeltaHistory history = base() == nullptr ? nullptr : base()->history;
    std::uint64_t hash_before = base() == nullptr ? 0 : base()->snapshot.hash();
    for (Tick next = base() == nullptr ? wanted.keyframe : base()->tick + 1; next <= stop; ++next) {
        STELE_LET(const TickRow row,
                  next == wanted.tick ? wanted : read_tick(database_, extent, next));
        if (row.keyframe != wanted.keyframe) {
            return damaged("its keyframe is ", wanted.keyframe, ", but that of tick ", next, " is ",
                           row.keyframe)
                .within(cat("tick ", wanted.tick));
        }
        STELE_TRY(at_tick(
            next, apply(chain, row, base() == nullptr ? nullptr : &base()->snapshot, history)));
        const std::uint64_t history_hash = row.data_checksum + std::exchange(hash_before, row.hash);
        if (next != stop && !chain->full()) continue;
        STELE_LET(Snapshot world,
                  at_tick(next, within_memory([&] { return chain->finish(row.hash); })));
        chain.reset();
        add_to_cache({next, std::move(world), history, history_hash}, wanted.keyframe);
    }
    return {};
}

Result<Snapshot> Player::at(const Extent& extent, Tick tick) {
    STELE_LET(const TickRow wanted, row_of(extent, tick));
    return wanted.has_world() ? world_of(extent, wanted) : not_stored(database_, wanted);
}

Result<std::optional<Snapshot>> Player::stored_world(const Extent& extent, Tick tick,
                                                     TickInfo* info) {
    STELE_LET(const TickRow row, row_of(extent, tick));
    if (info != nullptr) {
        STELE_LET(*info, info_of(extent, row));
    }
    if (!row.has_world()) return std::optional<Snapshot>();
    STELE_LET(Snapshot world, world_of(extent, row));
    return std::optional(std::move(world));
}

Result<Snapshot> Player::world_of(const Extent& extent, const TickRow& wanted) {
    const Tick tick = wanted.tick;
    const bool stepping_back = keep_ == Keep::several && !cache_.empty() &&
                               cache_.back().tick > tick && cache_.back().tick - tick <= 16;
    drop_unusable(extent, wanted);
    if (stepping_back) {
        // Stops that halve the way, for the steps back that are likely to follow.
        Tick stop = std::max(wanted.keyframe, cache_.empty() ? 0 : cache_.back().tick);
        for (; stop < tick; stop += (tick - stop + 1) / 2) {
            STELE_TRY(advance(extent, wanted, stop));
        }
    }
    STELE_TRY(advance(extent, wanted, tick));
    STELE_LET(const Header* described, at_tick(tick, header(wanted)));
    return cache_.back().snapshot.with_metadata(described->metadata);
}

Result<TickInfo> Player::info(const Extent& extent, Tick tick) {
    STELE_LET(const TickRow row, row_of(extent, tick));
    return info_of(extent, row);
}

Result<TickInfo> Player::info_of(const Extent& extent, const TickRow& row) {
    const Tick tick = row.tick;
    STELE_LET(const Header* described, at_tick(tick, header(row)));
    auto inputs = read_inputs(*described->schema, row.inputs);
    if (!inputs) return damaged("the inputs of tick ", tick, ": ", inputs.error().message());
    TickInfo info{tick, row.hash, row.is_keyframe(), row.data_size, std::move(*inputs), {}};
    info.has_world = row.has_world();
    if (const std::optional<Tick> before = extent.before(tick)) info.gap = tick - *before - 1;
    if (!row.has_checkpoints) return info;
    STELE_LET(const CheckpointRow stored, at_tick(tick, read_checkpoint_row(database_, tick)));
    STELE_LET(info.checkpoints, at_tick(tick, list_checkpoints(stored)));
    info.bytes += stored.list.size() + stored.data_size;
    return info;
}

Result<std::vector<Checkpoint>> Player::checkpoints(const Extent& extent, Tick tick) {
    STELE_LET(const TickRow row, row_of(extent, tick));
    if (!row.has_checkpoints) return std::vector<Checkpoint>();
    STELE_LET(const CheckpointRow stored, at_tick(tick, read_checkpoint_row(database_, tick)));
    if (!row.has_world()) return at_tick(tick, list_checkpoints(stored));
    STELE_LET(const Snapshot end, at(extent, tick));
    return at_tick(tick, read_checkpoints(database_, stored, end, checks_));
}

Result<void> Player::check_blobs(const Extent& extent, Tick tick) {
    STELE_LET(const TickRow row, row_of(extent, tick));
    STELE_TRY(at_tick(tick, with_tick_data(database_, row, use_nothing)));
    return at_tick(tick, check_checkpoints(database_, row));
}

} // namespace stele::detail
