// One column of a table, or a resource.
//
// A page whose mark is clean holds exactly what the same range of `base_` does. So whatever changes
// a row, or the number of rows, must mark the page; but see `LiveTable::spread_marks`. So must a
// restore, if the type `normalises` what it loads. The owner keeps the count of rows.
#pragma once

#include "snapshot/pages/state.hpp"
#include "world/storage/live_type.hpp"

namespace stele::detail {

/// The ranges, ascending, in which a column with these marks and this base may differ from
/// `wanted`.
std::vector<std::uint32_t> ranges_to_write(std::span<const Mark> marks, const Column& base,
                                           const Column& wanted, bool all);

/// `previous` if it has these columns; otherwise a new section, which replaces it if `saver`
/// commits.
SectionRef reuse_section(SectionRef& previous, const ShapeRef& shape,
                         const std::vector<Column>& columns, const Saver& saver);

class LiveColumn : public ColumnData {
  public:
    explicit LiveColumn(const ObjectType& type) : type_(&type), stride_(type.size()) {}

    [[nodiscard]] const ObjectType& type() const { return *type_; }
    [[nodiscard]] const Column& base() const { return base_; }
    [[nodiscard]] std::byte* at(std::size_t row) const { return objects + row * stride_; }
    [[nodiscard]] std::size_t stride() const { return stride_; }
    void touch(std::size_t row) { marks[row / page_rows] = with_write(marks[row / page_rows]); }
    /// Of at least one row.
    void touch(std::size_t first, std::size_t count) {
        for (std::size_t page = first / page_rows; page <= (first + count - 1) / page_rows;
             ++page) {
            marks[page] = with_write(marks[page]);
        }
    }
    /// Marks the pages that are marked in a column of the same capacity.
    void touch_as(const LiveColumn& other) {
        each_marked(other.marks_, [&](std::size_t page) { marks[page] = with_write(marks[page]); });
    }
    [[nodiscard]] bool touched() const { return any_marked(marks_); }
    void reallocate(std::size_t rows, std::size_t capacity);
    /// Its type has moved to this object.
    void follow(const ObjectType& moved) { type_ = &moved; }
    /// Of two resources: each object moves to the other's address, if it fits there.
    void trade_places(LiveColumn& other);
    /// The next restore makes every object again. There is at least one row.
    void forget(std::size_t rows) {
        base_ = {};
        touch(0, rows);
    }

    /// Pages marked in `ids` count as marked, for a reader that may not call `spread_marks`.
    Column capture(std::size_t rows, const Saver& saver, const LiveColumn* ids = nullptr);

    /// Whether a restore loads into the objects that the rows have. Only a type with a `Paged` list
    /// does, since the list knows which of its own pages differ.
    [[nodiscard]] bool reuses_objects() const {
        const Plan& plan = type_->plan();
        return plan.paged && !plan.transient && !plan.fallible && !base_.empty();
    }

    /// All that a restore will do to the column. Whatever could fail has been done already.
    struct Rewrite {
        LiveColumn* column;
        Column wanted;
        std::vector<std::uint32_t> ranges;
        /// One for each range that `wanted` has, when loading the type can fail.
        std::vector<ObjectArray> loaded{};
    };
    /// On failure gives the row, and `loader` says why. If transient fields are to be kept,
    /// `kept_ids` says which rows change hands; if it is null, all are reset.
    std::variant<Rewrite, std::size_t> prepare(const Column& wanted, Loader& loader,
                                               const Rewrite* kept_ids = nullptr);
    /// There must be capacity for `wanted_rows`. A type that is not saved has an empty `wanted`.
    void apply(const Rewrite& rewrite, std::size_t rows, std::size_t wanted_rows, Loader& loader,
               Expired expired);

  private:
    const ObjectType* type_;
    std::size_t stride_;
    AlignedBytes memory_;
    std::vector<Mark> marks_;
    Column base_;
};

} // namespace stele::detail
