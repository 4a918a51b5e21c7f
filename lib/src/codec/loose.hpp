// A snapshot while deltas are being applied to it: its tree with no hashes above what has changed.
//
// Only what has one owner is changed in place. The snapshot that it started from is an owner too.
#pragma once

#include "snapshot/state.hpp"

namespace stele::detail {

struct LooseColumn;
using LooseColumnRef = std::shared_ptr<const LooseColumn>;

struct LooseLeaf {
    PageRef page;
    /// If not, the page is in no snapshot yet.
    bool hashed = true;
    std::vector<LooseColumnRef> large{};
};

struct LooseRange {
    /// None if the range has gone.
    std::vector<LooseLeaf> leaves;
    RangeRef frozen{};
};

struct LooseColumn {
    Column base;
    std::map<std::uint32_t, std::shared_ptr<LooseRange>> changed{};
    mutable std::optional<Column> frozen{};

    /// The leaves of a range that is about to be replaced, and a place for the new ones.
    std::pair<std::vector<LooseLeaf>, LooseRange*> take(std::uint32_t index);
    const Column& freeze() const;
};

struct LooseSection {
    ShapeRef shape;
    /// Null once it has changed.
    SectionRef unchanged{};
    std::vector<LooseColumn> columns{};

    void thaw();
    /// The `nth` large value of a page; null when there is none.
    [[nodiscard]] LooseColumnRef find_large(std::size_t column, std::uint32_t range,
                                            std::size_t page, std::size_t nth) const;
    /// Null when every column is empty.
    [[nodiscard]] SectionRef freeze() const;
};

} // namespace stele::detail
