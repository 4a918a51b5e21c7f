#include "world/live_resource.hpp"

#include "world/core.hpp"

namespace stele::detail {

LiveResource::LiveResource(const SchemaEntry& entry, Core& owner)
    : LiveType(entry, owner), shape(make_shape(SectionKind::resource, {declared})),
      column(objects) {
    // A run-time type has no constructor to give it its zero.
    const Objects first = entry.storable == nullptr ? from_value({}, {}) : Objects(objects, 1);
    column.reallocate(0, 1);
    if (objects.size() != 0) objects.move(column.at(0), first.data(), 1);
    column.touch(0);
    columns = {&column};
}

LiveResource::~LiveResource() {
    if (objects.size() != 0) objects.destroy(column.at(0), 1);
}

SectionRef LiveResource::capture(const Saver& saver) {
    if (saved()) {
        return reuse_section(captured, shape, {column.capture(1, saver.of_resources())},
                             saver.commits());
    }
    if (captured != nullptr) return captured;
    return reuse_section(
        captured, shape,
        {write_column(1, declared->type, {}, [](RowWriter&, std::size_t, std::size_t) {})},
        saver.commits());
}

} // namespace stele::detail
