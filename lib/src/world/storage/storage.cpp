#include "world/storage/storage.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Calls `visit(entity, location)` for each slot that is in a table.
template <class Visit> Result<void> each_located(const AspectData& aspect, const Visit& visit) {
    for (const bool local : {false, true}) {
        const Locations& slots = local ? aspect.locals : aspect.locations;
        for (std::uint32_t i = 0; i < slots.size(); ++i) {
            if (slots[i].table == no_table) continue;
            const Entity entity((local ? Entity::first_local_index : 0) + i, slots.generation(i));
            STELE_TRY(visit(entity, slots[i]));
        }
    }
    return {};
}

/// It trusts no index before it has checked it.
Result<void> check_aspect(const Aspect& aspect, const Aspect& main) {
    std::size_t rows = 0;
    for (const TableData* each : aspect.ordered) rows += each->size;
    std::size_t active = 0;
    for (std::uint32_t id = first_table; id < aspect.id_end(); ++id) {
        active += aspect.has_table(id) && !aspect.table(id).inactive() ? 1U : 0U;
    }
    if (aspect.ordered.size() != active || !std::ranges::is_sorted(aspect.ordered, table_before)) {
        return invalid("the tables are out of order");
    }
    STELE_TRY(each_located(aspect, [&](Entity entity, Location at) -> Result<void> {
        if (&aspect == &main && at.table < first_table) return {};
        if (!aspect.has_table(at.table) || at.row >= aspect.table(at.table).size ||
            aspect.table(at.table).entity(at.row) != entity) {
            return invalid(entity, " is not in the row that its slot names");
        }
        if (main.find(entity).table < local_table || (entity.is_local() && !aspect.transient)) {
            return invalid(entity, " cannot be in ", aspect.table(at.table).shape->label());
        }
        --rows;
        return {};
    }));
    if (rows != 0) return invalid("a table has a row that no slot names");
    return {};
}

} // namespace

STELE_DETAIL_NOINLINE void Storage::tidy_aspects() {
    untidy_ = false;
    for (Aspect* each : aspects) each->tidy();
}

Result<void> Storage::check(std::size_t reserved) const {
    STELE_TRY(slots.check());
    STELE_TRY(local_slots.check());
    std::array<std::size_t, 2> living{};
    STELE_TRY(each_located(main, [&](Entity entity, Location location) -> Result<void> {
        ++living[entity.is_local() ? 1 : 0];
        reserved -= location.table == reserved_table ? 1 : 0;
        if (location.table != reserved_table &&
            entity.is_local() != (location.table == local_table)) {
            return invalid(entity, " is in the wrong table for its index");
        }
        return {};
    }));
    if (living[0] != size || living[1] != local_size || reserved != 0) {
        return invalid("the count of entities is wrong");
    }
    for (const Aspect* each : aspects) STELE_TRY(check_aspect(*each, main));
    return {};
}

} // namespace stele::detail
