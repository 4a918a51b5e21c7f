// The part of a world's storage that the inline paths read: `get`, `edit` and query loops.
#pragma once

#include <stele/detail/hints.hpp>
#include <stele/detail/memory.hpp>
#include <stele/schema.hpp>

namespace stele::detail {

struct WorldAccess;
struct WorldData;

/// Table 0 stands for no table: it has no columns.
struct Location {
    std::uint32_t generation = 0;
    std::uint32_t table = 0;
    std::uint32_t row = 0;
};

using Locations = BigArray<Location>;

/// Both are null for a type that needs no storage.
struct ColumnData {
    std::byte* objects = nullptr;
    Mark* marks = nullptr;
};

struct TableData {
    std::uint32_t id = 0;
    std::size_t size = 0;
    const ColumnData* entities = nullptr;
};

struct AspectData {
    /// By slot index, and by distance from the first local index.
    Locations locations;
    Locations locals;
    /// In the order of their types' names.
    std::vector<TableData*> ordered;

    [[nodiscard]] STELE_DETAIL_INLINE Location find(Entity entity) const {
        const Location* location = nullptr;
        if (entity.index() < locations.size()) [[likely]] {
            location = &locations[entity.index()];
        } else if (entity.index() - Entity::first_local_index < locals.size()) {
            location = &locals[entity.index() - Entity::first_local_index];
        } else {
            return {};
        }
        if (location->generation != entity.generation()) [[unlikely]] {
            return {};
        }
        return *location;
    }
};

struct TypeData {
    AspectData* aspect = nullptr;
    /// By table id; null where the table lacks the type. A resource has just one.
    std::vector<ColumnData*> columns;
    /// Not 0 while a value of it may be elsewhere than in its row: in a queued spawn or command.
    std::uint32_t pending = 0;
    /// Not 0 if it has an index. It lies beside `pending`, so that `edit` tests both at once.
    std::uint32_t indexed = 0;
};

/// An entity's component or a pair's payload, in its row or in a queue.
struct ValueRef {
    bool present = false;
    std::byte* object = nullptr;
    /// Null unless it is a component in a table.
    Mark* page = nullptr;

    void touch() const {
        if (page != nullptr) mark_written(*page);
    }
};

/// What `get` finds of a type that is `pending`.
STELE_DETAIL_PURE ValueRef find_pending(const WorldData& world, const TypeData& type,
                                        Entity entity) noexcept;

/// Tells a type's indexes that the game is given a writable reference.
void hand_out(const TypeData& type, Entity entity);

/// A `T` may be changed through the result unless it is const; if so, the row's page is marked.
template <class T> T* object_at(const ColumnData& column, std::size_t row) {
    using Plain = std::remove_const_t<T>;
    if constexpr (needs_storage<Plain>) {
        if constexpr (!std::is_const_v<T>) mark_referenced(column.marks[row / page_rows]);
        return reinterpret_cast<T*>(column.objects) + row;
    } else {
        static Plain nothing;
        return &nothing;
    }
}

/// Null unless the entity's row has it.
template <class T> STELE_DETAIL_INLINE T* object_in_table(const TypeData& type, Entity entity) {
    const Location location = type.aspect->find(entity);
    const ColumnData* column = type.columns[location.table];
    if (column != nullptr) [[likely]] {
        return object_at<T>(*column, location.row);
    }
    return nullptr;
}

/// The same, once the changes that are queued for it have been made.
template <class T>
STELE_DETAIL_INLINE T* object_of(const WorldData& world, const TypeData& type, Entity entity) {
    if (type.pending == 0 && (std::is_const_v<T> || type.indexed == 0)) [[likely]] {
        return object_in_table<T>(type, entity);
    }
    const ValueRef held = find_pending(world, type, entity);
    if constexpr (!std::is_const_v<T>) {
        if (type.indexed != 0 && held.present) hand_out(type, entity);
    }
    Mark no_page = Mark::clean;
    return held.present ? object_at<T>({held.object, held.page ? held.page : &no_page}, 0)
                        : nullptr;
}

struct WorldData {
    struct Entry {
        std::uint64_t key = 0;
        TypeData* type = nullptr;
    };
    /// Open addressing by `entry_key`, of both a type's address and its name. Never full.
    std::vector<Entry> entries;
    std::size_t mask = 0;
    AspectData* main = nullptr;

    static constexpr std::uint64_t entry_key(std::uint64_t key, Role role) {
        return key + (static_cast<std::uint64_t>(role) << 32);
    }
    [[nodiscard]] std::size_t home(std::uint64_t key) const {
        return static_cast<std::size_t>(key >> 32) & mask;
    }

    template <class T> [[nodiscard]] STELE_DETAIL_INLINE TypeData& type(Role role) const {
        using Plain = std::remove_const_t<T>;
        const TypeKey key = type_key<Plain>();
        const Entry& first = entries[home(entry_key(key.address, role))];
        if (first.key == entry_key(key.address, role)) [[likely]] {
            return *first.type;
        }
        TypeData* found = search(key, role);
        if (found == nullptr) refuse_type(key, role, signature<Plain>());
        return *found;
    }
    /// By its address, or by its name if another shared library declared it. Null if none did.
    [[nodiscard]] STELE_DETAIL_PURE TypeData* search(TypeKey key, Role role) const noexcept;
    [[noreturn]] void refuse_type(TypeKey key, Role role, std::string_view signature) const;
    /// By the name in the schema. A `UsageError` when there is none.
    [[nodiscard]] TypeData& named_type(Role role, std::string_view name) const;
};

} // namespace stele::detail
