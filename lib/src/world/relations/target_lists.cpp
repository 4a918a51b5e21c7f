#include "world/relations/target_lists.hpp"

#include "world/relations/backlog.hpp"

#include <algorithm>

namespace stele::detail {

TargetArrays::TargetArrays(bool exclusive, std::size_t payload_size, std::size_t payload_alignment)
    : exclusive_(exclusive), payload_size_(payload_size),
      alignment_(std::max(payload_alignment, alignof(void*))),
      records_(!exclusive ? sizeof(void*) : sizeof(OnlyPair) + (payload_size == 0 ? 0 : 8)) {}

TargetLists::TargetLists(bool exclusive, std::size_t payload_size, std::size_t payload_alignment)
    : TargetArrays(exclusive, payload_size, payload_alignment), pool_(alignment_) {}

TargetLists::~TargetLists() {
    if (long_blocks_ != 0) each_slot([&](std::uint32_t source) { clear(source); });
}

void TargetLists::swap_lists(TargetLists& other) {
    std::swap<TargetArrays>(*this, other);
    std::swap(pool_, other.pool_);
    std::swap(spare_, other.spare_);
    std::swap(long_blocks_, other.long_blocks_);
    std::swap(backlog_, other.backlog_);
    changes_ = other.changes_ = std::max(changes_, other.changes_) + 1;
}

FoundPair TargetLists::search(std::uint32_t source, Entity target) const {
    return find(source, target);
}

STELE_DETAIL_NOINLINE Link& TargetLists::search_link(std::uint32_t source, Entity target) const {
    Block* held = block(source);
    const PairList pairs = pairs_in(held);
    if (pairs.size > short_list) return pairs.links[find_in_long(held, target)];
    std::size_t position = 0;
    while (!same(pairs.targets[position], target)) ++position;
    return pairs.links[position];
}

std::size_t TargetLists::block_bytes(std::size_t capacity) const {
    return aligned(payload_offset(sizeof(Block), capacity) + capacity * payload_size_);
}

PairIndex TargetLists::index_of(Block* block) const {
    std::byte* cells = reinterpret_cast<std::byte*>(block) + block_bytes(block->capacity);
    return {{reinterpret_cast<std::uint32_t*>(cells), std::size_t{block->capacity} * 2},
            arrays(block).targets};
}

STELE_DETAIL_NOINLINE std::uint32_t TargetLists::find_in_long(Block* block, Entity target) const {
    const std::uint32_t found = index_of(block).find(target);
    return found == 0 ? block->size : found - 1 - block->first;
}

STELE_DETAIL_NOINLINE void TargetLists::enter(Block* block, std::uint32_t place) const {
    index_of(block).add(place);
}

TargetLists::Block* TargetLists::make_block(std::uint32_t least) {
    const std::uint32_t capacity = std::bit_ceil(std::max(least, 2U));
    void* memory = nullptr;
    if (capacity > short_list) {
        const std::size_t index_bytes = sizeof(std::uint32_t) * 2 * capacity;
        memory = allocate(block_bytes(capacity) + index_bytes, alignment_).release();
        std::memset(static_cast<std::byte*>(memory) + block_bytes(capacity), 0, index_bytes);
        ++long_blocks_;
    } else {
        memory = spare_for(capacity).take(pool_, block_bytes(capacity));
    }
    return ::new (memory)
        Block{.capacity = capacity, .version = static_cast<std::uint32_t>(changes_ - 1)};
}

void TargetLists::release(Block* block) {
    if (block->capacity > short_list) {
        --long_blocks_;
        if (may_wait_) follow_block(block, nullptr);
        return AlignedDelete{alignment_}(reinterpret_cast<std::byte*>(block));
    }
    spare_for(block->capacity).give(block);
}

STELE_DETAIL_NOINLINE TargetLists::Block* TargetLists::grown(Block* old) {
    const PairList from = pairs_in(old);
    Block* fresh = make_block(from.size + from.size / 2 + 1);
    const PairList to = arrays(fresh);
    std::copy_n(from.targets, from.size, to.targets);
    std::copy_n(from.links, from.size, to.links);
    copy_small(to.payloads, from.payloads, from.size * payload_size_);
    fresh->size = from.size;
    fresh->version = from.version;
    if (fresh->capacity > short_list) {
        fresh->holes = old->holes;
        for (std::uint32_t i = 0; i < from.size; ++i) {
            if (to.targets[i]) enter(fresh, i);
        }
        if (may_wait_) follow_block(old, fresh);
    }
    release(old);
    return fresh;
}

void TargetLists::shift(Block* block, std::uint32_t to, std::uint32_t from,
                        std::uint32_t count) const {
    if (to == from) return;
    const PairList all = arrays(block);
    // In the order in which each finds its new place empty.
    for (std::uint32_t done = 0; done < count; ++done) {
        const std::uint32_t i = to < from ? done : count - 1 - done;
        if (block->capacity > short_list) index_of(block).move(from + i, to + i);
        all.targets[to + i] = all.targets[from + i];
        all.links[to + i] = all.links[from + i];
        copy_small(all.payloads + (to + i) * payload_size_,
                   all.payloads + (from + i) * payload_size_, payload_size_);
    }
}

bool TargetLists::erase(std::uint32_t source, std::uint32_t position, bool keep_order) {
    Block* held = exclusive_ ? nullptr : block(source);
    if (held == nullptr || held->size == 1) {
        clear(source);
        return true;
    }
    if (keep_order && held->capacity > short_list) {
        erase_in_long(held, position);
        return false;
    }
    count_change(held);
    const std::uint32_t place = held->first + position;
    if (held->capacity > short_list) index_of(held).remove(place);
    const std::uint32_t after = --held->size - position;
    if (!keep_order) {
        shift(held, place, place + after, 1);
    } else if (after <= position) {
        shift(held, place, place + 1, after);
    } else {
        shift(held, held->first + 1, held->first, position);
        ++held->first;
    }
    return false;
}

void TargetLists::move(std::uint32_t source, std::uint32_t from, std::size_t rank) {
    if (exclusive_) return;
    Block*& held = block(source);
    auto to = static_cast<std::uint32_t>(std::min<std::size_t>(rank, held->size - held->holes - 1));
    if (held->capacity > short_list) return move_in_long(held, from, to);
    if (from == to) return;
    count_change(held);
    if (held->first + held->size == held->capacity) held = grown(held);
    const std::uint32_t spare = held->first + held->size;
    from += held->first;
    to += held->first;
    shift(held, spare, from, 1);
    from < to ? shift(held, from, from + 1, to - from) : shift(held, to + 1, to, from - to);
    shift(held, to, spare, 1);
}

} // namespace stele::detail
