#include "snapshot/pages/shifted_rows.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/diff/compare.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

std::vector<Value> events_between(const Section* section, std::size_t first, std::size_t end) {
    std::vector<Value> events;
    if (section == nullptr) return events;
    const Type& type = section->shape->columns[0].row;
    RowFinder rows(section->columns[0], type);
    for (std::size_t i = first; i < end; ++i) events.push_back(read_value(type, rows[i]));
    return events;
}

} // namespace

void compare_unread(const State& before, const State& after, const std::string& reader,
                    std::vector<Change>& out) {
    const std::array sections{before.find(SectionKind::unread, reader),
                              after.find(SectionKind::unread, reader)};
    Overlap shared;
    // Under another type, equal bytes may mean something else.
    if (sections[0] != nullptr && sections[1] != nullptr &&
        sections[0]->shape->hash == sections[1]->shape->hash) {
        shared = overlap_of(sections[0]->columns[0], sections[1]->columns[0],
                            sections[0]->shape->columns[0].row);
    }

    std::array<std::vector<Value>, 2> events;
    for (std::size_t side = 0; side < 2; ++side) {
        events[side] = events_between(sections[side], shared.first[side] + shared.count,
                                      column_of(sections[side]).rows());
    }
    if (events[0] == events[1] && shared.first[0] == shared.first[1]) return;
    const auto common = std::ranges::mismatch(events[0], events[1]).in1 - events[0].begin();
    const auto rest = [&](std::size_t side) {
        const std::size_t first = shared.first[side];
        events[side].erase(events[side].begin(), events[side].begin() + common);
        const std::size_t from = first + shared.count + static_cast<std::size_t>(common);
        const Value newest = Value::list(std::move(events[side]));
        if (first == 0) return Value::object({{"from", from}, {"events", newest}});
        return Value::object({{"from", from},
                              {"events", newest},
                              {"oldest", Value::list(events_between(sections[side], 0, first))}});
    };
    out.push_back({.op = Op::layout,
                   .role = Role::reader,
                   .type = reader,
                   .subject = Change::Subject::unread,
                   .before = rest(0),
                   .after = rest(1)});
}

} // namespace stele::detail
