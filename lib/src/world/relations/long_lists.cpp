// Keeping a long list of targets in order.
#include "world/relations/backlog.hpp"
#include "world/relations/target_lists.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// A shift of up to this many pairs is always made at once.
constexpr std::uint32_t short_shift = 64;
/// A wait has paid if it took the place of this many shifts.
constexpr std::size_t shifts_to_pay = 32;
constexpr std::size_t shifts_after_vain_wait = 256;

/// The positions of a list's pairs from `first` on, without its holes.
void add_positions(const PairList& pairs, std::uint32_t first, std::vector<std::uint32_t>& out) {
    out.reserve(out.size() + pairs.size - first);
    for (std::uint32_t position = first; position < pairs.size; ++position) {
        if (pairs.targets[position]) out.push_back(position);
    }
}

/// Puts the items at these positions first, in this order.
void gather(void* items, std::size_t size, std::span<const std::uint32_t> positions,
            std::byte* scratch) {
    for (std::size_t i = 0; size != 0 && i < positions.size(); ++i) {
        copy_small(scratch + i * size, static_cast<std::byte*>(items) + positions[i] * size, size);
    }
    copy_bytes(items, scratch, positions.size() * size);
}

} // namespace

void TargetLists::copy_pairs(const PairList& to, std::uint32_t place, const PairList& from,
                             std::uint32_t first, std::uint32_t count) const {
    std::memmove(to.targets + place, from.targets + first, count * sizeof(Entity));
    std::memmove(to.links + place, from.links + first, count * sizeof(Link));
    std::memmove(to.payloads + place * payload_size_, from.payloads + first * payload_size_,
                 count * payload_size_);
}

void TargetLists::slide(Block* block, std::uint32_t to, std::uint32_t from,
                        std::uint32_t count) const {
    if (to == from || count == 0) return;
    index_of(block).move(from, to, count);
    copy_pairs(arrays(block), to, arrays(block), from, count);
}

WaitingList* TargetLists::put_off(Block* block, std::uint32_t shifted) {
    if (backlog_ != nullptr) {
        const auto found = backlog_->lists.find(block);
        if (found != backlog_->lists.end()) return &found->second;
    }
    if (shifted <= short_shift) return nullptr;
    if (backlog_ == nullptr) backlog_ = std::make_unique<Backlog>();
    if (backlog_->eager_shifts != 0) {
        --backlog_->eager_shifts;
        return nullptr;
    }
    backlog_->waiting = may_wait_ = true;
    return &backlog_->lists[block];
}

void TargetLists::erase_in_long(Block* block, std::uint32_t position) {
    count_change(block);
    const std::uint32_t after = block->size - 1 - position;
    if (WaitingList* list = put_off(block, std::min(position, after))) {
        ++list->changes;
        if (position < list->listed) list->order->erase(position);
        make_hole(block, position);
        // So its last pair never leaves while it waits.
        if (block->holes > block->size / 2) lay_out(block);
        return;
    }
    const std::uint32_t place = block->first + position;
    index_of(block).remove(place);
    --block->size;
    if (after <= position) return slide(block, place, place + 1, after);
    slide(block, block->first + 1, block->first, position);
    ++block->first;
}

void TargetLists::make_hole(Block* block, std::uint32_t position) const {
    index_of(block).remove(block->first + position);
    pairs_in(block).targets[position] = {};
    ++block->holes;
}

void TargetLists::move_in_long(Block*& block, std::uint32_t from, std::uint32_t to) {
    const std::uint32_t between = std::max(from, to) - std::min(from, to);
    WaitingList* list = put_off(block, std::min(between, block->size - 1 - between));
    if (list == nullptr) {
        if (from != to) move_at_once(block, from, to);
        return;
    }
    std::vector<std::uint32_t> appended;
    add_positions(pairs_in(block), list->listed, appended);
    if (list->order) {
        for (const std::uint32_t each : appended) list->order->insert(each, RankedList::none);
    } else {
        list->order.emplace(appended);
    }
    list->listed = block->size;
    if (list->order->at(to) == from) return;
    count_change(block);
    ++list->changes;
    list->order->erase(from);
    list->order->insert(from, list->order->at(to));
}

void TargetLists::move_at_once(Block*& block, std::uint32_t from, std::uint32_t to) {
    count_change(block);
    const std::uint32_t size = block->size;
    // Either the pairs between the two positions shift, or all the others do.
    const bool others = std::max(from, to) - std::min(from, to) > size / 2;
    if (others && to < from ? block->first == 0 : block->first + size == block->capacity) {
        if (block->capacity - size < size / 4 + 2) block = grown(block);
        const std::uint32_t centred = (block->capacity - size) / 2;
        slide(block, centred, std::exchange(block->first, centred), size);
    }
    const std::uint32_t first = block->first;
    const std::uint32_t end = first + size;
    from += first;
    to += first;
    if (!others) {
        slide(block, end, from, 1);
        from < to ? slide(block, from, from + 1, to - from) : slide(block, to + 1, to, from - to);
        slide(block, to, end, 1);
    } else if (to < from) {
        slide(block, first - 1, first, to - first);
        slide(block, to - 1, from, 1);
        slide(block, from, from + 1, end - from - 1);
        --block->first;
    } else {
        slide(block, to + 2, to + 1, end - to - 1);
        slide(block, to + 1, from, 1);
        slide(block, first + 1, first, from - first);
        ++block->first;
    }
}

void TargetLists::lay_out(Block* block) const {
    const auto found = backlog_->lists.find(block);
    if (found == backlog_->lists.end()) return;
    const WaitingList& list = found->second;
    const PairList pairs = pairs_in(block);
    std::vector<std::uint32_t> order;
    if (list.order) order = list.order->ids();
    add_positions(pairs, list.listed, order);
    const AlignedBytes scratch = allocate(
        order.size() * std::max({sizeof(Entity), sizeof(Link), payload_size_}), alignment_);

    index_of(block).reorder(block->first, order);
    gather(pairs.targets, sizeof(Entity), order, scratch.get());
    gather(pairs.links, sizeof(Link), order, scratch.get());
    gather(pairs.payloads, payload_size_, order, scratch.get());
    block->size -= std::exchange(block->holes, 0);
    if (list.changes < shifts_to_pay) backlog_->eager_shifts = shifts_after_vain_wait;
    backlog_->lists.erase(found);
}

void TargetArrays::lay_out_waiting() const { static_cast<const TargetLists*>(this)->lay_out_all(); }

void TargetLists::lay_out_all() const {
    if (!backlog_->waiting.load(std::memory_order_acquire)) return;
    const std::scoped_lock lock(backlog_->mutex);
    while (!backlog_->lists.empty()) lay_out(static_cast<Block*>(backlog_->lists.begin()->first));
    backlog_->waiting.store(false, std::memory_order_release);
}

bool TargetLists::has_while_waiting(std::uint32_t source, Entity target) const {
    std::unique_lock lock(backlog_->mutex, std::defer_lock);
    if (backlog_->waiting.load(std::memory_order_acquire)) lock.lock();
    return search(source, target).link != nullptr;
}

void TargetLists::follow_block(Block* old, Block* fresh) const {
    auto list = backlog_->lists.extract(old);
    if (list.empty() || fresh == nullptr) return;
    list.key() = fresh;
    backlog_->lists.insert(std::move(list));
}

void TargetLists::vacate(std::uint32_t source, std::uint32_t position) {
    count_change(block(source));
    make_hole(block(source), position);
}

void TargetLists::fill_around(std::span<const KeptPairs> kept) {
    std::uint32_t old_size = 0;
    for (const KeptPairs& run : kept) old_size += run.count;
    if (old_size == list(kept[0].source).size) return;
    Block* held = block(kept[0].source);
    count_change(held);
    old_size += held->holes;

    const std::uint32_t count = held->size - old_size;
    std::vector<Entity> targets(count);
    std::vector<Link> links(count);
    Bytes payloads(count * payload_size_ + 1);
    const PairList added{targets.data(), links.data(), payloads.data()};
    for (std::uint32_t i = old_size; i < held->size; ++i) index_of(held).remove(held->first + i);
    if (count != 0) copy_pairs(added, 0, pairs_in(held), old_size, count);

    // The longest run stays where it is, if the list then fits its block.
    held->size -= std::exchange(held->holes, 0);
    const std::uint32_t old_first = held->first;
    const KeptPairs longest = std::ranges::max(kept, {}, &KeptPairs::count);
    if (old_first + longest.from >= longest.to &&
        old_first + longest.from - longest.to + held->size <= held->capacity) {
        held->first = old_first + longest.from - longest.to;
    }
    const auto slide_run = [&](const KeptPairs& run, bool down) {
        const std::uint32_t from = old_first + run.from;
        const std::uint32_t to = held->first + run.to;
        if ((to < from) == down) slide(held, to, from, run.count);
    };
    for (const KeptPairs& run : kept) slide_run(run, true);
    for (std::size_t i = kept.size(); i-- != 0;) slide_run(kept[i], false);

    std::uint32_t position = 0;
    for (std::uint32_t i = 0; i < count; ++i, ++position) {
        for (; !kept.empty() && kept[0].to == position; kept = kept.subspan(1)) {
            position += kept[0].count;
        }
        copy_pairs(pairs_in(held), position, added, i, 1);
        enter(held, held->first + position);
    }
}

} // namespace stele::detail
