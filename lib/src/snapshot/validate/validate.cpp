#include "snapshot/validate/validate.hpp"

#include "base/parallel.hpp"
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

/// One column of a well-formed section.
struct ColumnCheck {
    const Section* section;
    const Section* known;
    std::size_t index;
    const char* problem = nullptr;

    void run() {
        const Shape& shape = *section->shape;
        const std::size_t rows = shape.kind == SectionKind::resource ? 1 : section->rows();
        const Type& type = shape.columns[index].row;
        // A suffix is made of the rows of its source, by the code that makes all pages.
        const Column column = source_of(section->columns[index]).column;
        const Column passed = source_of(column_of(known, index)).column;
        problem = section->columns[index].rows() != rows
                      ? "a column has the wrong number of rows"
                      : check_column(column, type, shape.keying(), passed);
        if (problem == nullptr && shape.kind == SectionKind::unread) {
            problem = check_events(column, type, passed);
        }
    }

    [[nodiscard]] Error error() const {
        const Shape& shape = *section->shape;
        return invalid(index == 0 ? "" : shape.columns[index].owner->name + " in ", shape.label(),
                       ": ", problem);
    }
};

/// The first fault in the order of sections and columns, on any number of threads.
Result<void> check_changed_sections(const State& state, const State& known, Threads threads) {
    std::vector<ColumnCheck> checks;
    const Shape* ill_formed = nullptr;
    each_section(known, state, [&](const Section* before, const Section* after) {
        if (ill_formed != nullptr || after == nullptr) return;
        if (before != nullptr && before->hash() == after->hash()) return;
        if (!well_formed(*after->shape)) {
            ill_formed = after->shape.get();
            return;
        }
        for (std::size_t i = 0; i < after->shape->columns.size(); ++i) {
            checks.push_back({after, before, i});
        }
    });
    std::atomic<std::size_t> failed_at = SIZE_MAX;
    for_each_job(checks.size(), threads, [&](std::size_t i) {
        if (i > failed_at) return;
        checks[i].run();
        if (checks[i].problem != nullptr) failed_at = i;
    });
    for (const ColumnCheck& check : checks) {
        if (check.problem != nullptr) return check.error();
    }
    if (ill_formed == nullptr) return {};
    return invalid("the types of ", ill_formed->label(), " do not belong together");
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

Result<void> check_sections(const State& state, const State& known, Threads threads) {
    const auto repeat =
        std::ranges::adjacent_find(state.sections, [](const SectionRef& a, const SectionRef& b) {
            return !comes_before(*a->shape, *b->shape);
        });
    if (repeat != state.sections.end()) {
        return invalid((*repeat)->shape->label(), " is stored twice");
    }

    STELE_TRY(check_changed_sections(state, known, threads));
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
