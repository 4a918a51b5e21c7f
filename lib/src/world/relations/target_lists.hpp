// Changing the source side of one relation.
//
// Short blocks come from a pool, so a pair costs no allocation. A long block has an index from
// target to place after its arrays, which is never iterated. A list can start anywhere in its
// block, so that a removal shifts whichever side is shorter.
#pragma once

#include "base/support.hpp"
#include "world/relations/pair_index.hpp"

#include <stele/detail/pair_storage.hpp>

#include <utility>

namespace stele::detail {

/// Where a pair lies; `link` is null when there is none.
struct FoundPair {
    Link* link = nullptr;
    std::byte* payload = nullptr;
    std::uint32_t position = 0;
};

class TargetLists : public TargetArrays, NonCopyable {
  public:
    TargetLists(bool exclusive, std::size_t payload_size, std::size_t payload_alignment);
    ~TargetLists();

    /// Both count it as a change.
    void swap_lists(TargetLists& other);

    /// No saved entity's slot from here up has a pair.
    [[nodiscard]] std::size_t end() const { return records_.end(); }

    [[nodiscard]] STELE_DETAIL_INLINE FoundPair find(std::uint32_t source, Entity target) const {
        const PairList pairs = list(source);
        std::uint32_t position = 0;
        if (pairs.size > short_list) position = find_in_long(block(source), target);
        while (position != pairs.size && pairs.targets[position] != target) ++position;
        return position == pairs.size ? FoundPair{} : pair_at(pairs, position);
    }
    /// The same for a pair that exists. An exclusive one is not read, so writing to it waits for no
    /// memory.
    [[nodiscard]] STELE_DETAIL_INLINE FoundPair known(std::uint32_t source, Entity target) const {
        return exclusive_ ? pair_at(only_pair(records_.find(source)), 0) : search(source, target);
    }

    // The two steps to a source's pairs.
    STELE_DETAIL_INLINE void prefetch_record(std::uint32_t source) const {
        STELE_DETAIL_PREFETCH(records_.find(source));
    }
    STELE_DETAIL_INLINE void prefetch_block(std::uint32_t source) const {
        if (!exclusive_) STELE_DETAIL_PREFETCH(block(source));
    }

    /// The functions below call it themselves.
    void count_change() { ++changes_; }

    /// Appends a pair whose link and payload the caller must write. An exclusive source must have
    /// none. If it needs a block, `coming` pairs will fit.
    STELE_DETAIL_INLINE FoundPair push(std::uint32_t source, Entity target,
                                       std::uint32_t coming = 1) {
        std::byte* record = records_.make(source);
        count_change();
        if (exclusive_) {
            *reinterpret_cast<Entity*>(record) = target;
            return pair_at(only_pair(record), 0);
        }
        Block*& held = *reinterpret_cast<Block**>(record);
        if (held == nullptr) {
            held = make_block(coming);
        } else if (held->first + held->size == held->capacity) {
            held = grown(held);
        }
        ++held->version;
        const PairList pairs = pairs_in(held);
        pairs.targets[held->size++] = target;
        if (held->capacity > short_list) enter(held, held->first + pairs.size);
        return pair_at(pairs, pairs.size);
    }
    /// Unless `keep_order`, the last pair takes the position. True if that was the only one.
    bool erase(std::uint32_t source, std::uint32_t position, bool keep_order);
    void move(std::uint32_t source, std::uint32_t from, std::uint32_t to);
    STELE_DETAIL_INLINE void clear(std::uint32_t source) {
        std::byte* record = records_.find(source);
        if (record == nullptr) return;
        count_change();
        if (exclusive_) {
            *reinterpret_cast<Entity*>(record) = {};
        } else if (Block* held = std::exchange(*reinterpret_cast<Block**>(record), nullptr)) {
            release(held);
        }
    }

    /// As `erase` with `keep_order`, but it may leave a null target in place of a long shift. Until
    /// `sweep`, lists can then only be searched and have pairs taken.
    bool erase_lazily(std::uint32_t source, std::uint32_t position);
    void sweep();

    /// Every slot that may have pairs, ascending. `visit` may take pairs, but add none.
    template <class Visit> void each_slot(const Visit& visit) const { records_.each_index(visit); }

  private:
    /// Up to this many targets, a scan is quicker than an index.
    static constexpr std::uint32_t short_list = 16;

    void count_change(Block* changed) {
        count_change();
        ++changed->version;
    }
    [[nodiscard]] Block*& block(std::uint32_t source) const {
        return *reinterpret_cast<Block**>(records_.find(source));
    }
    [[nodiscard]] FoundPair pair_at(const PairList& pairs, std::uint32_t position) const {
        return {pairs.links + position, pairs.payloads + position * payload_size_, position};
    }
    [[nodiscard]] FoundPair search(std::uint32_t source, Entity target) const;

    /// Where the arrays of a block end.
    [[nodiscard]] std::size_t block_bytes(std::size_t capacity) const;
    Block* make_block(std::uint32_t least);
    Block* grown(Block* old);
    void release(Block* block);
    /// Moves `count` pairs within a block's memory, and tells the index.
    void shift(Block* block, std::uint32_t to, std::uint32_t from, std::uint32_t count) const;

    [[nodiscard]] PairIndex index_of(Block* block) const;
    /// The target's position, or the list's size.
    [[nodiscard]] std::uint32_t find_in_long(Block* block, Entity target) const;
    void enter(Block* block, std::uint32_t place) const;

    Arena pool_;
    /// By the logarithm of their capacity. Each starts with a pointer to the next.
    std::array<void*, 5> spare_{};
    std::size_t long_blocks_ = 0;
    std::vector<std::uint32_t> unswept_;
};

} // namespace stele::detail
