// Reading a snapshot by name and entity.
#include <stele/snapshot.hpp>

#include "schema/field_path.hpp"
#include "snapshot/index/snapshot_index.hpp"
#include "snapshot/pages/values.hpp"

#include <algorithm>
#include <unordered_set>

namespace stele {

using namespace detail;

namespace {

const Declaration& declared(const State& state, Role role, std::string_view name) {
    const Declaration* found = state.schema->find(role, name);
    if (found == nullptr) {
        misuse(cat("the snapshot has no ", to_string(role), " named ", quote(name)));
    }
    return *found;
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

std::uint64_t Snapshot::hash() const { return state_->hash(); }
std::size_t Snapshot::size() const { return state_->size; }
const Schema& Snapshot::schema() const { return *state_->schema; }

const Metadata& Snapshot::metadata() const {
    // Never destroyed: a save can still be under way after the end of `main`.
    static const auto* const none = new Metadata;
    return metadata_ == nullptr ? *none : *metadata_;
}

Snapshot Snapshot::with_metadata(Metadata metadata) const {
    Snapshot copy(state_);
    copy.origins_ = origins_;
    if (!metadata.empty()) copy.metadata_ = std::make_shared<const Metadata>(std::move(metadata));
    return copy;
}

bool Snapshot::alive(Entity entity) const { return index_of(*this).slots.alive(entity); }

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
    const SlotIndex& places = index_of(*this).slots;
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
    const std::optional<Cell> cell = index_of(*this).find(entity, type);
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
    std::optional<Cell> cell = index_of(*this).find(entity, type);
    if (!cell) return std::nullopt;
    Cell at = *cell;
    for (const Field* before = type.type.fields().data(); before != wanted; ++before) {
        at = next_field(before->type, at);
    }
    return value_at(wanted->type, read_value(wanted->type, at), steps.subspan(1));
}

Value Snapshot::resource(std::string_view name) const {
    const Type& type = declared(*state_, Role::resource, name).type;
    return read_value(
        type,
        cells_of(state_->find(SectionKind::resource, name)->columns[0].range(0).get(), type)[0]);
}

std::vector<Pair> Snapshot::pairs(std::string_view relation, Entity source) const {
    const Declaration& type = declared(*state_, Role::relation, relation);
    std::vector<Pair> found;
    for (const Cell cell : index_of(*this).pairs(type, source)) {
        found.push_back(
            {source, load_as<PairHead>(cell.row).target, read_value(type.type, payload_of(cell))});
    }
    return found;
}

std::vector<Entity> Snapshot::sources(std::string_view relation, Entity target) const {
    return index_of(*this).sources(declared(*state_, Role::relation, relation), target);
}

std::vector<Entity> Snapshot::all_targets(std::string_view relation) const {
    const Section* section = state_->find(declared(*state_, Role::relation, relation));
    std::vector<Entity> found;
    for (const PairHead& pair : heads_of<PairHead>(column_of(section))) {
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
    return heads_of<Entity>(column_of(state_->find(SectionKind::free_slots)));
}

Usage Snapshot::usage(Role role, std::string_view name) const {
    const Declaration& type = declared(*state_, role, name);
    if (role != Role::component) {
        const Section* section = state_->find(type);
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
