#include "world/storage/live_column.hpp"

#include <algorithm>
#include <iterator>

namespace stele::detail {

std::vector<std::uint32_t> ranges_to_write(std::span<const Mark> marks, const Column& base,
                                           const Column& wanted, bool all) {
    std::vector<std::uint32_t> ranges;
    const auto add = [&](std::uint32_t index, const Range*, const Range*) {
        ranges.push_back(index);
    };
    Column::each_change(base, wanted, add);
    if (all) Column::each_change({}, wanted, add);
    each_marked(marks,
                [&](std::size_t page) { ranges.push_back(static_cast<std::uint32_t>(page)); });
    std::ranges::sort(ranges);
    ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
    return ranges;
}

SectionRef reuse_section(SectionRef& previous, const ShapeRef& shape,
                         const std::vector<Column>& columns, const Saver& saver) {
    if (previous != nullptr &&
        std::ranges::equal(previous->columns, columns, {}, &Column::root, &Column::root)) {
        return previous;
    }
    SectionRef section = make_section(shape, columns);
    if (saver.commits()) previous = section;
    return section;
}

void LiveColumn::reallocate(std::size_t rows, std::size_t capacity) {
    AlignedBytes memory = allocate(capacity * type_->size(), type_->alignment());
    marks_.resize(ranges_for(capacity));
    marks = marks_.data();
    type_->relocate(memory.get(), objects, rows);
    memory_ = std::move(memory);
    objects = memory_.get();
}

void LiveColumn::trade_places(LiveColumn& other) {
    if (stride_ == 0 || stride_ != other.stride_ ||
        type_->alignment() != other.type_->alignment()) {
        return;
    }
    const AlignedBytes aside = allocate(stride_, type_->alignment());
    type_->relocate(aside.get(), objects, 1);
    other.type_->relocate(objects, other.objects, 1);
    type_->relocate(other.objects, aside.get(), 1);
    std::swap(memory_, other.memory_);
    std::swap(objects, other.objects);
}

Column LiveColumn::capture(std::size_t rows, const Saver& saver, const LiveColumn* ids) {
    const bool all = !saver.trusts() || type_->plan().indirect;
    if (!all && !touched() && (ids == nullptr || !ids->touched())) return base_;
    Column column = update_column(
        base_, ranges_for(rows),
        [&](std::size_t index) {
            if (all) return index;
            if (ids == nullptr) return next_marked(marks_, index);
            while (index < marks_.size() && marks_[index] == Mark::clean &&
                   ids->marks_[index] == Mark::clean) {
                ++index;
            }
            return index;
        },
        [&](std::size_t index, const RangeRef& previous) {
            return saver.range(type_->plan(), at(index * page_rows), rows_in_range(rows, index),
                               previous, true);
        });
    if (saver.commits()) {
        base_ = column;
        age_marks(marks_, saver.expired());
    }
    return column;
}

std::variant<LiveColumn::Rewrite, std::size_t>
LiveColumn::prepare(const Column& wanted, Loader& loader, const Rewrite* kept_ids) {
    const Plan& plan = type_->plan();
    const bool all = plan.indirect || (plan.transient && kept_ids == nullptr);
    Rewrite rewrite{this, wanted, ranges_to_write(marks_, base_, wanted, all)};
    if (plan.transient && kept_ids != nullptr) {
        std::vector<std::uint32_t> both;
        std::ranges::set_union(rewrite.ranges, kept_ids->ranges, std::back_inserter(both));
        rewrite.ranges = std::move(both);
    }
    if (!plan.fallible) return rewrite;
    for (const std::uint32_t index : rewrite.ranges) {
        const RangeRef& range = wanted.range(index);
        if (range == nullptr) break;
        const std::size_t done =
            loader.range(plan, rewrite.loaded.emplace_back(*type_, range->rows).data(), *range);
        if (done != range->rows) return index * page_rows + done;
    }
    return rewrite;
}

void LiveColumn::apply(const Rewrite& rewrite, std::size_t rows, std::size_t wanted_rows,
                       Loader& loader, Expired expired) {
    const Plan& plan = type_->plan();
    const std::size_t kept = rewrite.wanted.empty() ? 0 : std::min(rows, wanted_rows);
    type_->destroy(at(kept), rows - kept);
    if (rewrite.wanted.empty()) type_->construct(at(0), wanted_rows);
    // Otherwise a row starts from a default object, so that nothing of its last entity stays.
    const bool reuse = reuses_objects();
    loader.keep_pointers(reuse);
    for (std::size_t i = 0; i < rewrite.ranges.size(); ++i) {
        const RangeRef& range = rewrite.wanted.range(rewrite.ranges[i]);
        if (range == nullptr) break;
        std::byte* first = at(rewrite.ranges[i] * page_rows);
        const std::size_t existing = rows_in_range(kept, rewrite.ranges[i]);
        const std::size_t reused = reuse ? existing : 0;
        type_->destroy(first, existing - reused);
        if (plan.fallible) {
            type_->move(first, rewrite.loaded[i].data(), range->rows);
            continue;
        }
        if (!plan.verbatim()) {
            type_->construct(first + reused * type_->size(), range->rows - reused);
        }
        loader.range(plan, first, *range);
    }
    base_ = rewrite.wanted;
    age_marks(marks_, expired);
    if (!plan.normalises) return;
    for (const std::uint32_t index : rewrite.ranges) {
        if (base_.range(index) != nullptr) touch(index * page_rows);
    }
}

} // namespace stele::detail
