#include "diff/revision.hpp"

#include "evolve/remap.hpp"
#include "snapshot/draft.hpp"
#include "snapshot/footprint.hpp"
#include "types/limits.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

template <class Edits>
bool is_edited(const ByName<Edits>& all, std::string_view type, Entity entity) {
    const auto found = all.find(type);
    return found != all.end() && found->second.contains(entity);
}

class Reviser {
  public:
    Reviser(const Revision& revision, const std::optional<Limits>& limits)
        : revision_(revision),
          draft_(std::make_shared<const Schema>(SchemaAccess::unbound(revision.schema))),
          free_(revision.free_slots) {
        draft_.limits = limits;
        if (limits) draft_.room = limits->max_bytes;
        draft_.implies_free_slots = false;
    }

    Result<Snapshot> run() {
        for (const Entity entity : revision_.base.entities()) {
            if (!revision_.despawned.contains(entity)) draft_.enrol(id(entity));
        }
        for (const Entity entity : revision_.spawned) draft_.enrol(entity);
        for (const SectionRef& section : state_of(revision_.base).sections) {
            STELE_TRY(keep(*section));
        }
        STELE_TRY(add_edits());
        for (const Pile& pile : draft_.piles) {
            for (const Item& item : pile.items) {
                if (item.target && !draft_.roster.alive(item.target)) {
                    raise_slot(free_, item.target.index(), generation_after(item.target));
                }
            }
        }
        // Which tables and lists there are is known only once it has been put together.
        Result<Snapshot> plain = build();
        return plain && arrange(*plain) ? build() : plain;
    }

  private:
    [[nodiscard]] Entity id(Entity entity) const { return mapped(revision_.renumbered, entity); }

    Result<Snapshot> build() {
        for (const auto& [index, generation] : free_) {
            draft_.free_slots[index] = {index, generation};
        }
        return assemble(draft_);
    }

    Result<void> push(Pile& pile, Entity owner, Entity target, const Value& value) {
        Result<void> pushed = pile.push(owner, target, value, &draft_.room);
        return pushed || pushed.error().code() != ErrorCode::limit ? pushed
                                                                   : too_many_bytes(*draft_.limits);
    }

    Result<void> copy(Pile& pile, Entity owner, Entity target, Cell cell) {
        const Type& type = pile.declared->type;
        if (revision_.renumbered.empty() || !holds_entities(type)) {
            pile.copy(id(owner), id(target), cell);
            return {};
        }
        return push(
            pile, id(owner), id(target),
            remapped(type, read_value(type, cell), [&](Entity handle) { return id(handle); }));
    }

    static Result<void> each_cell(const Section& section, std::size_t column,
                                  FunctionRef<Result<void>(Cell)> visit) {
        Result<void> outcome;
        section.columns[column].each_range([&](std::uint32_t, const Range& range) {
            for (const Cell cell : cells_of(&range, section.shape->columns[column].row)) {
                if (outcome) outcome = visit(cell);
            }
        });
        return outcome;
    }

    Result<void> keep(const Section& section) {
        const SectionKind kind = section.shape->kind;
        for (const DeclarationRef& type : section.shape->types) {
            Pile* pile = draft_.pile(type->role, type->name);
            if (pile == nullptr || pile->declared->type != type->type) continue;
            if (kind == SectionKind::table) {
                if (type->role == Role::component) STELE_TRY(keep_component(section, *pile));
            } else if (kind == SectionKind::pairs) {
                STELE_TRY(keep_pairs(section, *pile));
            } else if (kind == SectionKind::resource || !revision_.unread.contains(type->name)) {
                STELE_TRY(
                    each_cell(section, 0, [&](Cell cell) { return copy(*pile, {}, {}, cell); }));
            }
        }
        return {};
    }

    Result<void> keep_component(const Section& table, Pile& pile) {
        const Entities ids = heads_of<Entity>(table.columns[0]);
        std::size_t row = 0;
        // A tag has no column, so it goes through the rows by that of the entities.
        return each_cell(table, table.shape->column_of(*pile.declared), [&](Cell cell) {
            const Entity owner = ids[row++];
            const bool kept = !revision_.despawned.contains(owner) &&
                              !is_edited(revision_.components, pile.declared->name, owner);
            return kept ? copy(pile, owner, {}, cell) : Result<void>();
        });
    }

    Result<void> keep_pairs(const Section& pairs, Pile& pile) {
        return each_cell(pairs, 0, [&](Cell cell) {
            const auto head = load_as<PairHead>(cell.row);
            const bool kept = !revision_.despawned.contains(head.source) &&
                              !is_edited(revision_.pairs, pile.declared->name, head.source);
            return kept ? copy(pile, head.source, head.target, payload_of(cell)) : Result<void>();
        });
    }

    Result<void> add_edits() {
        for (const auto& [name, values] : revision_.components) {
            for (const auto& [owner, value] : values) {
                if (value) STELE_TRY(push(*draft_.pile(Role::component, name), owner, {}, *value));
            }
        }
        for (const auto& [name, lists] : revision_.pairs) {
            for (const auto& [source, pairs] : lists) {
                for (const Pair& pair : pairs) {
                    STELE_TRY(push(*draft_.pile(Role::relation, name), source, pair.target,
                                   pair.payload));
                }
            }
        }
        for (const auto& [name, value] : revision_.resources) {
            STELE_TRY(push(*draft_.pile(Role::resource, name), {}, {}, value));
        }
        for (const auto& [name, events] : revision_.unread) {
            for (const Value& event : events) {
                STELE_TRY(push(*draft_.pile(Role::reader, name), {}, {}, event));
            }
        }
        return {};
    }

    /// Returns whether anything is to be otherwise than in `plain`.
    bool arrange(const Snapshot& plain) {
        bool differs = false;
        for (const Table& table : plain.tables()) {
            const Entities rows = put_first(table.entities, revision_.order_rows(table));
            if (rows == table.entities) continue;
            draft_.order_rows(rows, table.aspect);
            differs = true;
        }
        for (Pile& pile : draft_.piles) {
            const Declaration& relation = *pile.declared;
            if (relation.role != Role::relation) continue;
            for (const Entity target : plain.all_targets(relation.name)) {
                const Entities sources = plain.sources(relation.name, target);
                if (sources.size() == 1) continue;
                Entities order =
                    put_first(sources, revision_.order_sources(relation, target, sources));
                if (order == sources) continue;
                pile.orders[target] = {std::move(order), SnapshotBuilder::Strangers::refuse};
                differs = true;
            }
        }
        if (!revision_.buries_handles) return differs;
        for (const auto& [index, generation] : past_dead_handles(plain, true)) {
            differs = differs || generation > generation_of(free_, index);
            raise_slot(free_, index, generation);
        }
        return differs;
    }

    const Revision& revision_;
    Draft draft_;
    Generations free_;
};

template <class T, class Id>
std::vector<T> ranked(std::vector<T> all, const Entities& first, const Id& id_of) {
    if (first.empty() || std::ranges::equal(all, first, {}, id_of)) return all;
    std::unordered_map<Entity, std::size_t> places;
    for (std::size_t i = 0; i < all.size(); ++i) places.emplace(std::invoke(id_of, all[i]), i);
    std::vector<T> ordered;
    std::vector<bool> taken(all.size());
    for (const Entity entity : first) {
        const auto place = places.extract(entity);
        if (place.empty()) continue;
        taken[place.mapped()] = true;
        ordered.push_back(std::move(all[place.mapped()]));
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (!taken[i]) ordered.push_back(std::move(all[i]));
    }
    return ordered;
}

} // namespace

Result<Snapshot> revise(const Revision& revision, const std::optional<Limits>& limits) {
    const Result<Snapshot> revised = Reviser(revision, limits).run();
    STELE_TRY(revised);
    return revised->with_metadata(revision.base.metadata());
}

Entities put_first(const Entities& all, const Entities& first) {
    return ranked(all, first, std::identity());
}

std::vector<Pair> put_first(std::vector<Pair> all, const Entities& first) {
    return ranked(std::move(all), first, &Pair::target);
}

Entities targets_of(const std::vector<Pair>& pairs) {
    Entities targets(pairs.size());
    std::ranges::transform(pairs, targets.begin(), &Pair::target);
    return targets;
}

void each_handle(const Value& value, FunctionRef<void(Entity)> visit) {
    if (value.kind() == Value::Kind::list) {
        for (const Value& item : value.items()) each_handle(item, visit);
    } else if (value.kind() == Value::Kind::object) {
        for (const Value::Member& member : value.members()) each_handle(member.value, visit);
    } else if (value.kind() == Value::Kind::entity && value.as_entity()) {
        visit(value.as_entity());
    }
}

Entities holders_of(const Snapshot& snapshot, const Declaration& type) {
    if (type.role > Role::relation) return Entities(type.role == Role::resource ? 1 : 0);
    Entities holders;
    for (const SectionRef& section : state_of(snapshot).sections) {
        if (section->shape->kind != SectionKind::table || !section->shape->has(type)) continue;
        const Entities ids = heads_of<Entity>(section->columns[0]);
        holders.insert(holders.end(), ids.begin(), ids.end());
    }
    return holders;
}

std::string table_name(std::string_view aspect, std::span<const Value> components,
                       std::span<const Value> relations) {
    std::string name(aspect);
    // No name has a control character.
    for (const Value& component : components) name += '\1' + component.as_string();
    for (const Value& relation : relations) name += '\2' + relation.as_string();
    return name;
}

std::string table_name(const Table& table) {
    std::vector<Value> components;
    std::vector<Value> relations;
    for (const Declaration* type : table.types) {
        (type->role == Role::component ? components : relations).emplace_back(type->name);
    }
    return table_name(table.aspect, components, relations);
}

ByName<Entities> rows_by_table(const Snapshot& snapshot) {
    ByName<Entities> rows;
    for (Table& table : snapshot.tables()) rows[table_name(table)] = std::move(table.entities);
    return rows;
}

} // namespace stele::detail
