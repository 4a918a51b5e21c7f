#include "format/delta/row_sources.hpp"

namespace stele::detail {

namespace {

/// False unless the range has these rows, and they are as wide as those of `to`.
bool copy_rows(const PendingSection& section, std::size_t column, const RowRun& run, Page& to,
               std::size_t first) {
    std::size_t skip = run.from->row;
    std::size_t left = run.count;
    section.each_page(column, run.from->range, [&](const PageRef& page) {
        if (page->stride != to.stride) return;
        const std::size_t skipped = std::min<std::size_t>(skip, page->rows);
        const std::size_t taken = std::min(left, page->rows - skipped);
        copy_bytes(to.data.get() + first * to.stride, page->data.get() + skipped * to.stride,
                   taken * to.stride);
        skip -= skipped;
        left -= taken;
        first += taken;
    });
    return left == 0;
}

} // namespace

std::shared_ptr<Page> copy_of_rows(const Page& page) {
    std::shared_ptr<Page> copy = make_blank_page(page.rows, page.stride, page.row_bytes());
    copy_bytes(copy->data.get(), page.data.get(), page.row_bytes());
    return copy;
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
            if (!copy_rows(base_[run.from->section], *source, run, *page, row)) return nullptr;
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
