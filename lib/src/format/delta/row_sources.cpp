#include "format/delta/row_sources.hpp"

#include <functional>

namespace stele::detail {

namespace {

/// Fills `to` from `skip` on in the parts that `part_of` gives of each page of a range. False
/// unless there are so many.
template <class Part>
bool copy_from_range(const PendingSection& section, std::size_t column, std::uint32_t range,
                     const Part& part_of, std::uint64_t skip, std::span<std::byte> to) {
    section.each_page(column, range, [&](const PageRef& page) {
        ByteView part = part_of(*page);
        const auto skipped = static_cast<std::size_t>(std::min<std::uint64_t>(skip, part.size()));
        part = part.subspan(skipped, std::min(to.size(), part.size() - skipped));
        copy_bytes(to.data(), part.data(), part.size());
        skip -= skipped;
        to = to.subspan(part.size());
    });
    return to.empty();
}

} // namespace

std::shared_ptr<Page> copy_of_rows(const Page& page) {
    std::shared_ptr<Page> copy = make_blank_page(page.rows, page.stride, page.row_bytes());
    copy_bytes(copy->data.get(), page.data.get(), page.row_bytes());
    return copy;
}

void add_run(std::vector<RowRun>& runs, const RowRun& next) {
    if (next.count == 0) return;
    std::optional<RowPlace> end = runs.empty() ? std::nullopt : runs.back().from;
    if (end) end->row += runs.back().count;
    if (runs.empty() || end != next.from) runs.push_back({0, next.from});
    runs.back().count += next.count;
}

RowSources::RowSources(std::span<const PendingSection> base, const DeltaHistory& history,
                       std::size_t section, std::uint32_t range, std::vector<RowRun> runs)
    : base_(base), history_(history.get()), section_(section), range_(range),
      runs_(std::move(runs)) {
    for (const RowRun& run : runs_) rows_ += run.count;
}

std::optional<std::size_t> RowSources::source_column(const RowRun& run, std::size_t column) const {
    if (!run.from) return std::nullopt;
    if (run.from->section == section_ || column == 0) return column;
    const std::size_t found =
        base_[run.from->section].shape->column_of(*shape().columns[column].owner);
    return found == 0 ? std::nullopt : std::optional(found);
}

PageRef RowSources::last(std::size_t column) const {
    const std::size_t stride = row_size(shape().columns[column].row);
    if (runs_.size() == 1 && runs_[0].from == RowPlace{section_, range_, 0}) {
        PageRef first;
        base_[section_].each_page(column, range_, [&](const PageRef& page) {
            if (first == nullptr) first = page;
        });
        if (first != nullptr && first->rows == rows_ && first->stride == stride) return first;
    }
    std::shared_ptr<Page> page = make_blank_page(rows_, stride, rows_ * stride);
    std::byte* const bytes = page->data.get();
    std::size_t row = 0;
    for (const RowRun& run : runs_) {
        if (const std::optional<std::size_t> source = source_column(run, column)) {
            if (!copy_from_range(base_[run.from->section], *source, run.from->range,
                                 std::mem_fn(&Page::fixed), std::uint64_t{run.from->row} * stride,
                                 {bytes + row * stride, run.count * stride})) {
                return nullptr;
            }
        } else if (row == 0) {
            std::memset(bytes, 0, run.count * stride);
        } else {
            for (std::size_t i = row; i < row + run.count; ++i) {
                copy_bytes(bytes + i * stride, bytes + (row - 1) * stride, stride);
            }
        }
        row += run.count;
    }
    return page;
}

PageRef RowSources::before_last(std::size_t column, const Page& last) const {
    std::shared_ptr<Page> page = copy_of_rows(last);
    std::size_t end = 0;
    for (const RowRun& run : runs_) {
        const std::size_t row = std::exchange(end, end + run.count);
        const std::optional<std::size_t> source = source_column(run, column);
        if (!source || history_ == nullptr) continue;
        const auto found =
            history_->find({base_[run.from->section].shape->hash, *source, run.from->range});
        if (found == history_->end()) continue;
        const Page& earlier = *found->second;
        if (earlier.stride != last.stride || run.from->row + run.count > earlier.rows) continue;
        copy_bytes(page->data.get() + row * last.stride,
                   earlier.data.get() + run.from->row * last.stride, run.count * last.stride);
    }
    return page;
}

std::shared_ptr<Page> RowSources::with_tails(std::size_t column, ByteView rows,
                                             std::span<const RowRun> runs) const {
    const std::size_t stride = row_size(shape().columns[column].row);
    std::size_t size = rows.size();
    for (const RowRun& run : runs) size += run.count;
    std::shared_ptr<Page> page = make_blank_page(rows.size() / stride, stride, size);
    std::byte* to = std::ranges::copy(rows, page->data.get()).out;
    for (const RowRun& run : runs) {
        const std::optional<std::size_t> source = source_column(run, column);
        if (!source) {
            std::memset(to, 0, run.count);
        } else if (!copy_from_range(base_[run.from->section], *source, run.from->range,
                                    std::mem_fn(&Page::heap), run.from->row, {to, run.count})) {
            return nullptr;
        }
        to += run.count;
    }
    return page;
}

void RowSources::remember(std::size_t column, PageRef last, const Page& now,
                          EarlierRows& earlier) const {
    std::shared_ptr<Page> filled;
    std::size_t end = 0;
    for (const RowRun& run : runs_) {
        const std::size_t at = std::exchange(end, end + run.count) * now.stride;
        if (source_column(run, column)) continue;
        if (filled == nullptr) filled = copy_of_rows(*last);
        copy_bytes(filled->data.get() + at, now.data.get() + at, run.count * now.stride);
    }
    earlier[{shape().hash, column, range_}] = filled != nullptr ? filled : std::move(last);
}

} // namespace stele::detail
