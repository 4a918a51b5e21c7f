#include "world/aspect.hpp"

#include <algorithm>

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

LiveTable::~LiveTable() {
    for (const Stored& part : stored) part.column.type().destroy(part.column.at(0), size);
}

void LiveTable::reserve(std::size_t rows) {
    if (rows <= capacity_) return;
    const std::size_t capacity = std::max(rows, capacity_ * 2);
    ids.reallocate(size, capacity);
    for (Stored& part : stored) part.column.reallocate(size, capacity);
    capacity_ = capacity;
}

std::uint32_t LiveTable::push(Entity entity) {
    if (size == capacity_) reserve(size + 1);
    store_as(ids.objects + size * sizeof(Entity), entity);
    ids.touch(size);
    for (Stored& part : stored) part.column.touch(size);
    return static_cast<std::uint32_t>(size++);
}

Aspect::Aspect(bool main) : main_(main), entity_type_(storable_of<Entity>) {
    create({});
    if (main) ordered.push_back(&create({}));
}

void Aspect::adopt(LiveType& type) {
    type.aspect = this;
    type.columns.resize(tables_.size());
    type.toggled.resize(tables_.size());
    types_.push_back(&type);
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

LiveTable& Aspect::toggled(const LiveTable& from, LiveType& type) {
    if (type.toggled[from.id] == nullptr) {
        std::vector<LiveType*> types = from.types;
        if (std::erase(types, &type) == 0) {
            types.insert(std::ranges::upper_bound(types, &type, type_before), &type);
        }
        LiveTable& found = table_with(std::move(types));
        type.toggled[from.id] = &found;
    }
    return *type.toggled[from.id];
}

std::uint32_t Aspect::move(Entity entity, LiveTable& to) {
    if (entity.index() >= locations.size()) locations.resize(std::size_t{entity.index()} + 1);
    const Location old = locations[entity.index()];
    const std::uint32_t row = to.id == 0 ? 0 : to.push(entity);
    if (old.table != 0) {
        LiveTable& from = table(old.table);
        for (const LiveTable::Stored& part : from.stored) {
            const ObjectType& type = part.column.type();
            if (const ColumnData* kept = part.type->columns[to.id]) {
                type.move(kept->objects + row * type.size(), part.column.at(old.row), 1);
            }
            type.destroy(part.column.at(old.row), 1);
        }
        close_hole(from, old.row);
    }
    locations[entity.index()] = {entity.generation(), to.id, row};
    return row;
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
    if (row != last) locations[table.entity(row).index()].row = row;
}

} // namespace stele::detail
