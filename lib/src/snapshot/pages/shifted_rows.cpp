#include "snapshot/pages/shifted_rows.hpp"

#include "snapshot/pages/row_writer.hpp"

#include <algorithm>
#include <mutex>

namespace stele::detail {
namespace {

/// The same rows, in a column that is no suffix.
Stretch in_source(const Stretch& rows) {
    const Stretch source = source_of(rows.column);
    return {source.column, source.first + rows.first, rows.count};
}

/// Makes the ranges of the column that stretches give, one after another. None is of a suffix.
class RowJoiner {
  public:
    RowJoiner(std::vector<Stretch> parts, const Type& row) : parts_(std::move(parts)), row_(row) {
        for (const Stretch& part : parts_) rows_ += part.count;
    }

    [[nodiscard]] std::size_t ranges() const { return ranges_for(rows_); }

    /// Borrowed pages are good until the next call.
    RangeRef range(std::size_t index, const RangeRef& previous, Rows how = Rows::copied) {
        flat_.clear();
        cells_.clear();
        const std::size_t count = rows_in_range(rows_, index);
        std::size_t skip = index * page_rows;
        std::size_t left = count;
        for (const Stretch& part : parts_) {
            std::size_t done = std::min(skip, part.count);
            skip -= done;
            while (left != 0 && done != part.count) {
                const std::size_t at = part.first + done;
                const RangeRef& from = part.column.range(at / page_rows);
                const std::size_t taken =
                    std::min({left, part.count - done, page_rows - at % page_rows});
                if (taken == count && taken == from->rows) return from;
                gather(*from, at % page_rows, taken);
                done += taken;
                left -= taken;
            }
        }
        if (is_flat(row_)) {
            return verbatim_range(flat_.data(), count, row_size(row_), Keying::dense, previous,
                                  how);
        }
        return write_range(
            count, row_, Keying::dense, previous,
            [&](RowWriter& out, std::size_t i, std::size_t at) { out.copy(at, row_, cells_[i]); });
    }

    /// `previous` has the right ranges, but for those that `next_stale` gives.
    Column column(const Column& previous = {},
                  FunctionRef<std::size_t(std::size_t)> next_stale = every_range) {
        return update_column(
            previous, ranges(), next_stale,
            [&](std::size_t index, const RangeRef& old) { return range(index, old); });
    }

  private:
    void gather(const Range& range, std::size_t first, std::size_t count) {
        if (!is_flat(row_)) {
            // The range that one call ends in is the one that the next starts in.
            if (std::exchange(listed_range_, &range) != &range) listed_ = cells_of(&range, row_);
            const auto some = std::span(listed_).subspan(first, count);
            cells_.insert(cells_.end(), some.begin(), some.end());
            return;
        }
        for (const Leaf& leaf : range.leaves) {
            const Page& page = *leaf.page;
            const std::size_t skipped = std::min<std::size_t>(first, page.rows);
            const std::size_t taken = std::min(count, page.rows - skipped);
            append(flat_, page.fixed().subspan(skipped * page.stride, taken * page.stride));
            first -= skipped;
            count -= taken;
        }
    }

    std::vector<Stretch> parts_;
    const Type& row_;
    std::size_t rows_ = 0;
    Bytes flat_;
    std::vector<Cell> cells_;
    const Range* listed_range_ = nullptr;
    std::vector<Cell> listed_;
};

class Suffix final : public Deferred {
  public:
    Suffix(Stretch source, Type row) : source_(std::move(source)), row_(std::move(row)) {
        rows = source_.count;
        deferred = true;
    }

    [[nodiscard]] const Stretch& source() const { return source_; }

    [[nodiscard]] const RangeRef& root() const override {
        std::call_once(written_, [&] { column_ = RowJoiner({source_}, row_).column(); });
        return column_.root();
    }

    /// No page is kept, so a snapshot that is only hashed stays small.
    [[nodiscard]] const Node& totals() const override {
        std::call_once(summed_, [&] {
            RowJoiner joiner({source_}, row_);
            const auto without_pages = [&](std::size_t index, const RangeRef&) -> RangeRef {
                return std::make_shared<Node>(
                    totals_of(*joiner.range(index, nullptr, Rows::borrowed)));
            };
            totals_ =
                totals_of(*update_column({}, joiner.ranges(), every_range, without_pages).root());
        });
        return totals_;
    }

  private:
    static Node totals_of(const Node& node) {
        Node totals;
        totals.hash = node.hash;
        totals.rows = node.rows;
        totals.bytes = node.bytes;
        totals.weight = node.weight;
        return totals;
    }

    Stretch source_;
    Type row_;
    mutable std::once_flag written_;
    mutable Column column_;
    mutable std::once_flag summed_;
    mutable Node totals_;
};

/// How many rows are the same in `a` from `first` on, and in `b` from its start.
std::size_t rows_in_common(RowFinder& a, std::size_t first, RowFinder& b, const Type& row) {
    const Stretch& x = a.source();
    const Stretch& y = b.source();
    const std::size_t most = std::min(x.count - first, y.count);
    std::size_t same = 0;
    if (x.first + first == y.first) {
        const std::size_t range =
            std::min(Column::next_change(x.column, y.column, y.first / page_rows),
                     ranges_for(y.first + most));
        same = std::clamp(range * page_rows, y.first, y.first + most) - y.first;
    }
    while (same != most && same_value(row, a[first + same], b[same])) ++same;
    return same;
}

} // namespace

Stretch source_of(const Column& column) {
    const Deferred* deferred = column.deferred();
    return deferred == nullptr ? Stretch{column, 0, column.rows()}
                               : static_cast<const Suffix*>(deferred)->source();
}

Column suffix_of(Column whole, std::size_t first, const Type& row) {
    if (first == 0) return whole;
    const std::size_t count = whole.rows() - first;
    return Column(std::make_shared<Suffix>(Stretch{std::move(whole), first, count}, row));
}

Cell RowFinder::operator[](std::size_t position) {
    const std::size_t at = source_.first + position;
    if (std::exchange(range_, at / page_rows) != at / page_rows) {
        cells_ = cells_of(source_.column.range(range_).get(), row_);
    }
    return cells_[at % page_rows];
}

Overlap overlap_of(const Column& a, const Column& b, const Type& row) {
    std::array starts{RowFinder(a, row), RowFinder(b, row)};
    std::array shifted = starts;
    const std::array rows{a.rows(), b.rows()};
    Overlap best{{}, rows_in_common(shifted[0], 0, starts[1], row)};
    std::size_t compared = 0;
    for (std::size_t shift = 1; compared <= 2 * (rows[0] + rows[1]); ++shift) {
        bool can_gain = false;
        for (std::size_t side = 0; side < 2; ++side) {
            const std::size_t to_beat = std::max(best.count, least_overlap - 1);
            if (rows[side] <= shift + to_beat || rows[1 - side] <= to_beat) continue;
            can_gain = true;
            const std::size_t count = rows_in_common(shifted[side], shift, starts[1 - side], row);
            compared += count;
            if (count <= to_beat) continue;
            best = {{}, count};
            best.first[side] = shift;
        }
        if (!can_gain) break;
    }
    return best;
}

Column rows_around(const Stretch& gap, const Type& row) {
    const std::size_t end = gap.first + gap.count;
    return RowJoiner({in_source({gap.column, 0, gap.first}),
                      in_source({gap.column, end, gap.column.rows() - end})},
                     row)
        .column();
}

Column splice(const Column& around, std::size_t at, const Stretch& kept, const Type& row) {
    const Stretch middle = in_source(kept);
    const Stretch front = in_source({around, 0, at});
    const Stretch back = in_source({around, at, around.rows() - at});
    if (at > middle.first || !worth_a_suffix(middle.first - at, around.rows() + kept.count)) {
        return RowJoiner({front, middle, back}, row).column();
    }
    // The kept rows stay where they are, so only the ranges at their two ends are written.
    const std::size_t unused = middle.first - at;
    const auto next_stale = [&](std::size_t index) {
        if (at != 0 && index < ranges_for(middle.first)) return std::max(index, unused / page_rows);
        return std::max(index, (middle.first + middle.count) / page_rows);
    };
    RowJoiner joiner({{middle.column, 0, unused}, front, middle, back}, row);
    return suffix_of(joiner.column(middle.column, next_stale), unused, row);
}

} // namespace stele::detail
