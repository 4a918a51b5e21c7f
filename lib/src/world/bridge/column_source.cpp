#include "world/bridge/column_source.hpp"

#include "world/bridge/column_capture.hpp"
#include "world/capture/capture.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

/// `present` is null if everything differs.
bool section_differs(const State* present, const State& wanted, const Shape& shape) {
    if (present == nullptr) return true;
    const auto hash_in = [&](const State& state) {
        const SectionRef section = section_in(state, shape);
        return section == nullptr ? 0 : section->hash();
    };
    return hash_in(*present) != hash_in(wanted);
}

/// The ranges of the snapshot's table in which a column differs from the game's, ascending.
std::vector<std::uint32_t> changed_ranges(const Section* present, const Section* wanted) {
    std::vector<std::uint32_t> ranges;
    for (std::size_t i = 0; wanted != nullptr && i < wanted->columns.size(); ++i) {
        Column::each_change(column_of(present, i), wanted->columns[i],
                            [&](std::uint32_t index, const Range*, const Range* after) {
                                if (after != nullptr) ranges.push_back(index);
                            });
    }
    std::ranges::sort(ranges);
    ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
    return ranges;
}

Column id_column(const ColumnSource& source, const std::string_view* component) {
    const BridgedTable& table = component == nullptr
                                    ? source.types.entities
                                    : source.types.find(Role::component, {*component, {}});
    return column_of(section_in(source.wanted, *table.shape).get());
}

} // namespace

const State* ColumnSource::compared() {
    if (!keeps_transient) return nullptr;
    // A game that cannot be saved can still be restored.
    if (!present) present = capture();
    return present->has_value() ? &state_of(**present) : nullptr;
}

void detail::hand_over_fields(const BridgedType& type, void* old, void* fresh) {
    swap_kept(type.plan, old, fresh, {true, true, type.context});
}

void ColumnReader::fail(Error error) {
    if (!source_.error) source_.error = std::move(error);
}

bool ColumnReader::failed() const { return source_.error.has_value(); }
bool ColumnReader::keeps_transient() const { return source_.keeps_transient; }
bool ColumnReader::is_repeat() const { return source_.is_repeat; }

std::size_t ColumnReader::count(const std::string_view* component) const {
    return id_column(source_, component).rows();
}

void ColumnReader::get_ids(const std::string_view* component, TakeIds take) {
    Entities some;
    id_column(source_, component).each_range([&](std::uint32_t, const Range& range) {
        if (failed()) return;
        // A range of ids is one page.
        some.resize(range.rows);
        copy_bytes(some.data(), range.leaves[0].page->data.get(), range.rows * sizeof(Entity));
        const Result<void> fits = check_indices(some, source_.options);
        fits ? take(some, source_.options.context) : fail(fits.error());
    });
}

std::vector<Entity> ColumnReader::free_slots() {
    Entities all = heads_of<Entity>(column_of(source_.wanted.find(SectionKind::free_slots)));
    if (const Result<void> fits = check_indices(all, source_.options); !fits) fail(fits.error());
    return all;
}

void ColumnReader::get_values(const ColumnName& name, bool only_changed, void* objects) {
    const BridgedType& type = source_.types.find(Role::component, name);
    const SectionRef wanted = section_in(source_.wanted, *type.shape);
    if (type.is_tag()) return;
    const State* present = only_changed ? source_.compared() : nullptr;
    const SectionRef old = present == nullptr ? nullptr : section_in(*present, *type.shape);
    Loader loader(type.context, false);
    auto* next = static_cast<std::byte*>(objects);
    for (const std::uint32_t index : changed_ranges(old.get(), wanted.get())) {
        if (failed()) return;
        const Range& range = *wanted->columns[1].range(index);
        const std::size_t done = loader.range(type.plan, next, range);
        if (done != range.rows) {
            const Entity owner = heads_of<Entity>(wanted->columns[0])[index * page_rows + done];
            fail(loader.fault().error(type.name(), owner));
        }
        next += range.rows * type.plan.binding.size;
    }
}

void ColumnReader::get_resource(const ColumnName& name, void* object) {
    const BridgedType& type = source_.types.find(Role::resource, name);
    if (type.is_tag() || failed()) return;
    Loader loader(type.context, false);
    const Range& range = *section_in(source_.wanted, *type.shape)->columns[0].range(0);
    if (loader.range(type.plan, object, range) == 0) fail(loader.fault().error(type.name()));
}

bool ColumnReader::entities_differ() {
    const State* present = source_.compared();
    const auto free_in = [](const State& state) {
        return column_of(state.find(SectionKind::free_slots)).hash();
    };
    return section_differs(present, source_.wanted, *source_.types.entities.shape) ||
           free_in(*present) != free_in(source_.wanted);
}

bool ColumnReader::resource_differs(std::string_view name) {
    const BridgedType& type = source_.types.find(Role::resource, {name, {}});
    return section_differs(source_.compared(), source_.wanted, *type.shape);
}

ColumnChanges ColumnReader::changes(std::string_view name) {
    const Shape& shape = *source_.types.find(Role::component, {name, {}}).shape;
    const State* present = source_.compared();
    const SectionRef old = present == nullptr ? nullptr : section_in(*present, shape);
    const SectionRef wanted = section_in(source_.wanted, shape);
    ColumnChanges found{present == nullptr ||
                        column_of(old.get()).hash() != column_of(wanted.get()).hash()};
    for (const std::size_t index : changed_ranges(old.get(), wanted.get())) {
        const std::size_t first = index * page_rows;
        found.rows.push_back({first, first + rows_in_range(wanted->rows(), index)});
    }
    return found;
}

const BridgedType* ColumnReader::type_with_kept_fields(Role role, const ColumnName& name) const {
    const BridgedType& type = source_.types.find(role, name);
    return type.plan.transient || type.plan.immutable ? &type : nullptr;
}

} // namespace stele
