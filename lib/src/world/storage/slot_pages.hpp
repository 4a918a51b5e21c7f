#pragma once

#include "world/storage/live_column.hpp"

namespace stele::detail {

/// What changed in a section that goes by slot (free slots, or a relation's pairs) since its last
/// capture.
class SlotPages {
  public:
    explicit SlotPages(ShapeRef shape) : shape_(std::move(shape)) {}

    [[nodiscard]] const Type& row_type() const { return shape_->columns[0].row; }
    /// What the last capture or restore left.
    [[nodiscard]] Column base() const { return column_of(captured_.get()); }

    STELE_DETAIL_INLINE void touch(std::uint32_t slot) {
        const std::size_t range = slot / page_rows;
        if (range < marks_.size() || reach(slot)) marks_[range] = with_write(marks_[range]);
    }
    /// A reference into the slot's rows is handed out, on any thread.
    void touch_referenced(std::uint32_t slot) {
        if (slot / page_rows < marks_.size()) mark_referenced(marks_[slot / page_rows]);
    }
    [[nodiscard]] bool dirty(std::size_t range) const {
        return range < marks_.size() && marks_[range] != Mark::clean;
    }

    /// Makes the dirty ranges again, or all those below `slot_end` if the saver does not trust
    /// marks or the rows are `indirect`.
    SectionRef capture(const Saver& saver, bool indirect, std::size_t slot_end,
                       FunctionRef<RangeRef(std::size_t index, const RangeRef& previous)> make) {
        const bool all = indirect || !saver.trusts();
        if (!all && !any_marked(marks_)) return captured_;
        const Column column = update_column(
            base(), std::max(marks_.size(), all ? ranges_for(slot_end) : 0),
            [&](std::size_t index) { return all ? index : next_marked(marks_, index); }, make);
        if (saver.commits()) accept(column, saver.expired());
        return column.root() == base().root() ? captured_ : make_section(shape_, {column});
    }

    [[nodiscard]] std::vector<std::uint32_t> ranges_to_write(const Column& wanted, bool all) const {
        return detail::ranges_to_write(marks_, base(), wanted, all);
    }
    /// The live data now equals `column`.
    void accept(const Column& column, Expired expired) {
        marks_.resize(column.range_end());
        age_marks(marks_, expired);
        if (column.root() != base().root()) captured_ = make_section(shape_, {column});
    }

  private:
    /// Gives the slot a mark, unless it is local.
    STELE_DETAIL_NOINLINE bool reach(std::uint32_t slot) {
        if (slot >= Entity::first_local_index) return false;
        marks_.resize(slot / page_rows + 1);
        return true;
    }

    ShapeRef shape_;
    /// At least as many as the base has ranges.
    std::vector<Mark> marks_;
    SectionRef captured_;
};

} // namespace stele::detail
