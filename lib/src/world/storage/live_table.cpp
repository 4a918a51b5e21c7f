#include "world/storage/live_table.hpp"

namespace stele::detail {
namespace {

ShapeRef shape_of(std::span<LiveType* const> types) {
    std::vector<DeclarationRef> declared;
    declared.reserve(types.size());
    for (const LiveType* type : types) declared.push_back(type->declared);
    return make_shape(SectionKind::table, std::move(declared));
}

} // namespace

LiveTable::LiveTable(std::uint32_t table_id, std::vector<LiveType*> sorted_types,
                     const ObjectType& entity_type)
    : ids(entity_type), types(std::move(sorted_types)), shape(shape_of(types)) {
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
    for (Stored& part : stored) {
        part.column.reallocate(size, capacity);
        part.type->columns.moved(id);
    }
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

} // namespace stele::detail
