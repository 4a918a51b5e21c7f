#include "world/bridge/free_slot_column.hpp"

#include "snapshot/pages/row_writer.hpp"

#include <algorithm>
#include <iterator>

namespace stele::detail {

SectionRef FreeSlotColumn::capture(Entities list) {
    std::erase_if(list, [](Entity next) { return next.generation() == 0; });
    if (list == list_) return section_;
    struct Edits {
        Entities gone;
        Entities added;
    };
    std::map<std::uint32_t, Edits> ranges;
    const auto edits_of = [&](Entity next) -> Edits& {
        return ranges[static_cast<std::uint32_t>(next.index() / page_rows)];
    };
    const auto [old_rest, new_rest] = std::ranges::mismatch(list_, list);
    for (const Entity next : std::span(old_rest, list_.end())) edits_of(next).gone.push_back(next);
    for (const Entity next : std::span(new_rest, list.end())) edits_of(next).added.push_back(next);

    const Column before = column_of(section_.get());
    std::vector<Column::Update> updates;
    for (auto& [index, edits] : ranges) {
        Entities old;
        each_head<Entity>(before.range(index).get(), [&](Entity next) { old.push_back(next); });
        std::ranges::sort(edits.gone);
        Entities& rows = edits.added;
        std::ranges::set_difference(old, edits.gone, std::back_inserter(rows));
        std::ranges::sort(rows);
        updates.push_back({index, verbatim_range(rows.data(), rows.size(), sizeof(Entity),
                                                 Keying::by_slot, before.range(index))});
    }
    section_ = make_section(shape_, {before.with(updates)});
    list_ = std::move(list);
    return section_;
}

} // namespace stele::detail
