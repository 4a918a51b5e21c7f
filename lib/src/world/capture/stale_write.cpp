// Finding a write that left no mark.
#include "world/capture/capture.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Of the first row in which two columns of one shape differ; null if that is not known.
Entity first_writer(const Section& tracked, const Section& compared, std::size_t column) {
    const Type& type = compared.shape->columns[column].row;
    Entity found;
    Column::each_change(
        tracked.columns[column], compared.columns[column],
        [&](std::uint32_t index, const Range* old_range, const Range* range) {
            const std::vector<Cell> before = cells_of(old_range, type);
            const std::vector<Cell> after = cells_of(range, type);
            const auto differs = std::ranges::mismatch(after, before, [&](Cell a, Cell b) {
                                     return same_value(type, a, b);
                                 }).in1;
            const std::vector<Cell> owners =
                cells_of(compared.columns[0].range(index).get(), compared.shape->columns[0].row);
            const auto row = static_cast<std::size_t>(differs - after.begin());
            if (!found && row < owners.size()) found = load_as<Entity>(owners[row].row);
        });
    return found;
}

std::string place_of_write(const Section* tracked, const Section* compared) {
    const Shape& shape = *(compared == nullptr ? tracked : compared)->shape;
    if (tracked == nullptr || compared == nullptr || shape.kind >= SectionKind::resource) {
        return shape.label();
    }
    std::size_t column = 0;
    while (tracked->columns[column].hash() == compared->columns[column].hash()) ++column;
    const Declaration* type = shape.columns[column].owner;
    const Entity owner = first_writer(*tracked, *compared, column);
    return cat(type == nullptr ? shape.label() : type->name, owner ? cat(" of ", owner) : "");
}

} // namespace

Result<void> find_stale_write(const Snapshot& tracked, const Snapshot& compared) {
    if (tracked.hash() == compared.hash()) return {};
    std::string place;
    each_section(state_of(tracked), state_of(compared), [&](const Section* a, const Section* b) {
        if (place.empty() && (a == nullptr || b == nullptr || a->hash() != b->hash())) {
            place = place_of_write(a, b);
        }
    });
    return invalid(place, " was written through a reference that was kept past its life; ask for "
                          "it again with edit");
}

bool is_debug_build() {
#ifdef NDEBUG
    return false;
#else
    return true;
#endif
}

} // namespace stele::detail
