// Writing values in the page format of cell.hpp. Every route to a page goes through here, so that
// equal values always give equal pages.
//
// Functions that take a `previous` share its pages wherever the new bytes turn out equal.
#pragma once

#include "snapshot/pages/cell.hpp"
#include "snapshot/pages/column.hpp"

namespace stele::detail {

/// Values outside any page, each its row followed at once by its heap.
struct Packed {
    Bytes bytes;
    std::vector<Column> large;

    [[nodiscard]] Cell cell(const Type& type, std::size_t at = 0,
                            std::size_t first_large = 0) const {
        return {bytes.data() + at,
                {bytes.data() + at + row_size(type), large.data() + first_large}};
    }
};

class RowWriter;

/// Writes element `index`, whose row, all zero so far, is at offset `at`. Called in order.
using WriteRow = FunctionRef<void(RowWriter& out, std::size_t index, std::size_t at)>;

class RowWriter {
  public:
    /// Appends to `out`.
    explicit RowWriter(Packed& out, const Range* previous = nullptr);

    /// Adds zeros and returns their offset. Pointers from `at` are void after this.
    std::size_t append(std::size_t size);
    std::byte* at(std::size_t offset) { return out_.bytes.data() + offset; }

    /// A string, list, set, map or large array.
    void list(std::size_t at, std::size_t count, const Type& element, WriteRow write);
    /// An optional that holds a value.
    void held(std::size_t at, const Type& optional, WriteRow write);
    /// A list from elements that are already their rows.
    void verbatim_list(std::size_t at, const void* elements, std::size_t count, std::size_t stride);
    void large_list(std::size_t at, Column elements);
    /// A value that is already in the format.
    void copy(std::size_t at, const Type& type, Cell value);

    /// What the next large value probably was before.
    [[nodiscard]] const Column& previous_large() const;

  private:
    friend RangeRef write_range(std::size_t, const Type&, Keying, const RangeRef&, WriteRow);
    friend RangeRef range_with_blocks(Bytes, std::size_t, std::span<const ByteView>,
                                      const RangeRef&);

    struct End {
        std::size_t heap;
        std::size_t large;
    };
    /// Where the tails start, then where each row's ends.
    std::vector<End> write_rows(std::size_t count, std::size_t stride, WriteRow write);
    RangeRef cut_rows(std::span<const End> ends, std::size_t stride, Keying keying,
                      const RangeRef& previous) const;

    Packed& out_;
    std::vector<const Column*> previous_large_;
    std::size_t next_previous_ = 0;
};

RangeRef write_range(std::size_t count, const Type& type, Keying keying, const RangeRef& previous,
                     WriteRow write);
/// The same from `count` dense rows that are written already; there is at least one. Each has the
/// same number of `blocks` as its tail, and no large value.
RangeRef range_with_blocks(Bytes rows, std::size_t count, std::span<const ByteView> blocks,
                           const RangeRef& previous);
/// See `borrow_page`.
enum class Rows : std::uint8_t { copied, borrowed };
RangeRef verbatim_range(const void* rows, std::size_t count, std::size_t stride, Keying keying,
                        const RangeRef& previous, Rows how = Rows::copied);

inline constexpr auto every_range = [](std::size_t index) { return index; };

/// `previous` with its stale ranges made again, and those from `count` on dropped. `next_stale`
/// gives the first stale one at or after an index.
Column update_column(const Column& previous, std::size_t count,
                     FunctionRef<std::size_t(std::size_t index)> next_stale,
                     FunctionRef<RangeRef(std::size_t index, const RangeRef& previous)> make);

Column verbatim_column(const std::byte* rows, std::size_t count, std::size_t stride,
                       const Column& previous);
Column write_column(std::size_t rows, const Type& type, const Column& previous, WriteRow write);

/// The keys of a map or set, written once and put in the format's order.
class SortedKeys {
  public:
    SortedKeys(const Type& key, std::size_t count, WriteRow write);

    /// Returns the index of a key that was given twice, if any was.
    std::optional<std::size_t> sort();
    /// Keys that were given twice keep their order.
    void sort_stably();

    /// Which of the keys, as they were given, goes at `place`.
    [[nodiscard]] std::size_t index(std::size_t place) const { return order_[place]; }
    [[nodiscard]] Cell cell(std::size_t index) const { return cells_[index]; }

  private:
    const Type& key_;
    Packed packed_;
    std::vector<Cell> cells_;
    std::vector<std::size_t> order_;
};

} // namespace stele::detail
