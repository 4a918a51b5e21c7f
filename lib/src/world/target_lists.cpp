#include "world/target_lists.hpp"

#include "types/support.hpp"

#include <unordered_map>
#include <utility>

namespace stele::detail {
namespace {

/// Up to this many targets, a scan is quicker than an index.
constexpr std::uint32_t short_list = 16;

constexpr std::size_t round_up(std::size_t size, std::size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

} // namespace

struct TargetLists::Block {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
    std::uint32_t capacity = 0;
    std::uint32_t holes = 0;
    std::unique_ptr<std::unordered_map<Entity, std::uint32_t>> index{};
};

TargetLists::TargetLists(bool exclusive, std::size_t payload_size, std::size_t payload_alignment)
    : exclusive_(exclusive), payload_size_(payload_size),
      alignment_(std::max(payload_alignment, exclusive ? alignof(Entity) : alignof(Block))),
      records_(exclusive ? round_up(payload_offset(0, 1) + payload_size, alignment_)
                         : sizeof(void*),
               alignment_) {}

TargetLists::~TargetLists() {
    if (!exclusive_) each_slot([&](std::uint32_t source) { clear(source); });
}

std::size_t TargetLists::payload_offset(std::size_t header, std::size_t capacity) const {
    return round_up(header + capacity * (sizeof(Entity) + sizeof(Link)), alignment_);
}

TargetLists::Block*& TargetLists::block(std::uint32_t source) const {
    return *reinterpret_cast<Block**>(records_.find(source));
}

PairList TargetLists::arrays(Block* block) const {
    auto* targets = reinterpret_cast<Entity*>(block + 1);
    return {targets, reinterpret_cast<Link*>(targets + block->capacity),
            reinterpret_cast<std::byte*>(block) + payload_offset(sizeof(Block), block->capacity),
            block->capacity};
}

PairList TargetLists::list(std::uint32_t source) const {
    std::byte* record = records_.find(source);
    if (record == nullptr) return {};
    if (exclusive_) {
        auto* target = reinterpret_cast<Entity*>(record);
        return {target, reinterpret_cast<Link*>(target + 1), record + payload_offset(0, 1),
                *target ? 1U : 0U};
    }
    Block* held = *reinterpret_cast<Block**>(record);
    if (held == nullptr) return {};
    const PairList all = arrays(held);
    return {all.targets + held->first, all.links + held->first,
            all.payloads + held->first * payload_size_, held->size};
}

std::uint32_t TargetLists::find(std::uint32_t source, const PairList& list, Entity target) const {
    if (list.size <= short_list) {
        return static_cast<std::uint32_t>(
            std::find(list.targets, list.targets + list.size, target) - list.targets);
    }
    const Block& held = *block(source);
    const auto found = held.index->find(target);
    return found == held.index->end() ? list.size : found->second - held.first;
}

TargetLists::Block* TargetLists::grown(Block* old) const {
    const std::uint32_t size = old == nullptr ? 0 : old->size;
    Block header{0, size, std::max(2U, size * 2)};
    const PairList from = old == nullptr ? PairList{} : arrays(old);
    const std::uint32_t first = old == nullptr ? 0 : old->first;
    if (header.capacity > short_list) {
        header.index = std::make_unique<std::unordered_map<Entity, std::uint32_t>>(header.capacity);
        for (std::uint32_t i = 0; i < size; ++i) header.index->emplace(from.targets[first + i], i);
    }
    AlignedBytes memory =
        allocate(payload_offset(sizeof(Block), header.capacity) + header.capacity * payload_size_,
                 alignment_);
    auto* fresh = ::new (memory.release()) Block(std::move(header));
    if (old == nullptr) return fresh;
    const PairList to = arrays(fresh);
    std::copy_n(from.targets + first, size, to.targets);
    std::copy_n(from.links + first, size, to.links);
    copy_bytes(to.payloads, from.payloads + first * payload_size_, size * payload_size_);
    release(old);
    return fresh;
}

void TargetLists::release(Block* block) const {
    block->~Block();
    AlignedDelete{alignment_}(reinterpret_cast<std::byte*>(block));
}

PairList TargetLists::push(std::uint32_t source, Entity target) {
    std::byte* record = records_.make(source);
    if (exclusive_) {
        *reinterpret_cast<Entity*>(record) = target;
        return list(source);
    }
    Block*& held = block(source);
    if (held == nullptr || held->first + held->size == held->capacity) held = grown(held);
    const std::uint32_t place = held->first + held->size;
    if (held->index != nullptr) held->index->emplace(target, place);
    arrays(held).targets[place] = target;
    ++held->size;
    return list(source);
}

void TargetLists::shift(Block* block, std::uint32_t to, std::uint32_t from,
                        std::uint32_t count) const {
    if (to == from) return;
    const PairList all = arrays(block);
    std::memmove(static_cast<void*>(all.targets + to), all.targets + from, count * sizeof(Entity));
    std::memmove(static_cast<void*>(all.links + to), all.links + from, count * sizeof(Link));
    std::memmove(all.payloads + to * payload_size_, all.payloads + from * payload_size_,
                 count * payload_size_);
    if (block->index == nullptr) return;
    for (std::uint32_t place = to; place < to + count; ++place) {
        (*block->index)[all.targets[place]] = place;
    }
}

void TargetLists::erase(std::uint32_t source, std::uint32_t position, bool keep_order) {
    if (exclusive_ || block(source)->size == 1) return clear(source);
    Block* held = block(source);
    const std::uint32_t place = held->first + position;
    if (held->index != nullptr) held->index->erase(arrays(held).targets[place]);
    const std::uint32_t after = --held->size - position;
    if (!keep_order) {
        shift(held, place, place + after, 1);
    } else if (after <= position) {
        shift(held, place, place + 1, after);
    } else {
        shift(held, held->first + 1, held->first, position);
        ++held->first;
    }
}

bool TargetLists::erase_lazily(std::uint32_t source, std::uint32_t position) {
    Block* held = block(source);
    if (held->holes == 0 && std::min(position, held->size - position) <= short_list) {
        erase(source, position, true);
        return false;
    }
    held->index->erase(std::exchange(arrays(held).targets[held->first + position], {}));
    return held->holes++ == 0;
}

std::uint32_t TargetLists::count(std::uint32_t source) const {
    const std::uint32_t size = list(source).size;
    return size <= short_list ? size : size - block(source)->holes;
}

void TargetLists::sweep(std::uint32_t source) {
    Block* held = block(source);
    if (held == nullptr) return;
    std::uint32_t next = held->first;
    for (std::uint32_t place = next; place < held->first + held->size; ++place) {
        if (arrays(held).targets[place]) shift(held, next++, place, 1);
    }
    held->size -= std::exchange(held->holes, 0);
}

void TargetLists::move(std::uint32_t source, std::uint32_t from, std::uint32_t to) {
    if (from == to) return;
    Block*& held = block(source);
    if (held->first + held->size == held->capacity) held = grown(held);
    const std::uint32_t spare = held->first + held->size;
    from += held->first;
    to += held->first;
    shift(held, spare, from, 1);
    from < to ? shift(held, from, from + 1, to - from) : shift(held, to + 1, to, from - to);
    shift(held, to, spare, 1);
}

void TargetLists::clear(std::uint32_t source) {
    std::byte* record = records_.find(source);
    if (record == nullptr) return;
    if (exclusive_) {
        *reinterpret_cast<Entity*>(record) = {};
    } else if (Block* held = std::exchange(block(source), nullptr)) {
        release(held);
    }
}

} // namespace stele::detail
