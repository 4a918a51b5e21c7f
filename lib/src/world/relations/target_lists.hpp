// Changing the source side of one relation.
//
// Short blocks come from a pool, so a pair costs no allocation. A long block has an index from
// target to place after its arrays, which is never iterated. A list can start anywhere in its
// block, so that a removal shifts whichever side is shorter.
//
// A long ordered list may wait in the `Backlog`. Until it is settled, its size counts holes, which
// have null targets, and its positions are not in order. It can be searched and changed meanwhile.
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

/// Neighbouring pairs of one source that a capture or restore leaves alone.
struct KeptPairs {
    std::uint32_t source = 0;
    /// The first one's position, now and after a restore.
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint32_t count = 0;
};

struct Backlog;
struct WaitingList;

class TargetLists : public TargetArrays, NonCopyable {
  public:
    /// Up to this many targets, a scan is quicker than an index.
    static constexpr std::uint32_t short_list = 16;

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
        while (position != pairs.size && !same(pairs.targets[position], target)) ++position;
        return position == pairs.size ? FoundPair{} : pair_at(pairs, position);
    }
    /// The same for a pair that exists.
    [[nodiscard]] STELE_DETAIL_INLINE FoundPair known(std::uint32_t source, Entity target) const {
        return exclusive_ ? pair_at(only_pair(only(source)), 0) : search(source, target);
    }
    /// The link of a pair that exists. An exclusive one is not read, so writing to it waits for no
    /// memory.
    [[nodiscard]] STELE_DETAIL_INLINE Link& link(std::uint32_t source, Entity target) const {
        return exclusive_ ? only(source).link : search_link(source, target);
    }
    [[nodiscard]] STELE_DETAIL_INLINE bool any(std::uint32_t source) const {
        if (!exclusive_) return records_.get<Block*>(source) != nullptr;
        const auto* record = records_.find<OnlyPair, false>(source);
        return record != nullptr && record->target;
    }

    /// For a reader, who need not have settled the lists.
    [[nodiscard]] STELE_DETAIL_INLINE bool has(std::uint32_t source, Entity target) const {
        return may_wait_ ? has_while_waiting(source, target) : find(source, target).link != nullptr;
    }
    /// For a writer, who needs the order of just this list.
    STELE_DETAIL_INLINE void settle_list(std::uint32_t source) {
        if (may_wait_ && list(source).size > short_list) lay_out(block(source));
    }

    // The two steps to a source's pairs.
    STELE_DETAIL_INLINE void prefetch_record(std::uint32_t source) const {
        records_.prefetch(source);
    }
    STELE_DETAIL_INLINE void prefetch_block(std::uint32_t source) const {
        if (exclusive_) return;
        const auto* held = reinterpret_cast<const std::byte*>(records_.get<Block*>(source));
        STELE_DETAIL_PREFETCH(held);
        STELE_DETAIL_PREFETCH(held == nullptr ? held : held + sizeof(Block) + 2 * sizeof(OnlyPair));
    }

    /// The functions below call it themselves.
    void count_change() { ++changes_; }

    /// Appends a pair whose link and payload the caller must write. It takes the place of an
    /// exclusive source's pair. If it needs a block, `coming` pairs will fit, or else a few.
    STELE_DETAIL_INLINE FoundPair push(std::uint32_t source, Entity target,
                                       std::uint32_t coming = 0) {
        count_change();
        if (exclusive_) {
            auto& record = records_.make<OnlyPair, false>(source);
            if (payload_size_ != 0 && !record.target) {
                payload_pointer(record) = spare_[0].take(pool_, aligned(payload_size_));
            }
            record.target = target;
            return pair_at(only_pair(record), 0);
        }
        auto*& held = records_.make<Block*>(source);
        if (held == nullptr) {
            held = coming != 0 ? make_block(coming) : make_first_block();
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
    /// Leaves `rank` pairs before the one at `from`, or all the others.
    void move(std::uint32_t source, std::uint32_t from, std::size_t rank);
    /// The source must have a pair.
    STELE_DETAIL_INLINE void clear(std::uint32_t source) {
        count_change();
        if (!exclusive_) return release(std::exchange(block(source), nullptr));
        OnlyPair& record = only(source);
        record = {};
        if (payload_size_ != 0) spare_[0].give(std::exchange(payload_pointer(record), nullptr));
    }

    // A restore rewrites part of a long, settled list in three steps. It vacates the positions that
    // are not kept, and pushes the new pairs. Then those fill the room around the kept ones.
    void vacate(std::uint32_t source, std::uint32_t position);
    void fill_around(std::span<const KeptPairs> kept);

    /// Every slot that has pairs, ascending. `visit` may take pairs, but add none.
    template <class Visit> void each_slot(const Visit& visit) const {
        records_.each([&](std::uint32_t source, std::byte* record) {
            if (list_in(record).size != 0) visit(source);
        });
    }
    /// The same for one range of slots, as `visit(source, list)`.
    template <class Visit> void each_list_in(std::size_t range, const Visit& visit) const {
        records_.each_in(range, [&](std::uint32_t source, std::byte* record) {
            if (const PairList pairs = list_in(record); pairs.size != 0) visit(source, pairs);
        });
    }

  private:
    friend class PairShortcuts;
    friend class TargetArrays;

    /// In one comparison, where `==` makes two.
    STELE_DETAIL_INLINE static bool same(Entity a, Entity b) {
        return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
    }
    STELE_DETAIL_INLINE void count_change(Block* changed) {
        count_change();
        ++changed->version;
    }
    // Of a source that has a pair.
    [[nodiscard]] STELE_DETAIL_INLINE Block*& block(std::uint32_t source) const {
        return records_.known<Block*>(source);
    }
    [[nodiscard]] STELE_DETAIL_INLINE OnlyPair& only(std::uint32_t source) const {
        return records_.known<OnlyPair, false>(source);
    }
    [[nodiscard]] STELE_DETAIL_INLINE PairList list_in(std::byte* record) const {
        if (exclusive_) {
            auto& pair = *reinterpret_cast<OnlyPair*>(record);
            return pair.target ? only_pair(pair) : PairList{};
        }
        Block* held = *reinterpret_cast<Block**>(record);
        return held == nullptr ? PairList{} : pairs_in(held);
    }
    [[nodiscard]] FoundPair pair_at(const PairList& pairs, std::uint32_t position) const {
        return {pairs.links + position, pairs.payloads + position * payload_size_, position};
    }
    [[nodiscard]] FoundPair search(std::uint32_t source, Entity target) const;
    [[nodiscard]] Link& search_link(std::uint32_t source, Entity target) const;

    /// Where the arrays of a block end.
    [[nodiscard]] std::size_t block_bytes(std::size_t capacity) const;
    Block* make_block(std::uint32_t least);
    /// Most lists get a few pairs, and small ones cost little.
    Block* make_first_block() { return make_block(payload_size_ <= 16 ? 4 : 2); }
    STELE_DETAIL_INLINE FreeList& spare_for(std::uint32_t capacity) {
        return spare_[static_cast<std::size_t>(std::countr_zero(capacity))];
    }
    Block* grown(Block* old);
    void release(Block* block);
    /// Moves `count` pairs within a block's memory, and tells the index.
    void shift(Block* block, std::uint32_t to, std::uint32_t from, std::uint32_t count) const;

    [[nodiscard]] PairIndex index_of(Block* block) const;
    /// The target's position, or the list's size.
    [[nodiscard]] STELE_DETAIL_PURE std::uint32_t find_in_long(Block* block, Entity target) const;
    void enter(Block* block, std::uint32_t place) const;

    // These are for long blocks.
    void copy_pairs(const PairList& to, std::uint32_t place, const PairList& from,
                    std::uint32_t first, std::uint32_t count) const;
    /// As `shift`, but quick for many pairs.
    void slide(Block* block, std::uint32_t to, std::uint32_t from, std::uint32_t count) const;
    void make_hole(Block* block, std::uint32_t position) const;
    void erase_in_long(Block* block, std::uint32_t position);
    void move_in_long(Block*& block, std::uint32_t from, std::uint32_t to);
    void move_at_once(Block*& block, std::uint32_t from, std::uint32_t to);
    /// Null if a change that shifts so many pairs is to be made at once.
    WaitingList* put_off(Block* block, std::uint32_t shifted);
    /// Tells the backlog that a list has a new block, or none.
    void follow_block(Block* old, Block* fresh) const;
    /// Makes the shifts that the list has put off, if any.
    void lay_out(Block* block) const;
    void lay_out_all() const;
    [[nodiscard]] bool has_while_waiting(std::uint32_t source, Entity target) const;

    Arena pool_;
    /// Short blocks, by the logarithm of their capacity. The first has an exclusive relation's
    /// payloads.
    std::array<FreeList, 5> spare_;
    std::size_t long_blocks_ = 0;
    /// Null unless `may_wait_`.
    std::unique_ptr<Backlog> backlog_;
};

} // namespace stele::detail
