#include "diff/renumber.hpp"

#include <algorithm>

namespace stele::detail {

Occupants::Occupants(const Snapshot& snapshot)
    : free_(free_generations(snapshot)), mentioned_(past_dead_handles(snapshot)) {
    for (const Entity entity : snapshot.entities()) tenants_[entity.index()] = entity;
}

Entity FreshIds::take() {
    for (;;) {
        ++index_;
        std::uint32_t generation = 0;
        for (const Occupants* world : worlds_) {
            generation =
                world->in(index_)
                    ? Entity::retired
                    : std::max({generation, world->next(index_), world->past_mentions(index_)});
        }
        if (generation != Entity::retired) return {index_, generation};
    }
}

Result<void> renumber(Snapshot& snapshot, IdMap ids) {
    std::erase_if(ids, [](const auto& entry) { return entry.first == entry.second; });
    if (ids.empty()) return {};
    Revision revision{.base = snapshot,
                      .schema = snapshot.schema(),
                      .renumbered = std::move(ids),
                      .free_slots = free_generations(snapshot),
                      .buries_handles = true};
    IdMap old_ids;
    for (const auto& [from, to] : revision.renumbered) {
        if (!snapshot.alive(from)) continue;
        old_ids.emplace(to, from);
        revision.free_slots[from.index()] = from.generation();
    }
    const auto moved = [&](Entities list, bool ordered) {
        if (!ordered && std::ranges::is_sorted(list)) return Entities();
        for (Entity& entity : list) entity = mapped(revision.renumbered, entity);
        return list;
    };
    const ByName<Entities> rows = rows_by_table(snapshot);
    revision.order_rows = [&](const Table& table) {
        return moved(rows.at(table_name(table)), false);
    };
    revision.order_sources = [&](const Declaration& relation, Entity target, const Entities&) {
        return moved(snapshot.sources(relation.name, mapped(old_ids, target)),
                     relation.options.ordered);
    };
    const Result<Snapshot> revised = revise(revision, std::nullopt);
    STELE_TRY(revised);
    snapshot = *revised;
    return {};
}

} // namespace stele::detail
