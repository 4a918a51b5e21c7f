// The immutable tree under a snapshot.
//
// A column is a sparse array of ranges, each of up to 1,024 rows or slot indices. A range is a run
// of leaves, and a leaf is one page plus a column for each large value in that page. Above the
// ranges is a tree of fixed fan-out and the least height that holds them, so equal contents give
// equal shapes and equal hashes, however they came about. Nothing is changed once it is made.
#pragma once

#include "base/support.hpp"

#include <stele/detail/function_ref.hpp>
#include <stele/detail/page_marks.hpp>
#include <stele/type.hpp>

namespace stele::detail {

struct PageDelete {
    bool borrowed = false;
    void operator()(const std::byte* data) const {
        if (!borrowed) delete[] data;
    }
};

/// `rows` rows of `stride` bytes, then the heap.
struct Page {
    std::uint32_t rows = 0;
    std::uint32_t stride = 0;
    std::size_t size = 0;
    std::uint64_t hash = 0;
    std::unique_ptr<std::byte[], PageDelete> data;

    [[nodiscard]] std::size_t row_bytes() const { return std::size_t{rows} * stride; }
    [[nodiscard]] ByteView bytes() const { return {data.get(), size}; }
    [[nodiscard]] ByteView fixed() const { return bytes().first(row_bytes()); }
    [[nodiscard]] ByteView heap() const { return bytes().subspan(row_bytes()); }
};
using PageRef = std::shared_ptr<const Page>;

/// What a page is taken to cost beyond its bytes.
inline constexpr std::uint64_t page_overhead = 512;

/// A file can use one page any number of times, so sums of weights stop short of overflowing.
constexpr std::uint64_t add_weights(std::uint64_t a, std::uint64_t b) {
    constexpr std::uint64_t most = std::uint64_t{1} << 62;
    return a + b < most ? a + b : most;
}

/// Its bytes and its hash are left to the caller.
std::shared_ptr<Page> make_blank_page(std::size_t rows, std::size_t stride, std::size_t size);
/// `fill` must write all `size` bytes.
PageRef make_page(std::size_t rows, std::size_t stride, std::size_t size,
                  FunctionRef<void(std::byte*)> fill);

/// A page of these very bytes, which must stay as they are for as long as it lives.
PageRef borrow_page(ByteView rows, std::size_t stride);

struct Node;
struct Deferred;
/// A node of height 0.
using Range = Node;
using RangeRef = std::shared_ptr<const Node>;

class Column {
  public:
    /// A null range removes.
    struct Update {
        std::uint32_t index = 0;
        RangeRef range;
    };
    using VisitRange = FunctionRef<void(std::uint32_t index, const Range& range)>;
    using VisitChange =
        FunctionRef<void(std::uint32_t index, const Range* before, const Range* after)>;

    /// Range indices are below this: 2^32 rows.
    static constexpr std::uint32_t max_ranges = 1U << 22;

    Column() = default;
    explicit Column(RangeRef root) : root_(std::move(root)) {}

    [[nodiscard]] inline const RangeRef& root() const;
    /// Null unless its tree is made only when it is asked for.
    [[nodiscard]] inline const Deferred* deferred() const;
    [[nodiscard]] bool empty() const { return root_ == nullptr; }
    /// Zero when empty.
    [[nodiscard]] std::uint64_t hash() const;
    [[nodiscard]] std::size_t rows() const;
    /// Of its own pages, without those of large values.
    [[nodiscard]] std::size_t bytes() const;
    /// What it counts for against `Limits::max_bytes`, large values included.
    [[nodiscard]] std::uint64_t weight() const;
    /// One past the last range's index.
    [[nodiscard]] std::uint32_t range_end() const;
    /// Null when absent.
    [[nodiscard]] const RangeRef& range(std::size_t index) const;

    /// `updates` ascend by index. All that they do not touch is shared.
    [[nodiscard]] Column with(std::span<const Update> updates) const;

    void each_range(VisitRange visit) const;
    /// Also the pages of large values.
    void each_page(FunctionRef<void(const Page&)> visit) const;
    /// The ranges whose hashes differ, ascending, at a cost in proportion to their number.
    static void each_change(const Column& before, const Column& after, VisitChange visit);
    /// The first of those from `from` on, or else an index past the end of both.
    static std::size_t next_change(const Column& a, const Column& b, std::size_t from);

  private:
    [[nodiscard]] const Node& totals() const;

    RangeRef root_;
};

/// How deep large values can lie in one another.
inline constexpr std::size_t max_large_depth = Type::max_value_depth + Type::max_depth;

struct Leaf {
    PageRef page;
    /// In the order in which a walk of the page's rows meets them.
    std::vector<Column> large;
};

struct Node {
    std::uint64_t hash = 0;
    std::size_t rows = 0;
    std::size_t bytes = 0;
    std::uint64_t weight = 0;
    unsigned height = 0;
    /// Whether it is a `Deferred`.
    bool deferred = false;
    /// Of a branch. The last is never null.
    std::vector<RangeRef> children;
    /// Of a range.
    std::vector<Leaf> leaves;
};

/// Stands in a `Column` for a root that has yet to be made, and has only its `rows`. See
/// shifted_rows.hpp. Any thread can call its functions.
struct Deferred : Node {
    virtual ~Deferred() = default;
    [[nodiscard]] virtual const RangeRef& root() const = 0;
    /// The root's hash and sums, without its children or leaves.
    [[nodiscard]] virtual const Node& totals() const = 0;
};

const Deferred* Column::deferred() const {
    return root_ != nullptr && root_->deferred ? static_cast<const Deferred*>(root_.get())
                                               : nullptr;
}

const RangeRef& Column::root() const { return deferred() == nullptr ? root_ : deferred()->root(); }

/// Null when there are no leaves.
RangeRef make_range(std::vector<Leaf> leaves);

/// The columns of a range's large values, in order; none for null.
std::vector<const Column*> large_values(const Range* range);

constexpr std::size_t ranges_for(std::size_t rows) { return (rows + page_rows - 1) / page_rows; }

/// How many of a column's `rows` lie in a range.
constexpr std::size_t rows_in_range(std::size_t rows, std::size_t range) {
    const std::size_t first = range * page_rows;
    return first >= rows ? 0 : rows - first < page_rows ? rows - first : page_rows;
}

inline constexpr std::size_t max_page_bytes = 32768;

/// What a range's 1,024 places are.
enum class Keying : std::uint8_t {
    /// Row numbers.
    dense,
    /// The index of the entity that each row starts with; several rows may share it.
    by_slot,
};

struct RowsToCut {
    struct Stretch {
        std::size_t first;
        std::size_t end;
    };

    Keying keying;
    std::size_t count;
    FunctionRef<const std::byte*(std::size_t row)> row;
    /// Of the rows before this one, with their heap.
    FunctionRef<std::size_t(std::size_t row)> bytes_before;
    /// Ascending stretches of one source's pairs, each known to start no page after its first row.
    std::span<const Stretch> uncut{};
};

/// The row at which each page ends, which reaches the hash and so is part of the format. The places
/// are halved while they hold too many bytes. One source's pairs, if still too many, are cut where
/// a target's index says so: adding or removing a pair then moves no other boundary.
std::vector<std::size_t> cut(const RowsToCut& rows);

} // namespace stele::detail
