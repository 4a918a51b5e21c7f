// The source side of one relation: for each slot, its targets, links and payloads as three aligned
// arrays.
//
// An exclusive relation keeps its one pair in the slot's own record. Any other has a block per
// source. A long block also has an index from target to place, which is never iterated, and can
// start anywhere in its memory, so that a removal shifts whichever side is shorter.
#pragma once

#include "types/slot_array.hpp"

#include <stele/entity.hpp>

namespace stele::detail {

/// A pair's neighbours among its target's sources, by slot index; 0 at either end.
struct Link {
    std::uint32_t previous = 0;
    std::uint32_t next = 0;
};

struct PairList {
    Entity* targets = nullptr;
    Link* links = nullptr;
    std::byte* payloads = nullptr;
    std::uint32_t size = 0;
};

class TargetLists {
  public:
    TargetLists(bool exclusive, std::size_t payload_size, std::size_t payload_alignment);
    TargetLists(const TargetLists&) = delete;
    TargetLists& operator=(const TargetLists&) = delete;
    ~TargetLists();

    /// No saved entity's slot from here up has a pair.
    [[nodiscard]] std::size_t end() const { return records_.end(); }
    [[nodiscard]] PairList list(std::uint32_t source) const;
    /// The target's position, or the list's size. `list` must be that of `source`.
    [[nodiscard]] std::uint32_t find(std::uint32_t source, const PairList& list,
                                     Entity target) const;

    /// Appends a pair whose link and payload the caller must write. An exclusive source must have
    /// none.
    PairList push(std::uint32_t source, Entity target);
    /// Unless `keep_order`, the last pair takes the position.
    void erase(std::uint32_t source, std::uint32_t position, bool keep_order);
    void move(std::uint32_t source, std::uint32_t from, std::uint32_t to);
    void clear(std::uint32_t source);

    /// As `erase` with `keep_order`, but it may leave a null target in place of a long shift. True
    /// if the list now needs a `sweep`, before which it can only be searched and have pairs taken.
    bool erase_lazily(std::uint32_t source, std::uint32_t position);
    /// The size of a list, without its null targets.
    [[nodiscard]] std::uint32_t count(std::uint32_t source) const;
    void sweep(std::uint32_t source);

    /// Every slot that may have pairs, ascending. `visit` may take pairs, but add none.
    template <class Visit> void each_slot(const Visit& visit) const { records_.each_index(visit); }

  private:
    struct Block;
    [[nodiscard]] Block*& block(std::uint32_t source) const;
    [[nodiscard]] std::size_t payload_offset(std::size_t header, std::size_t capacity) const;
    /// All of a block's memory, used or not.
    [[nodiscard]] PairList arrays(Block* block) const;
    [[nodiscard]] Block* grown(Block* old) const;
    void release(Block* block) const;
    /// Moves `count` pairs within a block's memory, and tells the index.
    void shift(Block* block, std::uint32_t to, std::uint32_t from, std::uint32_t count) const;

    bool exclusive_;
    std::size_t payload_size_;
    std::size_t alignment_;
    SlotRecords<6> records_;
};

} // namespace stele::detail
