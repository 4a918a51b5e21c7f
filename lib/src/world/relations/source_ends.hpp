// Changing the ends of each target's list of sources.
#pragma once

#include <stele/detail/pair_storage.hpp>

#include <utility>

namespace stele::detail {

class LiveSourceEnds : public SourceEnds {
  public:
    /// Calls `change(SourceList&)`, which must change no other target's.
    template <class Change>
    STELE_DETAIL_INLINE void edit(std::uint32_t target, const Change& change) {
        auto& held = words_.make<std::uint32_t>(target);
        if (held >= pooled) {
            SourceList& list = lists_[held - pooled];
            change(list);
            if (!fits_word(list)) return;
            const std::uint32_t number = std::exchange(held, list.first) - pooled;
            list.first = std::exchange(first_spare_, number + 1);
            return;
        }
        SourceList list = expanded(held);
        change(list);
        if (fits_word(list)) {
            held = list.first;
            return;
        }
        const std::uint32_t number = take_list();
        lists_[number] = list;
        held = number + pooled;
    }
    /// Takes out a target's only source. Its word is not read, so nothing waits for that memory.
    STELE_DETAIL_INLINE void remove_only(std::uint32_t target, std::uint32_t source) {
        if (!fits_word(source)) [[unlikely]] {
            return clear(target);
        }
        words_.known<std::uint32_t>(target) = 0;
    }
    STELE_DETAIL_NOINLINE void clear(std::uint32_t target) {
        edit(target, [](SourceList& list) { list = {}; });
    }

    /// Null unless it is quick to reach. 0 stands for no source, and a slot that fits for that one.
    [[nodiscard]] STELE_DETAIL_INLINE std::uint32_t* word_in_array(std::uint32_t target) const {
        return words_.in_array<std::uint32_t>(target);
    }
    STELE_DETAIL_INLINE static bool fits_word(std::uint32_t source) { return source < pooled; }

    /// Each slot that may have sources.
    template <class Visit> void each_index(const Visit& visit) const {
        words_.each([&](std::uint32_t target, const std::byte*) { visit(target); });
    }

    /// Whether its ends are a second step away.
    [[nodiscard]] STELE_DETAIL_INLINE bool is_pooled(std::uint32_t target) const {
        return word(target) >= pooled;
    }
    // The two steps.
    STELE_DETAIL_INLINE void prefetch(std::uint32_t target) const { words_.prefetch(target); }
    STELE_DETAIL_INLINE void prefetch_pooled(std::uint32_t target) const {
        const std::uint32_t held = word(target);
        STELE_DETAIL_PREFETCH(held >= pooled ? &lists_[held - pooled] : nullptr);
    }

  private:
    STELE_DETAIL_INLINE static bool fits_word(const SourceList& list) {
        return list.size == (list.first != 0 ? 1U : 0U) && list.first == list.last &&
               fits_word(list.first);
    }
    STELE_DETAIL_INLINE std::uint32_t take_list() {
        if (first_spare_ != 0) {
            return std::exchange(first_spare_, lists_[first_spare_ - 1].first) - 1;
        }
        lists_.grow_by_one();
        return static_cast<std::uint32_t>(lists_.size() - 1);
    }

    /// One more than the number of a list that is not in use, or 0. Its `first` names the next.
    std::uint32_t first_spare_ = 0;
};

} // namespace stele::detail
