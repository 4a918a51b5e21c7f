#include "world/storage/key_changes.hpp"

#include <algorithm>

namespace stele::detail {

void KeyChanges::begin_change() {
    state_.store(State::stale, std::memory_order_relaxed);
    noted_ = true;
}

void KeyChanges::note_slot(std::uint32_t slot) {
    // This is the last chance to tell an unseen write from the change that is coming.
    if (unaudited_ && flags_.get(slot) == referenced_bit && is_outdated(slot)) late_write_ = slot;
    make_stale(slot);
}

void KeyChanges::note(std::span<const Entity> entities) {
    const std::scoped_lock lock(mutex_);
    begin_change();
    for (const Entity entity : entities) note_slot(entity.index());
}

void KeyChanges::note_queued(Entity entity, std::size_t place) {
    note({&entity, 1});
    queued_.push_back({place, entity.index()});
}

void KeyChanges::end_queue() {
    begin_change();
    for (const Queued& queued : queued_) make_stale(queued.slot);
    queued_.clear();
}

void KeyChanges::refer_to(std::uint32_t slot) {
    note_slot(slot);
    std::uint8_t& flags = flags_[slot];
    if ((flags & referenced_bit) != 0) return;
    referenced_.push_back(slot);
    flags |= referenced_bit;
}

void KeyChanges::hand_out(Entity entity) {
    const std::scoped_lock lock(mutex_);
    begin_change();
    expire_if_restructured();
    refer_to(entity.index());
    earn(slot_cost);
    if (recent_[next_recent_ % recent_count] != entity.index()) {
        recent_[++next_recent_ % recent_count] = entity.index();
    }
}

void KeyChanges::hand_out(std::span<const Entity> rows, std::uint64_t loop) {
    const std::scoped_lock lock(mutex_);
    begin_change();
    expire_if_restructured();
    for (const Entity entity : rows) refer_to(entity.index());
    earn(slot_cost * rows.size());
    if (loop == 0) return;
    const auto known = std::ranges::find(loops_, loop, &Loop::id);
    (known != loops_.end() ? *known : loops_.emplace_back()) = {loop, rows};
}

void KeyChanges::end_loop(std::uint64_t loop) {
    const std::scoped_lock lock(mutex_);
    if (std::erase_if(loops_, [&](const Loop& each) { return each.id == loop; }) != 0) {
        begin_change();
    }
}

void KeyChanges::end_references() {
    const std::scoped_lock lock(mutex_);
    if (referenced_.empty()) return;
    begin_change();
    expire();
}

void KeyChanges::expire() {
    unaudited_ = unaudited_ && rows_are_whole();
    for (const std::uint32_t slot : referenced_) {
        note_slot(slot);
        flags_[slot] = stale_bit;
    }
    referenced_.clear();
    recent_ = {};
    unaudited_ = false;
    credit_ = first_credit;
}

void KeyChanges::expire_if_restructured() {
    const std::uint64_t now = structure();
    if (std::exchange(structure_seen_, now) != now) expire();
}

void KeyChanges::earn(std::size_t credit) {
    const std::size_t most = first_credit + slot_cost * referenced_.size();
    if (credit_ < most) credit_ = std::min(credit_ + credit, most);
}

void KeyChanges::audit(std::size_t skipped) {
    expire_if_restructured();
    earn(skipped + 1);
    const std::size_t cost = slot_cost * referenced_.size();
    if (referenced_.size() <= stale_.size() &&
        std::ranges::all_of(referenced_, [&](std::uint32_t slot) { return is_stale(slot); })) {
        unaudited_ = false;
        return;
    }
    if (credit_ < cost) {
        unaudited_ = true;
        return;
    }
    credit_ -= cost;
    for (const std::uint32_t slot : referenced_) {
        if (is_stale(slot) || !is_outdated(slot)) continue;
        if (unaudited_) late_write_ = slot;
        make_stale(slot);
        // The game does write through older references, so it is worth the time to go on looking.
        credit_ = first_credit + 8 * cost;
    }
    unaudited_ = false;
}

void KeyChanges::settle() {
    for (const std::uint32_t slot : stale_) flags_[slot] &= referenced_bit;
    stale_.clear();
    each_watched([&](std::uint32_t slot) { make_stale(slot); });
}

std::size_t KeyChanges::look_ups_to_skip() const {
    if (stale_.size() == referenced_.size()) return SIZE_MAX;
    const std::size_t cost = slot_cost * referenced_.size();
    return unaudited_ && credit_ < cost ? cost - credit_ : 0;
}

} // namespace stele::detail
