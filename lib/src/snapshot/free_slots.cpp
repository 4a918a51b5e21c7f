#include "snapshot/free_slots.hpp"

#include "snapshot/graph.hpp"

namespace stele {

using namespace detail;

void detail::each_handle(const Snapshot& snapshot, FunctionRef<void(Entity)> visit) {
    const auto mention = [&](Entity handle) {
        if (handle && !handle.is_local()) visit(handle);
    };
    SeenRanges seen;
    for (const SectionRef& section : state_of(snapshot).sections) {
        for (std::size_t i = 0; i < section->columns.size(); ++i) {
            const Shape::ColumnType& column = section->shape->columns[i];
            if (column.owner == nullptr || !holds_entities(column.row)) continue;
            section->columns[i].each_range([&](std::uint32_t, const Range& range) {
                for (Cell cell : cells_of(&range, column.row)) {
                    each_entity(column.row, cell.row, cell.tail, seen, mention);
                }
            });
        }
    }
}

Generations detail::past_dead_handles(const Snapshot& snapshot, bool free_slots_only) {
    const Places places = Places::of(state_of(snapshot)).value();
    Generations generations;
    each_handle(snapshot, [&](Entity handle) {
        if (free_slots_only ? !places.in_use(handle.index()) : !places.alive(handle)) {
            raise_slot(generations, handle.index(), generation_after(handle));
        }
    });
    return generations;
}

std::vector<Entity> detail::implied_free_slots(const Snapshot& snapshot) {
    const Generations generations = past_dead_handles(snapshot, true);
    std::vector<Entity> slots;
    slots.reserve(generations.size());
    for (const auto& [index, generation] : generations) slots.emplace_back(index, generation);
    return slots;
}

} // namespace stele
