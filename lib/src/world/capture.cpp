// From a world to a snapshot.
#include "world/core.hpp"

#include <algorithm>

namespace stele::detail {

SectionRef reuse_section(SectionRef& previous, const ShapeRef& shape,
                         const std::vector<Column>& columns, bool tracking) {
    if (previous != nullptr &&
        std::ranges::equal(previous->columns, columns, {}, &Column::root, &Column::root)) {
        return previous;
    }
    SectionRef section = make_section(shape, columns);
    if (tracking) previous = section;
    return section;
}

SectionRef LiveResource::capture(const Saver& saver) {
    if (saved()) {
        return reuse_section(captured, shape, {column.capture(1, saver)}, saver.tracking());
    }
    if (captured != nullptr) return captured;
    return reuse_section(
        captured, shape,
        {write_column(1, declared->type, {}, [](RowWriter&, std::size_t, std::size_t) {})},
        saver.tracking());
}

Snapshot Core::capture(bool tracking) {
    require_unlocked("take a snapshot");
    const Lock lock(*this);
    const Saver saver(options.context, tracking);
    std::vector<SectionRef> sections{slots.capture(tracking)};
    std::vector<Column> columns;
    for (const auto& entry : aspects) {
        for (TableData* data : entry.second.ordered) {
            auto& table = static_cast<LiveTable&>(*data);
            columns.assign(1, table.ids.capture(table.size, saver));
            for (LiveTable::Stored& part : table.stored) {
                if (part.type->saved()) columns.push_back(part.column.capture(table.size, saver));
            }
            sections.push_back(reuse_section(table.captured, table.shape, columns, tracking));
        }
    }
    for (LiveRelation* relation : relations) sections.push_back(relation->capture(saver));
    for (LiveResource* resource : resources) sections.push_back(resource->capture(saver));
    return make_snapshot(described, std::move(sections));
}

} // namespace stele::detail
