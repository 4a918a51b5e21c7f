// The decoder's sections under construction, to which deltas are applied. Nothing that has changed
// has a hash until `build` makes the immutable section.
//
// Only what has one owner is changed in place. The snapshot that it started from is an owner too.
#pragma once

#include "snapshot/pages/state.hpp"

namespace stele::detail {

struct PendingColumn;
using PendingColumnRef = std::shared_ptr<const PendingColumn>;

struct PendingLeaf {
    PageRef page;
    /// If not, the page is in no snapshot yet.
    bool hashed = true;
    std::vector<PendingColumnRef> large{};
};

struct PendingRange {
    /// None if the range has gone.
    std::vector<PendingLeaf> leaves;
    RangeRef built{};
};

struct PendingColumn {
    Column base;
    std::map<std::uint32_t, std::shared_ptr<PendingRange>> changed{};
    mutable std::optional<Column> built{};

    /// The leaves of a range that is about to be replaced, and a place for the new ones.
    std::pair<std::vector<PendingLeaf>, PendingRange*> take(std::uint32_t index);
    const Column& build() const;
};

struct PendingSection {
    ShapeRef shape;
    /// Null once its columns have been edited. It has passed `check_column`.
    SectionRef unchanged{};
    std::vector<PendingColumn> columns{};

    void start_editing();
    /// Those of one range, if it is there.
    void each_page(std::size_t column, std::uint32_t range,
                   FunctionRef<void(const PageRef&)> visit) const;
    /// The `nth` large value of a page; null when there is none.
    [[nodiscard]] PendingColumnRef find_large(std::size_t column, std::uint32_t range,
                                              std::size_t page, std::size_t nth) const;
    /// Null when every column is empty.
    [[nodiscard]] SectionRef build() const;
};

} // namespace stele::detail
