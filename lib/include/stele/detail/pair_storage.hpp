// The part of a relation's storage that the inline paths read.
//
// The source side has, for each slot, its targets, links and payloads as three aligned arrays. An
// exclusive relation keeps its one target and link in the slot's own record; any other has a block
// per source. A record may move when another source gets a pair, but a payload does not.
#pragma once

#include <stele/detail/sparse_records.hpp>
#include <stele/detail/storage.hpp>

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
    /// One more after each change to the list, and at least two more if it was emptied and begun
    /// again. Always 0 in an exclusive relation.
    std::uint32_t version = 0;
};

/// The ends of a target's list of sources, by slot index.
struct SourceList {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t size = 0;
};

/// The `SourceList` of each target. Most slots have one source or none, so a slot has only a word:
/// 0, its one source, or the number of a `SourceList` plus `pooled`.
class SourceEnds {
  public:
    [[nodiscard]] STELE_DETAIL_INLINE SourceList get(std::uint32_t target) const {
        return expanded(word(target));
    }
    [[nodiscard]] STELE_DETAIL_INLINE bool any(std::uint32_t target) const {
        return word(target) != 0;
    }

  protected:
    static constexpr std::uint32_t pooled = 0x8000'0000;

    [[nodiscard]] STELE_DETAIL_INLINE std::uint32_t word(std::uint32_t target) const {
        return words_.get<std::uint32_t>(target);
    }
    [[nodiscard]] STELE_DETAIL_INLINE SourceList expanded(std::uint32_t held) const {
        if (held == 0) return {};
        return held >= pooled ? lists_[held - pooled] : SourceList{held, held, 1};
    }

    SparseRecords words_{sizeof(std::uint32_t)};
    BigArray<SourceList> lists_;
};

class TargetArrays {
  public:
    [[nodiscard]] bool exclusive() const { return exclusive_; }
    /// Grows with each change to any list of the relation, on either side.
    [[nodiscard]] std::uint64_t changes() const { return changes_; }

    /// Long ordered lists put off their shifts, so a reader calls this before `list`. Any number of
    /// threads may do so at once.
    STELE_DETAIL_INLINE void settle() const {
        if (may_wait_) [[unlikely]] {
            lay_out_waiting();
        }
    }
    [[nodiscard]] STELE_DETAIL_INLINE PairList list(std::uint32_t source) const {
        if (exclusive_) {
            auto* only = records_.find<OnlyPair, false>(source);
            return only == nullptr || !only->target ? PairList{} : only_pair(*only);
        }
        auto* held = records_.get<Block*>(source);
        return held == nullptr ? PairList{} : pairs_in(held);
    }

  protected:
    /// The record of an exclusive relation. A pointer to its payload follows, unless it is a tag.
    struct OnlyPair {
        Entity target;
        Link link;
    };
    /// The arrays follow it.
    struct Block {
        std::uint32_t first = 0;
        std::uint32_t size = 0;
        std::uint32_t capacity = 0;
        std::uint32_t holes = 0;
        std::uint32_t version = 0;
    };

    TargetArrays(bool exclusive, std::size_t payload_size, std::size_t payload_alignment);

    [[nodiscard]] std::size_t aligned(std::size_t size) const {
        return (size + alignment_ - 1) & ~(alignment_ - 1);
    }
    [[nodiscard]] std::size_t payload_offset(std::size_t header, std::size_t capacity) const {
        return aligned(header + capacity * (sizeof(Entity) + sizeof(Link)));
    }
    STELE_DETAIL_INLINE static std::byte*& payload_pointer(OnlyPair& only) {
        return *reinterpret_cast<std::byte**>(&only + 1);
    }
    [[nodiscard]] STELE_DETAIL_INLINE PairList only_pair(OnlyPair& only) const {
        return {&only.target, &only.link,
                payload_size_ == 0 ? reinterpret_cast<std::byte*>(&only) : payload_pointer(only),
                1};
    }
    /// All of a block's memory, used or not.
    [[nodiscard]] STELE_DETAIL_INLINE PairList arrays(Block* block) const {
        auto* targets = reinterpret_cast<Entity*>(block + 1);
        return {targets, reinterpret_cast<Link*>(targets + block->capacity),
                reinterpret_cast<std::byte*>(block) +
                    payload_offset(sizeof(Block), block->capacity),
                block->capacity};
    }
    [[nodiscard]] STELE_DETAIL_INLINE PairList pairs_in(Block* block) const {
        const PairList all = arrays(block);
        return {all.targets + block->first, all.links + block->first,
                all.payloads + block->first * payload_size_, block->size, block->version};
    }

    void lay_out_waiting() const;

    bool exclusive_;
    /// Whether a list has ever put off a shift.
    bool may_wait_ = false;
    std::size_t payload_size_;
    std::size_t alignment_;
    std::uint64_t changes_ = 0;
    SparseRecords records_;
};

/// Both sides of one relation, valid as long as its world.
struct PairView {
    const AspectData* main = nullptr;
    const TargetArrays* by_source = nullptr;
    const SourceEnds* by_target = nullptr;
    /// See `TypeData::pending`.
    const std::uint32_t* pending = nullptr;

    // Empty for the dead.
    [[nodiscard]] STELE_DETAIL_INLINE PairList pairs(Entity source) const {
        return main->find(source).table != 0 ? by_source->list(source.index()) : PairList{};
    }
    [[nodiscard]] STELE_DETAIL_INLINE SourceList sources(Entity target) const {
        const SourceList list = by_target->get(target.index());
        return list.size != 0 && main->find(target).table != 0 ? list : SourceList{};
    }
};

/// A payload is about to be handed out for writing. A `UsageError` if it cannot be just now.
void begin_edit(WorldData& world, TypeData& relation, Entity source, Entity target);

} // namespace stele::detail
