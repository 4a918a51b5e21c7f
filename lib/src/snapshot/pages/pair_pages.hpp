// Working on a range of pairs page by page.
//
// Other ranges are small enough to be read whole for one change, but a source may have any number
// of targets. A page of pairs holds either whole lists or a piece of one.
#pragma once

#include "snapshot/pages/state.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace stele::detail {

inline const std::byte* row_in(const Leaf& leaf, std::size_t row) {
    return leaf.page->data.get() + row * leaf.page->stride;
}
inline PairHead pair_in(const Leaf& leaf, std::size_t row) {
    return load_as<PairHead>(row_in(leaf, row));
}
inline PairHead first_pair(const Leaf& leaf) { return pair_in(leaf, 0); }
inline PairHead last_pair(const Leaf& leaf) { return pair_in(leaf, leaf.page->rows - 1); }

/// Whether there is such a leaf, and it starts with the source that the one before it ends with.
inline bool continues_list(std::span<const Leaf> leaves, std::size_t leaf) {
    return leaf != 0 && leaf < leaves.size() &&
           last_pair(leaves[leaf - 1]).source == first_pair(leaves[leaf]).source;
}

/// None for null.
inline std::span<const Leaf> leaves_of(const Range* range) {
    return range == nullptr ? std::span<const Leaf>() : range->leaves;
}

/// The rows of one leaf.
std::vector<Cell> cells_of(const Leaf& leaf, const Type& row_type);

/// The rows of several leaves, numbered through. The leaves must outlive it, and it serves one
/// thread.
class PairRows {
  public:
    using Stretch = RowsToCut::Stretch;

    explicit PairRows(std::span<const Leaf> leaves);

    [[nodiscard]] std::span<const Leaf> leaves() const { return leaves_; }
    [[nodiscard]] std::size_t size() const { return starts_.back(); }
    /// The first row of a leaf, or the size.
    [[nodiscard]] std::size_t start_of(std::size_t leaf) const { return starts_[leaf]; }
    [[nodiscard]] std::size_t leaf_of(std::size_t row) const;
    [[nodiscard]] const std::byte* row(std::size_t row) const {
        const std::size_t leaf = leaf_of(row);
        return row_in(leaves_[leaf], row - starts_[leaf]);
    }
    [[nodiscard]] PairHead head(std::size_t at) const { return load_as<PairHead>(row(at)); }

    /// Where a source's rows are, or would be.
    [[nodiscard]] Stretch of(Entity source) const;
    [[nodiscard]] std::vector<Entity> targets(Stretch rows) const;

    /// Calls `visit(leaf, first, end)` for the rows that each leaf has of these.
    template <class Visit> void each_part(Stretch rows, const Visit& visit) const {
        while (rows.first < rows.end) {
            const std::size_t leaf = leaf_of(rows.first);
            const std::size_t end = std::min(rows.end, starts_[leaf + 1]);
            visit(leaf, std::exchange(rows.first, end) - starts_[leaf], end - starts_[leaf]);
        }
    }

  private:
    std::span<const Leaf> leaves_;
    std::vector<std::size_t> starts_{0};
    /// The leaf of the last row that was asked for.
    mutable std::size_t recent_ = 0;
};

/// A source's targets as a list. One that has several pages stays packed in them.
Value targets_value(const RangeRef& range, Entity source);

inline constexpr std::size_t no_leaf = SIZE_MAX;

/// For each leaf of `after`, the position of an equal one in `before`, or `no_leaf`. The positions
/// ascend. It reads only hashes and sizes.
std::vector<std::size_t> match_leaves(std::span<const Leaf> before, std::span<const Leaf> after);

/// The leaves of each range that `match_leaves` leaves over. Either may be null.
std::array<std::vector<const Leaf*>, 2> unshared_leaves(const Range* before, const Range* after);

/// Whether the pages end where `cut` says. Their rows are sound and in order, and `known` is null
/// or cut rightly. Of the pages that it has too, only a few rows are read.
bool is_cut_rightly(const Range& range, const Type& row_type, const Range* known);

/// The range of the pairs in `leaves`, however those are cut. It shares all that it can with
/// `previous`, and reads as little of that as `is_cut_rightly` does.
RangeRef recut(std::span<const Leaf> leaves, const Type& row_type, const RangeRef& previous);

} // namespace stele::detail
