#include "world/storage/slot_allocator.hpp"

#include <algorithm>

namespace stele::detail {

SlotAllocator::SlotAllocator(Locations& locations, std::uint32_t base, std::uint32_t max_index)
    : locations_(locations), base_(base),
      max_index_(std::min(max_index, Entity::first_local_index - 1)),
      pages_(make_shape(SectionKind::free_slots, {})) {
    locations_.grow_to(1);
}

void SlotAllocator::set_free(std::uint32_t index, bool free) {
    if (!free) return mark_used(index);
    const std::size_t word = index / 64;
    if (word >= free_.size()) {
        free_.resize(word + 1);
        summary_.resize(word / 64 + 1);
    }
    const std::uint64_t bit = std::uint64_t{1} << (index % 64);
    if ((free_[word] & bit) != 0) return;
    free_[word] |= bit;
    summary_[word / 64] |= std::uint64_t{1} << (word % 64);
    first_summary_ = free_count_++ == 0 ? word / 64 : std::min(first_summary_, word / 64);
}

void SlotAllocator::take(std::span<Entity> taken) {
    for (; !taken.empty() && free_count_ != 0; taken = taken.subspan(1)) taken[0] = reuse();
    std::uint32_t index = base_ + static_cast<std::uint32_t>(locations_.size());
    locations_.grow_to(locations_.size() + taken.size());
    for (Entity& entity : taken) entity = {index++, 0};
}

Entity SlotAllocator::reuse() {
    while (summary_[first_summary_] == 0) ++first_summary_;
    const std::size_t word =
        first_summary_ * 64 + static_cast<std::size_t>(std::countr_zero(summary_[first_summary_]));
    const auto index = static_cast<std::uint32_t>(
        word * 64 + static_cast<std::size_t>(std::countr_zero(free_[word])));
    mark_used(index);
    const std::uint32_t generation = locations_.generation(index);
    if (generation != 0) pages_.touch(index);
    return {base_ + index, generation};
}

std::vector<Entity> SlotAllocator::upcoming(std::size_t count) const {
    std::vector<Entity> found;
    found.reserve(count);
    const std::size_t reused = std::min(count, free_count_);
    for (std::size_t word = first_summary_ * 64; found.size() < reused; ++word) {
        for (std::uint64_t bits = free_[word]; bits != 0 && found.size() < reused;
             bits &= bits - 1) {
            const std::size_t index = word * 64 + static_cast<std::size_t>(std::countr_zero(bits));
            found.emplace_back(base_ + static_cast<std::uint32_t>(index),
                               locations_.generation(index));
        }
    }
    for (auto index = static_cast<std::uint32_t>(locations_.size()); found.size() < count;
         ++index) {
        found.emplace_back(base_ + index, 0);
    }
    return found;
}

void SlotAllocator::release(Entity entity) {
    const std::uint32_t index = entity.index() - base_;
    const std::uint32_t generation = entity.generation() + 1;
    locations_.set(index, generation);
    set_free(index, generation != Entity::retired);
    pages_.touch(index);
}

Result<void> SlotAllocator::check() const {
    std::size_t count = 0;
    for (std::size_t index = 1; index < locations_.size(); ++index) {
        const bool free =
            locations_[index].table == no_table && locations_.generation(index) != Entity::retired;
        const std::size_t word = index / 64;
        const bool listed = word < free_.size() && (free_[word] >> (index % 64) & 1) != 0;
        if (free != listed || (free && (word / 64 < first_summary_ ||
                                        (summary_[word / 64] >> (word % 64) & 1) == 0))) {
            return invalid("the list of free slots is wrong about slot ", base_ + index);
        }
        count += free ? 1 : 0;
    }
    if (count != free_count_) return invalid("the count of free slots is wrong");
    return {};
}

SectionRef SlotAllocator::capture(const Saver& saver) {
    std::vector<Entity> free;
    return pages_.capture(
        saver, false, locations_.size(), [&](std::size_t range, const RangeRef& previous) {
            free.clear();
            for (std::size_t i = 0; i < rows_in_range(locations_.size(), range); ++i) {
                const std::size_t index = range * page_rows + i;
                if (locations_[index].table == 0 && locations_.generation(index) != 0) {
                    free.emplace_back(static_cast<std::uint32_t>(index),
                                      locations_.generation(index));
                }
            }
            return verbatim_range(free.data(), free.size(), sizeof(Entity), Keying::by_slot,
                                  previous);
        });
}

void SlotAllocator::extend(std::uint32_t highest_index) {
    const auto end = static_cast<std::uint32_t>(locations_.size());
    if (highest_index < end) return;
    locations_.grow_to(std::size_t{highest_index} + 1);
    for (std::uint32_t index = end; index <= highest_index; ++index) {
        set_free(index, true);
        if (index % 64 != 0 || highest_index - index < 63) continue;
        // The rest of the word at once.
        free_[index / 64] = ~std::uint64_t{0};
        free_count_ += 63;
        index += 63;
    }
}

std::uint64_t SlotAllocator::clear_free(std::size_t word, std::uint64_t bits) {
    const std::uint64_t cleared = word < free_.size() ? free_[word] & bits : 0;
    if (cleared == 0) return 0;
    free_[word] ^= cleared;
    if (free_[word] == 0) summary_[word / 64] &= ~(std::uint64_t{1} << (word % 64));
    return cleared;
}

void SlotAllocator::mark_used(std::uint32_t index) {
    if (clear_free(index / 64, std::uint64_t{1} << (index % 64)) != 0) --free_count_;
}

void SlotAllocator::mark_used(std::span<const Entity> entities) {
    // Neighbouring rows mostly have neighbouring slots, so a word is written once for several.
    for (auto next = entities.begin(); next != entities.end();) {
        const std::size_t word = next->index() / 64;
        std::uint64_t bits = 0;
        for (; next != entities.end() && next->index() / 64 == word; ++next) {
            bits |= std::uint64_t{1} << (next->index() % 64);
        }
        free_count_ -= static_cast<std::size_t>(std::popcount(clear_free(word, bits)));
    }
}

void SlotAllocator::restore(const Column& wanted) {
    for (const std::uint32_t range : pages_.ranges_to_write(wanted, false)) {
        for (std::size_t i = 0; i < rows_in_range(locations_.size(), range); ++i) {
            const auto index = static_cast<std::uint32_t>(range * page_rows + i);
            if (index != 0 && locations_[index].table == 0) mark_free(index);
        }
        each_head<Entity>(wanted.range(range).get(), [&](Entity next) {
            locations_.set(next.index(), next.generation());
            set_free(next.index(), next.generation() != Entity::retired);
        });
    }
    pages_.accept(wanted, Expired::all);
}

} // namespace stele::detail
