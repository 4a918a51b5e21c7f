#include "world/aspect.hpp"

#include <algorithm>
#include <utility>

namespace stele::detail {
namespace {

bool type_before(const LiveType* a, const LiveType* b) {
    return a != b && comes_before(*a->declared, *b->declared);
}

ShapeRef shape_of(std::span<LiveType* const> types) {
    std::vector<DeclarationRef> declared;
    declared.reserve(types.size());
    for (const LiveType* type : types) declared.push_back(type->declared);
    return make_shape(SectionKind::table, std::move(declared));
}

/// Moves the components that `to` has, and destroys the rest.
void hand_over(const LiveTable& from, std::size_t from_row, const LiveTable& to, std::size_t to_row,
               std::size_t count) {
    for (const LiveTable::Stored& part : from.stored) {
        const ObjectType& type = part.column.type();
        if (const ColumnData* kept = part.type->columns[to.id]) {
            type.move(kept->objects + to_row * type.size(), part.column.at(from_row), count);
        }
        type.destroy(part.column.at(from_row), count);
    }
}

} // namespace

LiveTable::LiveTable(std::uint32_t table_id, std::vector<LiveType*> sorted_types,
                     const ObjectType& entity_type)
    : types(std::move(sorted_types)), shape(shape_of(types)), ids(entity_type) {
    id = table_id;
    entities = &ids;
    for (LiveType* type : types) {
        if (type->declared->role == Role::component && type->objects.size() != 0) {
            stored.push_back({type, LiveColumn(type->objects)});
        }
    }
}

bool LiveTable::shelved() const { return std::ranges::any_of(types, &LiveType::shelved); }

void LiveTable::reserve(std::size_t rows) {
    if (rows <= capacity_) return;
    const std::size_t capacity = std::max(rows, capacity_ * 2);
    ids.reallocate(size, capacity);
    for (Stored& part : stored) part.column.reallocate(size, capacity);
    capacity_ = capacity;
}

std::uint32_t LiveTable::push(std::span<const Entity> added) {
    if (added.size() > capacity_ - size) reserve(size + added.size());
    for (std::size_t i = 0; i < added.size(); ++i) store_as(ids.at(size + i), added[i]);
    ids.touch(size, added.size());
    for (Stored& part : stored) part.column.touch(size, added.size());
    return static_cast<std::uint32_t>(std::exchange(size, size + added.size()));
}

bool table_before(const TableData* a, const TableData* b) {
    return std::ranges::lexicographical_compare(static_cast<const LiveTable*>(a)->types,
                                                static_cast<const LiveTable*>(b)->types,
                                                type_before);
}

Aspect::Aspect(std::string aspect_name, bool is_transient)
    : name(std::move(aspect_name)), transient(is_transient), entity_type_(storable_of<Entity>) {
    while (tables_.size() < first_table) create({});
    if (name.empty()) ordered.push_back(&create({}));
}

void Aspect::adopt(LiveType& type) {
    type.aspect = this;
    type.columns.resize(tables_.size());
    type.toggled.resize(tables_.size());
    types_.push_back(&type);
}

void Aspect::reorder() {
    ordered.clear();
    for (std::uint32_t id = first_table; id < tables_.size(); ++id) {
        if (!table(id).shelved()) ordered.push_back(&table(id));
    }
    std::ranges::sort(ordered, table_before);
}

bool Aspect::visible() const {
    return name.empty() || std::ranges::any_of(types_, [](const LiveType* type) {
               return !type->carried && !type->shelved;
           });
}

LiveTable& Aspect::create(std::vector<LiveType*> sorted_types) {
    const auto id = static_cast<std::uint32_t>(tables_.size());
    for (LiveType* type : types_) {
        type->columns.resize(id + 1);
        type->toggled.resize(id + 1);
    }
    LiveTable& table = *tables_.emplace_back(
        std::make_unique<LiveTable>(id, std::move(sorted_types), entity_type_));
    for (LiveType* type : table.types) type->columns[id] = &no_storage_;
    for (LiveTable::Stored& part : table.stored) part.type->columns[id] = &part.column;
    return table;
}

LiveTable& Aspect::table_with(std::vector<LiveType*> sorted_types) {
    if (sorted_types.empty()) return root();
    const auto at = std::ranges::partition_point(ordered, [&](const TableData* table) {
        return std::ranges::lexicographical_compare(static_cast<const LiveTable*>(table)->types,
                                                    sorted_types, type_before);
    });
    if (at != ordered.end() && static_cast<LiveTable*>(*at)->types == sorted_types) {
        return static_cast<LiveTable&>(**at);
    }
    return static_cast<LiveTable&>(**ordered.insert(at, &create(std::move(sorted_types))));
}

LiveTable& Aspect::find_toggled(const LiveTable& from, LiveType& type) {
    std::vector<LiveType*> types = from.types;
    if (std::erase(types, &type) == 0) {
        types.insert(std::ranges::upper_bound(types, &type, type_before), &type);
    }
    LiveTable& found = table_with(std::move(types));
    type.toggled[from.id] = &found;
    return found;
}

std::uint32_t Aspect::append(std::span<const Entity> entities, LiveTable& to) {
    const std::uint32_t first = to.id == nowhere ? 0 : to.push(entities);
    std::uint32_t row = first;
    for (const Entity entity : entities) location(entity) = {entity.generation(), to.id, row++};
    return first;
}

Location Aspect::move(Entity entity, LiveTable& to) {
    const Location old = find(entity);
    const std::uint32_t row = append({&entity, 1}, to);
    if (old.table != nowhere) {
        hand_over(table(old.table), old.row, to, row, 1);
        close_hole(table(old.table), old.row);
    }
    return {entity.generation(), to.id, row};
}

std::uint32_t Aspect::move_all(LiveTable& from, LiveTable& to) {
    const std::size_t count = std::exchange(from.size, 0);
    const std::uint32_t first = append({reinterpret_cast<Entity*>(from.ids.objects), count}, to);
    hand_over(from, 0, to, first, count);
    from.ids.touch(0, count);
    for (LiveTable::Stored& part : from.stored) part.column.touch(0, count);
    return first;
}

void Aspect::clear() {
    for (const TableData* each : ordered) {
        if (each->size != 0) move_all(table(each->id), table(nowhere));
    }
}

void Aspect::close_hole(LiveTable& table, std::uint32_t row) {
    const std::size_t last = --table.size;
    const auto fill = [&](LiveColumn& column) {
        if (row != last) column.type().relocate(column.at(row), column.at(last), 1);
        column.touch(row);
        column.touch(last);
    };
    fill(table.ids);
    for (LiveTable::Stored& part : table.stored) fill(part.column);
    if (row != last) location(table.entity(row)).row = row;
}

} // namespace stele::detail
