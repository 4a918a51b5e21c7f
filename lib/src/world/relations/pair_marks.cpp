#include "world/relations/pair_marks.hpp"

#include "snapshot/pages/pair_pages.hpp"

namespace stele::detail {
namespace {

/// Whether a source has several pages, or the range has too many pairs for short lists to hold.
bool has_long_lists(const Range& range) {
    for (std::size_t leaf = 1; leaf < range.leaves.size(); ++leaf) {
        if (continues_list(range.leaves, leaf)) return true;
    }
    return range.rows > 16 * page_rows;
}

Mark aged(Mark mark, Expired expired) {
    age_marks({&mark, 1}, expired);
    return mark;
}

} // namespace

void PairMarks::mark(std::uint32_t source, Entity target, Mark how) {
    RangeMarks* range = ranges_[source / page_rows].get();
    if (range == nullptr || range->all.load(std::memory_order_relaxed) >= how) return;
    const std::scoped_lock lock(range->mutex);
    if (target &&
        (range->pairs.size() < range->most_pairs || range->pairs.contains({source, target}))) {
        Mark& own = range->pairs[{source, target}];
        own = std::max(own, how);
    } else {
        range->all = std::max(range->all.load(), how);
    }
}

const PairMarks::Marked* PairMarks::marked_pairs(std::size_t range) const {
    const RangeMarks* marks = range < ranges_.size() ? ranges_[range].get() : nullptr;
    return marks == nullptr || marks->all != Mark::clean ? nullptr : &marks->pairs;
}

SectionRef PairMarks::capture(const Saver& saver, bool indirect, std::size_t slot_end,
                              FunctionRef<RangeRef(std::size_t, const RangeRef&)> make) {
    const Column before = base();
    SectionRef section = SlotPages::capture(saver, indirect, slot_end, make);
    if (saver.commits()) follow_base(before, saver.expired());
    return section;
}

void PairMarks::accept(const Column& column, Expired expired) {
    const Column before = base();
    SlotPages::accept(column, expired);
    follow_base(before, expired);
}

void PairMarks::follow_base(const Column& before, Expired expired) {
    for (const std::unique_ptr<RangeMarks>& range : ranges_) {
        if (range == nullptr) continue;
        range->all = aged(range->all, expired);
        for (auto& [pair, how] : range->pairs) how = aged(how, expired);
        std::erase_if(range->pairs, [](const auto& pair) { return pair.second == Mark::clean; });
    }
    Column::each_change(before, base(), [&](std::uint32_t index, const Range*, const Range* range) {
        if (range == nullptr || !has_long_lists(*range)) {
            if (index < ranges_.size()) ranges_[index].reset();
            return;
        }
        if (index >= ranges_.size()) ranges_.resize(std::size_t{index} + 1);
        if (ranges_[index] == nullptr) {
            ranges_[index] = std::make_unique<RangeMarks>();
            // A reference that still lives may be to any of its pairs.
            ranges_[index]->all = dirty(index) ? Mark::referenced_earlier : Mark::clean;
        }
        ranges_[index]->most_pairs = range->rows / 64 + 16;
    });
    while (!ranges_.empty() && ranges_.back() == nullptr) ranges_.pop_back();
    marked_end_ = ranges_.size() * page_rows;
}

} // namespace stele::detail
