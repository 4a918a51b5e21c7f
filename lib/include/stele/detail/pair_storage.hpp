// The part of a relation's storage that the inline paths read.
//
// The source side has, for each slot, its targets, links and payloads as three aligned arrays. An
// exclusive relation keeps its one pair in the slot's own record; any other has a block per source.
#pragma once

#include <stele/detail/slot_array.hpp>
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

class TargetArrays {
  public:
    [[nodiscard]] bool exclusive() const { return exclusive_; }
    /// Grows with each change to any list of the relation, on either side.
    [[nodiscard]] std::uint64_t changes() const { return changes_; }

    [[nodiscard]] STELE_DETAIL_INLINE PairList list(std::uint32_t source) const {
        std::byte* record = records_.find(source);
        if (record == nullptr) return {};
        if (exclusive_) return only_pair(record);
        Block* held = *reinterpret_cast<Block**>(record);
        return held == nullptr ? PairList{} : pairs_in(held);
    }

  protected:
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
    [[nodiscard]] STELE_DETAIL_INLINE PairList only_pair(std::byte* record) const {
        auto* target = reinterpret_cast<Entity*>(record);
        return {target, reinterpret_cast<Link*>(target + 1), record + payload_offset(0, 1),
                *target ? 1U : 0U};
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

    bool exclusive_;
    std::size_t payload_size_;
    std::size_t alignment_;
    std::uint64_t changes_ = 0;
    SlotRecords<6> records_;
};

/// Both sides of one relation, valid as long as its world.
struct PairView {
    const AspectData* main = nullptr;
    const TargetArrays* by_source = nullptr;
    const SlotArray<SourceList, 6>* by_target = nullptr;
    /// See `TypeData::pending`.
    const std::uint32_t* pending = nullptr;

    // Empty for the dead.
    [[nodiscard]] STELE_DETAIL_INLINE PairList pairs(Entity source) const {
        return main->find(source).table != 0 ? by_source->list(source.index()) : PairList{};
    }
    [[nodiscard]] STELE_DETAIL_INLINE SourceList sources(Entity target) const {
        return main->find(target).table != 0 ? by_target->get(target.index()) : SourceList{};
    }
};

PairView view_of(const TypeData& relation);
/// Among the source's pairs, of which it must be one.
std::uint32_t position_of(const TypeData& relation, Entity source, Entity target);
/// A payload is about to be handed out for writing. A `UsageError` if it cannot be just now.
void begin_edit(WorldData& world, TypeData& relation, Entity source, Entity target);

} // namespace stele::detail
