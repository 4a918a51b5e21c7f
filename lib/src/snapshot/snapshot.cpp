// Reading a snapshot by name and entity.
#include <stele/snapshot.hpp>

#include "snapshot/graph.hpp"
#include "snapshot/values.hpp"
#include "types/field_path.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace stele {

using namespace detail;

/// Makes rows reachable without a walk of their page. Each part is built when it is first needed.
class detail::Index {
  public:
    explicit Index(const State& state) : places(Places::of(state).value()) {}

    const Places places;

    const std::vector<Cell>& cells(const Range& range, const Type& type) const {
        const std::scoped_lock lock(mutex_);
        auto found = cells_.find(&range);
        if (found == cells_.end()) found = cells_.emplace(&range, cells_of(&range, type)).first;
        return found->second;
    }

    const SourceLists& lists(const Section& pairs) const {
        const std::scoped_lock lock(mutex_);
        auto found = lists_.find(&pairs);
        if (found == lists_.end()) {
            found = lists_.emplace(&pairs, SourceLists::of(pairs).value()).first;
        }
        return found->second;
    }

    Cell cell(const Column& column, const Type& type, std::size_t row) const {
        const Range& range = *column.range(row / page_rows);
        row %= page_rows;
        if (!is_flat(type) || range.leaves.size() != 1) return cells(range, type)[row];
        return {range.leaves[0].page->data.get() + row * row_size(type), {}};
    }

  private:
    mutable std::mutex mutex_;
    mutable std::unordered_map<const Range*, std::vector<Cell>> cells_;
    mutable std::unordered_map<const Section*, SourceLists> lists_;
};

namespace {

const Index& index_of(const State& state) {
    std::call_once(state.indexed, [&] { state.index = std::make_shared<const Index>(state); });
    return *state.index;
}

const Declaration& declared(const State& state, Role role, std::string_view name) {
    const Declaration* found = state.schema->find(role, name);
    if (found == nullptr) {
        misuse(cat("the snapshot has no ", to_string(role), " named ", quote(name)));
    }
    return *found;
}

/// A tag's cell points nowhere.
std::optional<Cell> find_cell(const State& state, Entity entity, const Declaration& component) {
    const Index& index = index_of(state);
    const Places::Place place = index.places.find(entity, component.options.aspect);
    if (place.section == 0) return std::nullopt;
    const Section& table = *state.sections[place.section - 1];
    if (component.type.is_tag()) {
        return table.shape->has(component) ? std::optional(Cell{}) : std::nullopt;
    }
    const std::size_t column = table.shape->column_of(component);
    if (column == 0) return std::nullopt;
    return index.cell(table.columns[column], component.type, place.row);
}

std::size_t bytes_in(const Column& column) {
    std::size_t bytes = 0;
    column.each_page([&](const Page& page) { bytes += page.size; });
    return bytes;
}

void each_page(const State& state, FunctionRef<void(const Page&)> visit) {
    for (const SectionRef& section : state.sections) {
        for (const Column& column : section->columns) column.each_page(visit);
    }
}

} // namespace

Snapshot::Snapshot() : Snapshot(make_snapshot(std::make_shared<const Schema>(), {})) {}

std::uint64_t Snapshot::hash() const { return state_->hash; }
std::size_t Snapshot::size() const { return state_->size; }
const Schema& Snapshot::schema() const { return *state_->schema; }

const Metadata& Snapshot::metadata() const {
    // Never destroyed: a save can still be under way after the end of `main`.
    static const auto* const none = new Metadata;
    return metadata_ == nullptr ? *none : *metadata_;
}

Snapshot Snapshot::with_metadata(Metadata metadata) const {
    Snapshot copy(state_);
    if (!metadata.empty()) copy.metadata_ = std::make_shared<const Metadata>(std::move(metadata));
    return copy;
}

bool Snapshot::alive(Entity entity) const { return index_of(*state_).places.alive(entity); }

std::vector<Entity> Snapshot::entities() const {
    std::vector<Entity> all;
    all.reserve(size());
    for (const SectionRef& section : state_->sections) {
        if (!section->shape->is_main_table()) continue;
        const std::vector<Entity> ids = heads_of<Entity>(section->columns[0]);
        all.insert(all.end(), ids.begin(), ids.end());
    }
    std::ranges::sort(all, {}, &Entity::index);
    return all;
}

std::vector<const Declaration*> Snapshot::types(Entity entity) const {
    const Places& places = index_of(*state_).places;
    std::vector<const Declaration*> found;
    const auto add = [&](std::string_view aspect) {
        const std::uint32_t section = places.find(entity, aspect).section;
        if (section == 0) return;
        for (const DeclarationRef& type : state_->sections[section - 1]->shape->types) {
            found.push_back(type.get());
        }
    };
    add({});
    for (const auto& [aspect, slots] : places.aspects()) add(aspect);
    std::ranges::sort(
        found, [](const Declaration* a, const Declaration* b) { return comes_before(*a, *b); });
    return found;
}

std::optional<Value> Snapshot::get(Entity entity, std::string_view component) const {
    const Declaration& type = declared(*state_, Role::component, component);
    const std::optional<Cell> cell = find_cell(*state_, entity, type);
    return cell ? std::optional(read_value(type.type, *cell)) : std::nullopt;
}

std::optional<Value> Snapshot::get_field(Entity entity, std::string_view component,
                                         std::string_view path) const {
    const Declaration& type = declared(*state_, Role::component, component);
    const auto parsed = parse_path(type.type, path);
    if (const Fault* fault = std::get_if<Fault>(&parsed)) misuse(fault->error(type.name).message());
    const std::span<const PathStep> steps = std::get<0>(parsed);
    if (steps.empty()) return get(entity, component);
    const Field* wanted = &type.type.fields()[steps[0].index];
    std::optional<Cell> cell = find_cell(*state_, entity, type);
    if (!cell) return std::nullopt;
    Cell at = *cell;
    for (const Field* before = type.type.fields().data(); before != wanted; ++before) {
        at = next_field(before->type, at);
    }
    Value whole = read_value(wanted->type, at);
    Value* part = follow_path(wanted->type, whole, steps.subspan(1));
    return part == nullptr ? std::nullopt : std::optional(std::move(*part));
}

Value Snapshot::resource(std::string_view name) const {
    const Type& type = declared(*state_, Role::resource, name).type;
    return read_value(
        type,
        cells_of(state_->find(SectionKind::resource, name)->columns[0].range(0).get(), type)[0]);
}

std::vector<Pair> Snapshot::pairs(std::string_view relation, Entity source) const {
    const Type& payload = declared(*state_, Role::relation, relation).type;
    const Section* section = state_->find(SectionKind::pairs, relation);
    const Range* range =
        section == nullptr ? nullptr : section->columns[0].range(source.index() / page_rows).get();
    std::vector<Pair> found;
    if (range == nullptr) return found;
    const std::vector<Cell>& cells =
        index_of(*state_).cells(*range, section->shape->columns[0].row);
    for (const Cell cell : std::ranges::equal_range(
             cells, source, {}, [](Cell at) { return load_as<Entity>(at.row); })) {
        found.push_back(
            {source, load_as<PairHead>(cell.row).target, read_value(payload, payload_of(cell))});
    }
    return found;
}

std::vector<Entity> Snapshot::sources(std::string_view relation, Entity target) const {
    const Section* section =
        state_->find(SectionKind::pairs, declared(*state_, Role::relation, relation).name);
    if (section == nullptr || !alive(target)) return {};
    return index_of(*state_).lists(*section).sources(target);
}

std::vector<Entity> Snapshot::all_targets(std::string_view relation) const {
    const Section* section =
        state_->find(SectionKind::pairs, declared(*state_, Role::relation, relation).name);
    std::vector<Entity> found;
    if (section == nullptr) return found;
    for (const PairHead& pair : heads_of<PairHead>(section->columns[0])) {
        if (pair.previous == 0) found.push_back(pair.target);
    }
    std::ranges::sort(found);
    return found;
}

std::vector<Value> Snapshot::unread(std::string_view reader) const {
    const Type& type = declared(*state_, Role::reader, reader).type;
    std::vector<Value> events;
    if (const Section* section = state_->find(SectionKind::unread, reader)) {
        section->columns[0].each_range([&](std::uint32_t, const Range& range) {
            for (const Cell cell : cells_of(&range, type)) events.push_back(read_value(type, cell));
        });
    }
    return events;
}

std::vector<Table> Snapshot::tables() const {
    std::vector<Table> found;
    for (const SectionRef& section : state_->sections) {
        const Shape& shape = *section->shape;
        if (shape.kind != SectionKind::table) continue;
        Table& table = found.emplace_back(
            Table{std::string(shape.aspect()), {}, heads_of<Entity>(section->columns[0])});
        for (const DeclarationRef& type : shape.types) table.types.push_back(type.get());
    }
    return found;
}

std::vector<Entity> Snapshot::free_slots() const {
    const Section* section = state_->find(SectionKind::free_slots);
    return section == nullptr ? std::vector<Entity>() : heads_of<Entity>(section->columns[0]);
}

Usage Snapshot::usage(Role role, std::string_view name) const {
    const Declaration& type = declared(*state_, role, name);
    if (role == Role::input) return {};
    if (role != Role::component) {
        const SectionKind kind = role == Role::relation   ? SectionKind::pairs
                                 : role == Role::resource ? SectionKind::resource
                                                          : SectionKind::unread;
        const Section* section = state_->find(kind, name);
        return section == nullptr ? Usage() : Usage{section->rows(), bytes_in(section->columns[0])};
    }
    Usage usage;
    for (const SectionRef& section : state_->sections) {
        const Shape& shape = *section->shape;
        if (shape.kind != SectionKind::table || !shape.has(type)) continue;
        usage.count += section->rows();
        if (!type.type.is_tag()) usage.bytes += bytes_in(section->columns[shape.column_of(type)]);
    }
    return usage;
}

PageCount Snapshot::pages(const Snapshot& other) const {
    std::unordered_set<const Page*> seen;
    each_page(*other.state_, [&](const Page& page) { seen.insert(&page); });
    PageCount count;
    each_page(*state_, [&](const Page& page) {
        if (!seen.insert(&page).second) return;
        ++count.pages;
        count.bytes += page.size;
    });
    return count;
}

} // namespace stele
