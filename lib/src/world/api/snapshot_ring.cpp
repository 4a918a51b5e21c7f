#include <stele/snapshot_ring.hpp>

#include "base/support.hpp"

#include <algorithm>

namespace stele {

SnapshotRing::SnapshotRing(std::size_t capacity) : capacity_(capacity) {
    if (capacity == 0) detail::misuse("a ring needs room for at least one snapshot");
}

std::size_t SnapshotRing::count_before(Tick tick) const {
    const auto end = std::ranges::lower_bound(held_, tick, {}, &std::pair<Tick, Snapshot>::first);
    return static_cast<std::size_t>(end - held_.begin());
}

void SnapshotRing::push(Tick tick, Snapshot snapshot) {
    if (tick == UINT64_MAX) detail::misuse("the highest number cannot be a tick");
    while (!held_.empty() && held_.back().first >= tick) held_.pop_back();
    held_.emplace_back(tick, std::move(snapshot));
    if (held_.size() > capacity_) held_.pop_front();
    position_ = tick;
}

Tick SnapshotRing::push(Snapshot snapshot) {
    const Tick tick = position_ ? *position_ + 1 : 0;
    push(tick, std::move(snapshot));
    return tick;
}

Result<bool> SnapshotRing::go_to(WorldRef world, std::size_t index) {
    if (index >= held_.size()) return false;
    // A copy, since a hook of the restore may push.
    const auto [tick, snapshot] = held_[index];
    STELE_TRY(world.restore(snapshot, {.keep_transient = true}));
    position_ = tick;
    return true;
}

Result<void> SnapshotRing::restore(WorldRef world, Tick tick) {
    if (latest(tick) != tick) {
        return Error(
            ErrorCode::not_found,
            detail::cat("the ring has no tick ", tick, "; it ",
                        ticks().contains(tick) ? "was skipped" : "holds " + to_string(ticks())));
    }
    STELE_TRY(go_to(world, count_before(tick)));
    return {};
}

Result<bool> SnapshotRing::undo(WorldRef world) {
    const std::size_t earlier = position_ ? count_before(*position_) : 0;
    return earlier == 0 ? false : go_to(world, earlier - 1);
}

Result<bool> SnapshotRing::redo(WorldRef world) {
    return position_ ? go_to(world, count_before(*position_ + 1)) : false;
}

TickRange SnapshotRing::ticks() const {
    return held_.empty() ? TickRange() : TickRange{held_.front().first, held_.back().first + 1};
}

std::optional<Snapshot> SnapshotRing::at(Tick tick) const {
    if (latest(tick) != tick) return std::nullopt;
    return held_[count_before(tick)].second;
}

std::optional<Tick> SnapshotRing::latest(Tick tick) const {
    const std::size_t count = tick == UINT64_MAX ? held_.size() : count_before(tick + 1);
    if (count == 0) return std::nullopt;
    return held_[count - 1].first;
}

void SnapshotRing::drop_before(Tick tick) {
    while (!held_.empty() && held_.front().first < tick) held_.pop_front();
}

void SnapshotRing::clear() {
    held_.clear();
    position_.reset();
}

} // namespace stele
