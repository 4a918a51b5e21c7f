#include "snapshot/pages/values.hpp"
#include "transform/diff/compare.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {

void compare_unread(const State& before, const State& after, const std::string& reader,
                    std::vector<Change>& out) {
    const std::array sections{before.find(SectionKind::unread, reader),
                              after.find(SectionKind::unread, reader)};
    std::size_t first_range =
        Column::next_change(column_of(sections[0]), column_of(sections[1]), 0);
    // Under another type, equal bytes may mean something else.
    if (sections[0] != nullptr && sections[1] != nullptr &&
        sections[0]->shape->hash != sections[1]->shape->hash) {
        first_range = 0;
    }

    std::array<std::vector<Value>, 2> events;
    for (std::size_t side = 0; side < 2; ++side) {
        const Column rows = column_of(sections[side]);
        for (std::size_t index = first_range; index < rows.range_end(); ++index) {
            const Type& type = sections[side]->shape->columns[0].row;
            for (const Cell cell : cells_of(rows.range(index).get(), type)) {
                events[side].push_back(read_value(type, cell));
            }
        }
    }
    if (events[0] == events[1]) return;
    const auto common = std::ranges::mismatch(events[0], events[1]).in1 - events[0].begin();
    const auto rest = [&](std::size_t side) {
        events[side].erase(events[side].begin(), events[side].begin() + common);
        return Value::object({{"from", first_range * page_rows + static_cast<std::size_t>(common)},
                              {"events", Value::list(std::move(events[side]))}});
    };
    out.push_back({.op = Op::layout,
                   .role = Role::reader,
                   .type = reader,
                   .subject = Change::Subject::unread,
                   .before = rest(0),
                   .after = rest(1)});
}

} // namespace stele::detail
