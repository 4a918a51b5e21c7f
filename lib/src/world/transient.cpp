#include "world/transient.hpp"

namespace stele::detail {
namespace {

/// Calls `visit(range, rows in it)` for the ranges whose objects a rewrite replaces.
template <class Visit>
void each_rewritten(const LiveColumn::Rewrite& rewrite, const LiveTable* table,
                    const Visit& visit) {
    if (!rewrite.column->type().plan().transient) return;
    const std::size_t rows = table == nullptr ? 1 : table->size;
    if (rewrite.wanted.empty()) {
        for (std::size_t i = 0; i < ranges_for(rows); ++i) visit(i, rows_in_range(rows, i));
        return;
    }
    for (const std::uint32_t range : rewrite.ranges) {
        if (const std::size_t count = rows_in_range(rows, range)) visit(range, count);
    }
}

} // namespace

void drop_transient(Core& core) {
    for (LiveRelation* relation : core.relations) {
        if (!relation->transient()) continue;
        relation->each_list(
            [&](Entity source) { relation->drop_pairs(source, Happening::removed); });
    }
    for (Aspect* aspect : core.aspects) {
        if (!aspect->transient) continue;
        for (TableData* table : aspect->ordered) {
            if (table->size != 0) {
                aspect->move_all(aspect->table(table->id), aspect->table(nowhere));
            }
        }
    }
    const std::vector<Location>& locals = core.main->locals;
    for (std::uint32_t i = 1; core.local_size != 0; ++i) {
        if (locals[i].table == nowhere) continue;
        core.free_slot({Entity::first_local_index + i, locals[i].generation});
    }
    for (LiveReader* reader : core.readers) {
        if (reader->transient()) reader->apply({{}, EventLog()});
    }
}

void evict_transient(Core& core, std::vector<Entity> gone) {
    for (std::size_t done = 0; done != gone.size(); ++done) {
        const Entity victim = gone[done];
        if (!core.alive(victim)) continue;
        for (LiveRelation* relation : core.relations) {
            if (!relation->transient()) continue;
            relation->drop_pairs(victim, Happening::source_despawned);
            while (const std::uint32_t first = relation->sources(victim).first) {
                const Entity source = relation->tenant(first);
                if (relation->policy_for(source) == Cleanup::cascade) gone.push_back(source);
                relation->remove(source, victim, Happening::target_despawned, true);
            }
        }
        for (Aspect* aspect : core.aspects) {
            if (aspect->transient) aspect->leave(victim);
        }
        if (victim.is_local()) core.free_slot(victim);
    }
    for (LiveRelation* relation : core.relations) relation->sweep();
}

void drop_untimely_pairs(Core& core) {
    const std::vector<Location>& slots = core.main->locations;
    std::vector<Entity> untimely;
    for (LiveRelation* relation : core.relations) {
        if (!relation->transient() || relation->options().on_target_despawn != Cleanup::ignore) {
            continue;
        }
        relation->each_list([&](Entity source) {
            const PairList list = relation->pairs(source);
            untimely.clear();
            for (std::uint32_t i = 0; i < list.size; ++i) {
                const Entity target = list.targets[i];
                if (list.links[i].previous == PairHead::detached && !target.is_local() &&
                    target.generation() >= slots[target.index()].generation) {
                    untimely.push_back(target);
                }
            }
            for (const Entity target : untimely) {
                relation->remove(source, target, Happening::target_despawned, true);
            }
        });
        relation->sweep();
    }
}

void KeptFields::set_aside(const LiveColumn::Rewrite& rewrite, const LiveTable* table) {
    const ObjectType& type = rewrite.column->type();
    each_rewritten(rewrite, table, [&](std::size_t range, std::size_t count) {
        std::byte* object = memory_.emplace_back(type, count).data();
        for (std::size_t i = 0; i < count; ++i, object += type.size()) {
            const std::size_t row = range * page_rows + i;
            type.replace(object, rewrite.column->at(row));
            objects_[&type].emplace(table == nullptr ? Entity() : table->entity(row), object);
        }
    });
}

void KeptFields::put_back(const LiveColumn::Rewrite& rewrite, const LiveTable* table,
                          Loader& loader) {
    const ObjectType& type = rewrite.column->type();
    each_rewritten(rewrite, table, [&](std::size_t range, std::size_t count) {
        const std::unordered_map<Entity, std::byte*>& kept = objects_[&type];
        std::vector<Cell> cells = cells_of(rewrite.wanted.range(range).get(), type.plan().type);
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t row = range * page_rows + i;
            const auto old = kept.find(table == nullptr ? Entity() : table->entity(row));
            // If an adapter fails this second time, the row stays as it loaded it the first.
            if (old != kept.end() && (cells.empty() || loader.read(type.plan(), old->second,
                                                                   cells[i].row, cells[i].tail))) {
                type.replace(rewrite.column->at(row), old->second);
            }
        }
    });
}

} // namespace stele::detail
