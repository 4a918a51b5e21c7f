// Dense columns that lose rows at the front and gain them at the back, as unread events do.
//
// Pages are cut by position, so a column that loses its first row has no page as it was. A suffix
// is such a column that is not written out: it is the rest of another, whose pages it shares. It
// behaves as any column does, and has the same hash. Only what asks for its hash, its size in bytes
// or its pages has to read all of its rows, and the functions here ask for none of those.
//
// The columns must have passed the validator.
#pragma once

#include "snapshot/pages/cell.hpp"

#include <array>

namespace stele::detail {

/// Neighbouring rows of a column.
struct Stretch {
    Column column;
    std::size_t first = 0;
    std::size_t count = 0;
};

/// Where a column's rows lie, which is never in a suffix.
Stretch source_of(const Column& column);

/// Whether so many rows are better left behind `first` unused ones than written again.
constexpr bool worth_a_suffix(std::size_t first, std::size_t rows) {
    return rows > page_rows && first < rows;
}

/// The rows from `first` on, of which there must be some. `whole` is no suffix.
Column suffix_of(Column whole, std::size_t first, const Type& row);

/// Finds rows by position, quickly if each is near the last.
class RowFinder {
  public:
    RowFinder(const Column& column, const Type& row) : source_(source_of(column)), row_(row) {}

    Cell operator[](std::size_t position);
    [[nodiscard]] const Stretch& source() const { return source_; }

  private:
    Stretch source_;
    const Type& row_;
    std::size_t range_ = SIZE_MAX;
    std::vector<Cell> cells_;
};

/// Rows that two columns both have, from the start of at least one.
struct Overlap {
    /// Where they start in each.
    std::array<std::size_t, 2> first{};
    std::size_t count = 0;
};

/// Fewer rows than this are no reason to see one column as shifted against another.
inline constexpr std::size_t least_overlap = 32;

/// The longest, or a long one if the rows repeat so much that a search would be slow. It depends
/// only on the rows, but costs least for columns that share pages.
Overlap overlap_of(const Column& a, const Column& b, const Type& row);

/// The rows of a stretch's column that are not in the stretch.
Column rows_around(const Stretch& gap, const Type& row);
/// The reverse: `around` with the rows of `kept` before its row `at`.
Column splice(const Column& around, std::size_t at, const Stretch& kept, const Type& row);

} // namespace stele::detail
