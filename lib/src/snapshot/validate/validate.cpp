#include "snapshot/validate/validate.hpp"

#include "schema/event_row.hpp"
#include "snapshot/pages/shifted_rows.hpp"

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

const char* check_events(const Column& events, const Type& type, const Column& known) {
    const char* problem = nullptr;
    Column::each_change(known, events, [&](std::uint32_t, const Range*, const Range* range) {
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
        // A suffix is made of the rows of its source, by the code that makes all pages.
        const Column column = source_of(section.columns[i]).column;
        const Column passed = source_of(column_of(known, i)).column;
        const char* problem =
            section.columns[i].rows() != rows
                ? "a column has the wrong number of rows"
                : check_column(column, shape.columns[i].row, shape.keying(), passed);
        if (problem == nullptr && shape.kind == SectionKind::unread) {
            problem = check_events(column, shape.columns[i].row, passed);
        }
        if (problem != nullptr) {
            return invalid(i == 0 ? "" : shape.columns[i].owner->name + " in ", shape.label(), ": ",
                           problem);
        }
    }
    return {};
}

} // namespace

const char* event_problem(const Type& type, const std::byte* row) {
    if (!load_as<Entity>(row + EventRow::source) || !load_as<Entity>(row + EventRow::target)) {
        return "an event lacks its source or its target";
    }
    const auto happening = load_as<Happening>(row + EventRow::happening);
    if (happening > Happening::target_despawned) return "an event is of no known kind";
    if (row_size(type) > EventRow::has_payload &&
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
        if (before == nullptr || before->hash() != after->hash()) {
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

} // namespace stele::detail

stele::Result<void> stele::verify(const Snapshot& snapshot) {
    using namespace detail;
    STELE_TRY(check_sections(state_of(snapshot), state_of(Snapshot())));
    return check_graph(state_of(snapshot));
}
