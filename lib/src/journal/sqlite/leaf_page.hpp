// A leaf page of a table, as SQLite's file format has it. Any byte of it may be wrong.
#pragma once

#include "base/support.hpp"

namespace stele::detail {

struct LeafCell {
    std::uint64_t row_id = 0;
    /// Of the whole record.
    std::uint64_t size = 0;
    /// The start of the record, which is what the page itself holds.
    ByteView start{};
    /// The page with the next part, if there is more.
    std::uint32_t overflow = 0;
    /// It is a row only if the page's header is wrong, as that may well be.
    bool doubtful = false;
};

/// None if it is another kind of page. Rows that were deleted are left out.
std::vector<LeafCell> cells_of_leaf(ByteView page);

/// Whether it is a leaf with a cell that reaches just to its end, which tells the size of pages.
bool is_whole_leaf(ByteView page);

struct RecordColumn {
    /// NULL is 0.
    std::uint64_t number = 0;
    ByteView bytes{};
};

/// A letter for each column: `n` for a whole number or NULL, `b` for a blob or text. Empty unless
/// the columns add up to the size of the record.
std::string shape_of_record(const LeafCell& cell);
/// Of a whole record that has a shape.
std::vector<RecordColumn> columns_of_record(ByteView record);

} // namespace stele::detail
