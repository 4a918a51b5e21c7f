// Memory for queries and templates to work in. It is pooled, since they nest and run
// on several threads.
#pragma once

#include <stele/detail/slot_array.hpp>

#include <stele/detail/filter.hpp>
#include <stele/detail/parts.hpp>

#include <mutex>

namespace stele::detail {

class ScratchPool;

/// The lists are empty when it is acquired.
struct Scratch {
    ScratchPool* pool = nullptr;
    std::vector<Entity> entities{};
    std::vector<Entity> more_entities{};
    std::vector<std::size_t> numbers{};
    std::vector<Part> parts{};
    std::vector<Ranked> ranked{};
    std::vector<Ranked> more_ranked{};
    /// All zero when it is acquired and when it is released.
    SlotArray<std::uint32_t> by_slot{};
};

class ScratchPool {
  public:
    ScratchRef acquire() {
        const std::scoped_lock lock(mutex_);
        if (spare_.empty()) {
            spare_.reserve(++made_);
            spare_.push_back(std::make_unique<Scratch>(Scratch{this}));
        }
        ScratchRef scratch(spare_.back().release());
        spare_.pop_back();
        return scratch;
    }

    void release(Scratch* scratch) {
        scratch->entities.clear();
        scratch->more_entities.clear();
        scratch->numbers.clear();
        scratch->parts.clear();
        scratch->ranked.clear();
        scratch->more_ranked.clear();
        const std::scoped_lock lock(mutex_);
        spare_.emplace_back(scratch);
    }

  private:
    std::mutex mutex_;
    std::vector<std::unique_ptr<Scratch>> spare_;
    std::size_t made_ = 0;
};

} // namespace stele::detail
