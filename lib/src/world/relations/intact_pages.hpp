// The pages of a relation's last capture that its live pairs still equal.
//
// Pairs without marks are as they were, and in their old order. So a page is intact if its first
// and last pairs are as far apart as before, and none from the one to the other has a mark.
#pragma once

#include "world/relations/pair_marks.hpp"
#include "world/relations/target_lists.hpp"

namespace stele::detail {

/// Of one range of sources.
class IntactPages {
  public:
    struct Page {
        /// Among the leaves of the captured range.
        std::size_t leaf;
        /// How many of the range's live pairs come before it.
        std::size_t row;
    };

    /// It finds none unless the range's pairs have marks of their own.
    IntactPages(const TargetLists& lists, const PairMarks& marks, std::size_t range);

    [[nodiscard]] std::span<const Page> pages() const { return pages_; }
    /// The pairs in those pages, by source and position.
    [[nodiscard]] std::vector<KeptPairs> pairs() const;
    /// Appends to `kept` the pairs of the intact pages that `wanted` has too, and returns its other
    /// pages. A short list is kept whole or not at all.
    [[nodiscard]] RangeRef keep_for(const RangeRef& wanted, std::vector<KeptPairs>& kept) const;

  private:
    /// `to` is for the first of its sources; the others start their lists.
    void add_pairs(const Page& page, std::uint32_t to, std::vector<KeptPairs>& kept) const;
    [[nodiscard]] std::size_t start_of(std::uint32_t source) const {
        return starts_[source % page_rows];
    }
    [[nodiscard]] std::size_t end_of(std::uint32_t source) const {
        return starts_[source % page_rows + 1];
    }

    std::span<const Leaf> leaves_;
    /// For each slot of the range, how many live pairs come before its own; then their number.
    std::vector<std::size_t> starts_;
    std::vector<Page> pages_;
};

} // namespace stele::detail
