// Where the rows of a range were in the base, and what they held there.
#pragma once

#include "format/binary/pending_section.hpp"

#include <map>

namespace stele::detail {

struct RowPlace {
    /// Among the base's.
    std::size_t section = 0;
    std::uint32_t range = 0;
    std::size_t row = 0;

    friend bool operator==(const RowPlace&, const RowPlace&) = default;
};

/// Rows that were neighbours in the base too, or that are all new. A run of tails counts
/// bytes in place of rows.
struct RowRun {
    std::size_t count = 0;
    std::optional<RowPlace> from{};
};

/// Lengthens the last run if `next` goes on from it.
void add_run(std::vector<RowRun>& runs, const RowRun& next);

/// Rows can pass between tables, and otherwise stay in their section.
inline bool can_give_rows(const Shape& from, const Shape& to) {
    return from.hash == to.hash ||
           (from.kind == SectionKind::table && to.kind == SectionKind::table);
}

/// What the rows of each range that a delta predicted held before it, in their new order. It goes
/// by the hash of the section's shape, the column and the range.
using EarlierRows = std::map<std::tuple<std::uint64_t, std::size_t, std::uint32_t>, PageRef>;

/// What a chain of deltas knows besides its last world. Null at its start.
using DeltaHistory = std::shared_ptr<const EarlierRows>;

/// The rows that a delta makes in one range of a section.
class RowSources {
  public:
    RowSources(std::span<const PendingSection> base, const DeltaHistory& history,
               std::size_t section, std::uint32_t range, std::vector<RowRun> runs);

    [[nodiscard]] const Shape& shape() const { return *base_[section_].shape; }
    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::span<const RowRun> runs() const { return runs_; }

    /// A column's values in the base. A row that had none takes those of the row above it, or
    /// zeros. Null if the base lacks a row that a run names.
    [[nodiscard]] PageRef last(std::size_t column) const;
    /// The values before those, where the history has them, and else the same again.
    [[nodiscard]] PageRef before_last(std::size_t column, const Page& last) const;

    /// A page of these rows, with the tails that `runs` name, or zeros for new ones. Null if the
    /// base lacks any.
    [[nodiscard]] std::shared_ptr<Page> with_tails(std::size_t column, ByteView rows,
                                                   std::span<const RowRun> runs) const;

    /// The column of a run's own section that has the same type, if any.
    [[nodiscard]] std::optional<std::size_t> source_column(const RowRun& run,
                                                           std::size_t column) const;

    /// Notes for the next delta what a column held. A row that had no values had its present ones.
    void remember(std::size_t column, PageRef last, const Page& now, EarlierRows& earlier) const;

  private:
    std::span<const PendingSection> base_;
    const EarlierRows* history_;
    std::size_t section_;
    std::uint32_t range_;
    std::vector<RowRun> runs_;
    std::size_t rows_ = 0;
};

/// The rows of a page without its tails, to be changed.
std::shared_ptr<Page> copy_of_rows(const Page& page);

} // namespace stele::detail
