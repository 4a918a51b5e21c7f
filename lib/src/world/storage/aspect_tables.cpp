#include "world/storage/aspect_tables.hpp"

#include <utility>

namespace stele::detail {
namespace {

ShapeRef shape_of(std::span<LiveType* const> types) {
    std::vector<DeclarationRef> declared;
    declared.reserve(types.size());
    for (const LiveType* type : types) declared.push_back(type->declared);
    return make_shape(SectionKind::table, std::move(declared));
}

/// Moves the components that `to` has, and destroys the rest.
STELE_DETAIL_NOINLINE void move_components(const LiveTable& from, std::size_t from_row,
                                           const LiveTable& to, std::size_t to_row,
                                           std::size_t count) {
    for (const LiveTable::Stored& part : from.stored) {
        const ObjectType& type = part.column.type();
        if (const ColumnData* kept = part.type->columns[to.id]) {
            type.move(kept->objects + to_row * type.size(), part.column.at(from_row), count);
        }
        type.destroy(part.column.at(from_row), count);
    }
}

STELE_DETAIL_NOINLINE void swap_remove(LiveTable& table, std::size_t row) {
    const std::size_t last = --table.size;
    for (LiveTable::Stored& part : table.stored) {
        if (row != last) part.column.type().relocate(part.column.at(row), part.column.at(last), 1);
    }
}

/// `move_components` and `swap_remove` in one pass, for a plain table.
STELE_DETAIL_INLINE void move_plain_row(LiveTable& from, std::size_t row, std::uint32_t to,
                                        std::size_t to_row) {
    const std::size_t last = --from.size;
    for (LiveTable::Stored& part : from.stored) {
        const ColumnData* kept = part.type->columns[to];
        std::byte* const objects = part.column.objects;
        with_size(part.column.stride(), [=](auto size) {
            if (kept != nullptr) {
                std::memcpy(kept->objects + to_row * size, objects + row * size, size);
            }
            if (row != last) std::memcpy(objects + row * size, objects + last * size, size);
            // A processor follows only so many streams by itself.
            STELE_DETAIL_PREFETCH(objects + (last - std::min(last, rows_ahead)) * size);
        });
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
            plain = plain && type->objects.plain();
        }
    }
}

STELE_DETAIL_NOINLINE void LiveTable::reserve(std::size_t rows) {
    if (rows <= capacity_) return;
    const std::size_t capacity = std::max(rows, capacity_ * 2);
    ids.reallocate(size, capacity);
    for (Stored& part : stored) part.column.reallocate(size, capacity);
    capacity_ = capacity;
}

std::uint32_t LiveTable::push(std::span<const Entity> added) {
    if (added.size() > capacity_ - size) reserve(size + added.size());
    copy_bytes(ids.at(size), added.data(), added.size_bytes());
    ids.touch(size, added.size());
    return static_cast<std::uint32_t>(std::exchange(size, size + added.size()));
}

bool type_before(const LiveType* a, const LiveType* b) {
    return a != b && comes_before(*a->declared, *b->declared);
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

void Aspect::add_type(LiveType& type) {
    type.aspect = this;
    type.columns.resize(tables_.size());
    type.toggled.resize(tables_.size());
    types_.push_back(&type);
}

void Aspect::replace_type(LiveType& from, LiveType& to) {
    std::ranges::replace(types_, &from, &to);
    for (const std::unique_ptr<LiveTable>& each : tables_) {
        std::ranges::replace(each->types, &from, &to);
        for (LiveTable::Stored& part : each->stored) {
            if (part.type != &from) continue;
            part.type = &to;
            part.column.follow(to.objects);
        }
    }
}

void Aspect::drop_tables(FunctionRef<bool(const LiveTable&)> chosen) {
    if (std::erase_if(tables_, [&](const auto& each) { return chosen(*each); }) == 0) return;
    for (LiveType* type : types_) {
        type->columns.assign(tables_.size(), nullptr);
        type->toggled.assign(tables_.size(), nullptr);
    }
    for (std::uint32_t id = first_table; id < tables_.size(); ++id) {
        LiveTable& kept = table(id);
        if (std::exchange(kept.id, id) != id) {
            for (std::size_t row = 0; row < kept.size; ++row) location(kept.entity(row)).table = id;
        }
        list_columns(kept);
    }
}

void Aspect::reorder() {
    ordered.clear();
    for (std::uint32_t id = first_table; id < tables_.size(); ++id) {
        if (!table(id).inactive()) ordered.push_back(&table(id));
    }
    std::ranges::sort(ordered, table_before);
}

bool Aspect::visible() const {
    return name.empty() || std::ranges::any_of(types_, [](const LiveType* type) {
               return !type->carried && !type->inactive;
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
    list_columns(table);
    return table;
}

void Aspect::list_columns(LiveTable& table) {
    for (LiveType* type : table.types) type->columns[table.id] = &no_storage_;
    for (LiveTable::Stored& part : table.stored) part.type->columns[table.id] = &part.column;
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

STELE_DETAIL_NOINLINE LiveTable& Aspect::find_toggled(std::uint32_t from, LiveType& type) {
    std::vector<LiveType*> types = table(from).types;
    if (std::erase(types, &type) == 0) {
        types.insert(std::ranges::upper_bound(types, &type, type_before), &type);
    }
    LiveTable& found = table_with(std::move(types));
    type.toggled[from] = &found;
    return found;
}

std::uint32_t Aspect::append(std::span<const Entity> entities, LiveTable& to) {
    ++changes;
    const std::uint32_t first = to.id == no_table ? 0 : to.push(entities);
    std::uint32_t row = first;
    for (const Entity entity : entities) location(entity) = {entity.generation(), to.id, row++};
    return first;
}

STELE_DETAIL_NOINLINE Location& Aspect::location_past_end(Entity entity) {
    Locations& list = entity.is_local() ? locals : locations;
    const std::size_t at = entity.index() - (entity.is_local() ? Entity::first_local_index : 0);
    // A whole page, or an aspect that fills in the order of the slots would come here for each.
    if (at >= list.size()) list.grow_to((at / page_rows + 1) * page_rows);
    return list[at];
}

std::uint32_t Aspect::move_all(LiveTable& from, LiveTable& to) {
    const std::size_t count = std::exchange(from.size, 0);
    const std::uint32_t first = append({reinterpret_cast<Entity*>(from.ids.objects), count}, to);
    move_components(from, 0, to, first, count);
    from.ids.touch(0, count);
    return first;
}

void Aspect::clear() {
    for (const TableData* each : ordered) {
        if (each->size == 0) continue;
        LiveTable& from = table(each->id);
        for (const LiveType* type : from.types) type->note_keys(from.all_entities());
        move_all(from, table(no_table));
    }
}

void Aspect::remove_row(LiveTable& from, std::uint32_t row, std::uint32_t to,
                        std::uint32_t to_row) {
    if (from.plain) {
        move_plain_row(from, row, to, to_row);
    } else {
        move_components(from, row, table(to), to_row, 1);
        swap_remove(from, row);
    }
    const std::size_t last = from.size;
    from.ids.touch(row);
    from.ids.touch(last);
    if (row == last) return;
    auto* const entities = reinterpret_cast<Entity*>(from.ids.objects);
    location(entities[row] = entities[last]).row = row;
}

} // namespace stele::detail
