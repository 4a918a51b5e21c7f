#include "format/delta/follow_tails.hpp"

#include <algorithm>

namespace stele::detail {

const std::vector<std::size_t>& TailFollower::starts_in(const Range& range, const Type& row) {
    std::vector<std::size_t>& starts = starts_[&range];
    if (!starts.empty()) return starts;
    starts.reserve(range.rows + 1);
    starts.push_back(0);
    each_run(range, [&](const std::byte* rows, std::size_t count, Tail& tail) {
        for (std::size_t i = 0; i < count; ++i) {
            const std::byte* const start = tail.heap;
            skip(row, rows + i * row_size(row), tail);
            starts.push_back(starts.back() + static_cast<std::size_t>(tail.heap - start));
        }
    });
    return starts;
}

std::vector<std::vector<RowRun>> TailFollower::follow(const RowSources& sources, std::size_t column,
                                                      const Range& after) {
    const Type& type = sources.shape().columns[column].row;
    const std::vector<std::size_t>& starts = starts_in(after, type);
    std::vector<std::vector<RowRun>> pages;
    std::size_t row = 0;
    std::size_t page_end = 0;
    for (const RowRun& run : sources.runs()) {
        const std::vector<std::size_t>* old = nullptr;
        if (const std::optional<std::size_t> source = sources.source_column(run, column)) {
            old = &starts_in(
                *base_.sections[run.from->section]->columns[*source].range(run.from->range), type);
        }
        for (std::size_t i = 0; i < run.count; ++i, ++row) {
            if (row == page_end) {
                page_end += after.leaves[pages.size()].page->rows;
                pages.emplace_back();
            }
            const std::size_t size = starts[row + 1] - starts[row];
            std::size_t kept = 0;
            if (old != nullptr) {
                const std::size_t start = (*old)[run.from->row + i];
                kept = std::min(size, (*old)[run.from->row + i + 1] - start);
                add_run(pages.back(), {kept, RowPlace{run.from->section, run.from->range, start}});
            }
            add_run(pages.back(), {size - kept});
        }
    }
    return pages;
}

} // namespace stele::detail
