#include "world/slot_pages.hpp"

#include "world/live_column.hpp"

namespace stele::detail {

STELE_DETAIL_APART bool SlotPages::reach(std::uint32_t slot) {
    if (slot >= Entity::first_local_index) return false;
    marks_.resize(slot / page_rows + 1);
    return true;
}

SectionRef SlotPages::capture(const Saver& saver, bool indirect, std::size_t slot_end,
                              FunctionRef<RangeRef(std::size_t, const RangeRef&)> make) {
    const bool all = indirect || !saver.trusts();
    if (!all && !any_marked(marks_)) return captured_;
    const Column column = update_column(
        base(), std::max(marks_.size(), all ? ranges_for(slot_end) : 0),
        [&](std::size_t index) { return all ? index : next_marked(marks_, index); }, make);
    if (saver.commits()) accept(column, saver.expired());
    return column.root() == base().root() ? captured_ : make_section(shape_, {column});
}

std::vector<std::uint32_t> SlotPages::ranges_to_write(const Column& wanted, bool all) const {
    return detail::ranges_to_write(marks_, base(), wanted, all);
}

void SlotPages::accept(const Column& column, Expired expired) {
    marks_.resize(column.range_end());
    age_marks(marks_, expired);
    if (column.root() != base().root()) captured_ = make_section(shape_, {column});
}

} // namespace stele::detail
