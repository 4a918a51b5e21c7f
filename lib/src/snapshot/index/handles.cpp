#include "snapshot/index/handles.hpp"

#include "snapshot/pages/state.hpp"

namespace stele::detail {

bool can_hold_dead_handles(const Declaration& type) {
    return holds_entities(type.type) || type.options.on_target_despawn == Cleanup::ignore;
}

void each_handle(const Snapshot& snapshot, FunctionRef<void(Entity)> visit) {
    const auto mention = [&](Entity handle) {
        if (handle && !handle.is_local()) visit(handle);
    };
    SeenRanges seen;
    for (const SectionRef& section : state_of(snapshot).sections) {
        for (std::size_t i = 0; i < section->columns.size(); ++i) {
            const Shape::ColumnType& column = section->shape->columns[i];
            if (column.owner == nullptr || !can_hold_dead_handles(*column.owner)) continue;
            section->columns[i].each_range([&](std::uint32_t, const Range& range) {
                for (Cell cell : cells_of(&range, column.row)) {
                    each_entity(column.row, cell.row, cell.tail, mention, &seen);
                }
            });
        }
    }
}

} // namespace stele::detail
