#include "snapshot/graph.hpp"

namespace stele {

using namespace detail;

std::vector<Entity> implied_free_slots(const Snapshot& snapshot) {
    const State& state = state_of(snapshot);
    const Places places = Places::of(state).value();
    std::map<std::uint32_t, std::uint32_t> generations;
    const auto mention = [&](Entity handle) {
        if (!handle || handle.is_local() || places.in_use(handle.index())) {
            return;
        }
        std::uint32_t& next = generations[handle.index()];
        next = std::max(next, handle.generation() == Entity::retired ? Entity::retired
                                                                     : handle.generation() + 1);
    };
    SeenRanges seen;
    for (const SectionRef& section : state.sections) {
        for (std::size_t i = 0; i < section->columns.size(); ++i) {
            const Shape::ColumnType& column = section->shape->columns[i];
            if (column.owner == nullptr || !column.row.holds_entities()) continue;
            section->columns[i].each_range([&](std::uint32_t, const Range& range) {
                for (Cell cell : cells_of(&range, column.row)) {
                    each_entity(column.row, cell.row, cell.tail, seen, mention);
                }
            });
        }
    }
    std::vector<Entity> slots;
    slots.reserve(generations.size());
    for (const auto& [index, generation] : generations) slots.emplace_back(index, generation);
    return slots;
}

} // namespace stele
