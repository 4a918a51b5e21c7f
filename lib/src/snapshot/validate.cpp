#include "snapshot/validate.hpp"

#include "snapshot/graph.hpp"
#include "types/event_row.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

bool well_formed(const Shape& shape) {
    const auto only = [&](Role role) {
        return shape.types.size() == 1 && shape.types[0]->role == role;
    };
    switch (shape.kind) {
    case SectionKind::free_slots: return shape.types.empty();
    case SectionKind::pairs: return only(Role::relation);
    case SectionKind::resource: return only(Role::resource);
    case SectionKind::unread: return only(Role::reader);
    default: break;
    }
    for (std::size_t i = 0; i < shape.types.size(); ++i) {
        const Declaration& type = *shape.types[i];
        if (type.role > Role::relation || type.options.aspect != shape.aspect()) return false;
        if (i != 0 && !comes_before(*shape.types[i - 1], type)) return false;
    }
    return true;
}

const char* check_events(const Section& section, const Section* known) {
    const Type& type = section.shape->columns[0].row;
    const char* problem = nullptr;
    Column::each_change(known == nullptr ? Column() : known->columns[0], section.columns[0],
                        [&](std::uint32_t, const Range*, const Range* range) {
                            for (const Cell cell : cells_of(range, type)) {
                                if (problem == nullptr) problem = event_problem(type, cell.row);
                            }
                        });
    return problem;
}

Result<void> check_section(const Section& section, const Section* known) {
    const Shape& shape = *section.shape;
    if (!well_formed(shape)) {
        return invalid("the types of ", shape.label(), " do not belong together");
    }
    const std::size_t rows = shape.kind == SectionKind::resource ? 1 : section.rows();
    for (std::size_t i = 0; i < shape.columns.size(); ++i) {
        const Column& column = section.columns[i];
        const char* problem = column.rows() != rows
                                  ? "a column has the wrong number of rows"
                                  : check_column(column, shape.columns[i].row, shape.keying(),
                                                 known == nullptr ? Column() : known->columns[i]);
        if (problem == nullptr && shape.kind == SectionKind::unread) {
            problem = check_events(section, known);
        }
        if (problem != nullptr) {
            return invalid(i == 0 ? "" : shape.columns[i].owner->name + " in ", shape.label(), ": ",
                           problem);
        }
    }
    return {};
}

Result<void> check_free_slots(const State& state, Places& places) {
    const Section* section = state.find(SectionKind::free_slots);
    if (section == nullptr) return {};
    for (const Entity next : heads_of<Entity>(section->columns[0])) {
        if (next.generation() == 0 || places.in_use(next.index())) {
            return invalid("slot ", next.index(), " cannot be listed as free");
        }
        places.set_free(next);
    }
    return {};
}

/// A source has its relation's marker, and nothing else has. `marked` numbers the tables that have
/// it, as `Places` does.
Result<void> check_relation(const State& state, const Declaration& relation,
                            std::span<const std::uint32_t> marked, const Places& places) {
    std::size_t unclaimed = 0;
    for (const std::uint32_t number : marked) unclaimed += state.sections[number - 1]->rows();
    const Section* pairs = state.find(SectionKind::pairs, relation.name);
    const RelationOptions& options = relation.options;
    PairHead last;
    const auto check = [&](const PairHead& pair) -> Result<void> {
        const auto fault = [&](const auto&... parts) {
            return invalid(relation.name, " of ", pair.source, ": ", parts...);
        };
        if (!std::ranges::binary_search(marked, places.find(pair.source, options.aspect).section)) {
            return fault("the source is not in a table of sources");
        }
        if (pair.source != last.source) {
            --unclaimed;
        } else if (options.exclusive) {
            return fault("the relation is exclusive, but has both ", last.target, " and ",
                         pair.target, " as targets");
        }
        if (!pair.target) return fault("the target is null");
        if (pair.source == pair.target && !options.allow_self) {
            return fault("it is its own target, which needs allow_self");
        }
        const bool alive = places.alive(pair.target);
        if (!alive && options.on_target_despawn != Cleanup::ignore) {
            return fault("the target ", pair.target, " is not alive");
        }
        if (!alive && !places.is_past(pair.target)) {
            return fault("the target ", pair.target,
                         " has not lived yet: its slot is at an earlier generation");
        }
        if (alive == (pair.previous == PairHead::detached)) {
            return fault("the sources of ", pair.target, " disagree with it");
        }
        return {};
    };
    if (pairs != nullptr) {
        for (const PairHead& pair : heads_of<PairHead>(pairs->columns[0])) {
            STELE_TRY(check(pair));
            last = pair;
        }
        STELE_TRY(SourceLists::of(*pairs));
    }
    if (unclaimed != 0) {
        return invalid("a table of sources of ", relation.name, " holds an entity with no pair");
    }
    return {};
}

/// A row counts again for each marker that it has.
std::uint64_t graph_weight(const Shape& shape) {
    if (shape.kind != SectionKind::table) return shape.kind < SectionKind::resource ? 1 : 0;
    const auto markers = std::ranges::count(shape.types, Role::relation, &Declaration::role);
    return 1 + static_cast<std::uint64_t>(markers);
}

} // namespace

Result<void> check_graph(const State& state) {
    Result<Places> places = Places::of(state);
    STELE_TRY(places);
    STELE_TRY(check_free_slots(state, *places));
    std::map<std::string_view, std::vector<std::uint32_t>> marked;
    for (std::uint32_t i = 0; i < state.sections.size(); ++i) {
        const Shape& shape = *state.sections[i]->shape;
        if (shape.kind != SectionKind::table) continue;
        for (const DeclarationRef& type : shape.types) {
            if (type->role == Role::relation) marked[type->name].push_back(i + 1);
        }
    }
    for (const Declaration* relation : state.schema->declarations(Role::relation)) {
        STELE_TRY(check_relation(state, *relation, marked[relation->name], *places));
    }
    return {};
}

const char* event_problem(const Type& type, const std::byte* row) {
    if (!load_as<Entity>(row + EventRow::source) || !load_as<Entity>(row + EventRow::target)) {
        return "an event lacks its source or its target";
    }
    const auto happening = load_as<Happening>(row + EventRow::happening);
    if (happening > Happening::target_despawned) return "an event is of no known kind";
    if (type.row_size() > EventRow::has_payload &&
        load_as<bool>(row + EventRow::has_payload) == (happening == Happening::changed)) {
        return "a change has no value, and every other event has one";
    }
    return nullptr;
}

Result<void> check_sections(const State& state, const State& known) {
    const auto repeat =
        std::ranges::adjacent_find(state.sections, [](const SectionRef& a, const SectionRef& b) {
            return !comes_before(*a->shape, *b->shape);
        });
    if (repeat != state.sections.end()) {
        return invalid((*repeat)->shape->label(), " is stored twice");
    }

    Result<void> outcome;
    each_section(known, state, [&](const Section* before, const Section* after) {
        if (!outcome || after == nullptr) return;
        if (before == nullptr || before->hash != after->hash) {
            outcome = check_section(*after, before);
        }
    });
    STELE_TRY(outcome);
    for (const Declaration* resource : state.schema->declarations(Role::resource)) {
        if (state.find(SectionKind::resource, resource->name) == nullptr) {
            return invalid("the resource ", resource->name, " has no value");
        }
    }
    return {};
}

GraphRows graph_rows(const State& state, const State& known) {
    GraphRows rows;
    each_section(known, state, [&](const Section* before, const Section* after) {
        const std::uint64_t weight = graph_weight(*(after == nullptr ? before : after)->shape);
        if (weight == 0) return;
        if (before != nullptr) rows.known += weight * before->rows();
        Column::each_change(before == nullptr ? Column() : before->columns[0],
                            after == nullptr ? Column() : after->columns[0],
                            [&](std::uint32_t, const Range* from, const Range* to) {
                                if (from != nullptr) rows.changed += weight * from->rows;
                                if (to != nullptr) rows.changed += weight * to->rows;
                            });
    });
    return rows;
}

Result<void> validate(const State& state, const State& known) {
    STELE_TRY(check_sections(state, known));
    return graph_rows(state, known).changed == 0 ? Result<void>() : check_graph(state);
}

} // namespace stele::detail

stele::Result<void> stele::verify(const Snapshot& snapshot) {
    return detail::validate(detail::state_of(snapshot), detail::state_of(Snapshot()));
}
