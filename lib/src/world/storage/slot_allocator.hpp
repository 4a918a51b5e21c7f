// Which slot the next entity gets.
//
// The main aspect's locations are the slot table: a free slot is in table 0, and its generation is
// that of its next entity. Slots past the end are free with generation 0, so the table's length is
// not state. Local entities have a second table, which is never captured.
#pragma once

#include "world/storage/aspect_tables.hpp"
#include "world/storage/slot_pages.hpp"

namespace stele::detail {

class SlotAllocator {
  public:
    /// The last index of all stays unused, since links take it for `PairHead::detached`.
    static constexpr std::uint32_t max_local_distance = UINT32_MAX - 1 - Entity::first_local_index;

    /// Its entities have the indices from `base + 1` to `base + max_index`.
    SlotAllocator(Locations& locations, std::uint32_t base, std::uint32_t max_index);

    [[nodiscard]] std::uint32_t max_index() const { return max_index_; }
    /// How many more entities there are slots for.
    [[nodiscard]] std::size_t available() const {
        return free_count_ + (std::size_t{max_index_} + 1 - locations_.size());
    }
    /// The handle of the lowest free slot, which the caller must give a table. There must be one.
    STELE_DETAIL_INLINE Entity take() {
        if (free_count_ != 0) return reuse();
        const auto index = static_cast<std::uint32_t>(locations_.size());
        locations_.grow_by_one();
        return {base_ + index, 0};
    }
    /// The same for several.
    void take(std::span<Entity> taken);
    /// What that many calls of `take` would give.
    [[nodiscard]] std::vector<Entity> upcoming(std::size_t count) const;
    /// The slot's row has gone.
    void release(Entity entity);

    SectionRef capture(const Saver& saver);
    /// That the free ones, and only those, are known as such.
    [[nodiscard]] Result<void> check() const;

    // For restore, in this order. They leave the marks to `restore`.
    void extend(std::uint32_t highest_index);
    void mark_free(std::uint32_t index) {
        locations_.set(index, 0);
        set_free(index, true);
    }
    void mark_used(std::span<const Entity> entities);
    void restore(const Column& wanted);

  private:
    Entity reuse();
    void mark_used(std::uint32_t index);
    /// Clears these bits in a word of `free_`, and returns those that were set.
    std::uint64_t clear_free(std::size_t word, std::uint64_t bits);
    void set_free(std::uint32_t index, bool free);

    Locations& locations_;
    std::uint32_t base_;
    std::uint32_t max_index_;
    /// A bit for each free slot that is not retired, and a bit for each of those words that is not
    /// zero.
    std::vector<std::uint64_t> free_;
    std::vector<std::uint64_t> summary_;
    /// No word of the summary before this one has a bit.
    std::size_t first_summary_ = 0;
    std::size_t free_count_ = 0;
    SlotPages pages_;
};

} // namespace stele::detail
