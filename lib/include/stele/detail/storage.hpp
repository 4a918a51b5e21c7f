// The part of a world's storage that the inline paths read: `get`, `edit` and query loops.
#pragma once

#include <stele/detail/locations.hpp>
#include <stele/detail/type_columns.hpp>
#include <stele/schema.hpp>

namespace stele::detail {

struct WorldAccess;
struct WorldData;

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

    /// Its place in `locations` or `locals`.
    static std::size_t slot_of(Entity entity) {
        return entity.index() - (entity.is_local() ? Entity::first_local_index : 0);
    }
    [[nodiscard]] STELE_DETAIL_INLINE Location find(Entity entity) const {
        if (entity.index() < locations.size()) [[likely]] {
            const Locations::Packed& at = locations.packed()[entity.index()];
            // A negative one matches only a retired handle, which then gets table 0.
            if (static_cast<std::uint32_t>(at.generation) == entity.generation()) [[likely]] {
                return {at.table, at.row};
            }
            if (at.generation >= 0) return {};
        }
        return find_rare(entity);
    }
    /// For a local entity, a slot past the end, or a location that is not packed.
    [[nodiscard]] STELE_DETAIL_PURE Location find_rare(Entity entity) const noexcept;
};

struct TypeData {
    /// Never null, since `find_quickly` reads it before it knows that it has the right type. A
    /// resource or a reader has the main one.
    AspectData* aspect = nullptr;
    /// A resource has just one, as table 0.
    TypeColumns columns;
    /// How many reloads have changed its layout. After one, only the libraries that declare it can
    /// read its objects.
    std::uint32_t layout_changes = 0;
    /// Not 0 while a value of it may be elsewhere than in its row: in a queued spawn or command.
    std::uint32_t pending = 0;
    /// Not 0 if it has an index.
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

STELE_DETAIL_PURE ValueRef find_pending(const WorldData& world, const TypeData& type,
                                        Entity entity) noexcept;

/// Tells a type's indexes that the game is given a writable reference.
void hand_out(const TypeData& type, Entity entity);

/// For an `Accessor` that is older than a change of its type's layout.
[[noreturn]] void refuse_accessor(const TypeData& type);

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

/// The way that nearly every `get` and `edit` goes. False if it cannot tell, or `usable` is false.
/// All that is the same for each entity is read before the first branch, so that a compiler can
/// move it out of a loop.
template <class T>
STELE_DETAIL_INLINE bool find_quickly(const TypeData& type, bool usable, Entity entity, T*& found) {
    std::byte* const* const by_table = type.columns.objects();
    const Locations::Packed* const by_slot = type.aspect->locations.packed();
    const std::size_t count = type.aspect->locations.size();
    const std::uint32_t obstacles = type.pending | (std::is_const_v<T> ? 0 : type.indexed) |
                                    std::uint32_t{!usable} | std::uint32_t{by_table == nullptr};
    if (entity.index() >= (obstacles == 0 ? count : 0)) [[unlikely]] {
        return false;
    }
    const Locations::Packed& at = by_slot[entity.index()];
    found = nullptr;
    if (static_cast<std::uint32_t>(at.generation) != entity.generation()) [[unlikely]] {
        return at.generation >= 0;
    }
    if constexpr (std::is_const_v<T> && needs_storage<std::remove_const_t<T>>) {
        if (T* first = reinterpret_cast<T*>(by_table[at.table])) found = first + at.row;
    } else if (const ColumnData* column = type.columns.in_array(at.table)) {
        found = object_at<T>(*column, at.row);
    }
    return true;
}

/// What `get` and `edit` find in any case: changes that are queued count as made.
template <class T>
STELE_DETAIL_INLINE T* object_of(const WorldData& world, const TypeData& type, Entity entity) {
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
    /// Open addressing by `entry_key`, of both a type's address and its name. Never full. An empty
    /// entry has the key 0 and the type `no_type`.
    std::vector<Entry> entries;
    std::size_t mask = 0;
    AspectData* main = nullptr;
    TypeData no_type;

    static constexpr std::uint64_t entry_key(std::uint64_t key, Role role) {
        return key + (static_cast<std::uint64_t>(role) << 32);
    }
    [[nodiscard]] std::size_t home(std::uint64_t key) const {
        return static_cast<std::size_t>(key >> 32) & mask;
    }

    template <class T> [[nodiscard]] STELE_DETAIL_INLINE TypeData& type(Role role) const {
        const std::uint64_t key = entry_key(type_key<std::remove_const_t<T>>().address, role);
        const Entry& first = entries[home(key)];
        if (first.key == key) [[likely]] {
            return *first.type;
        }
        return searched<std::remove_const_t<T>>(role);
    }
    template <class T> [[nodiscard]] STELE_DETAIL_INLINE TypeData& searched(Role role) const {
        TypeData* found = search(type_key<T>(), role);
        if (found == nullptr) refuse_type(type_key<T>(), role, signature<T>());
        return *found;
    }
    /// An entity's component, or null.
    template <class T> [[nodiscard]] STELE_DETAIL_INLINE T* object(Entity entity) const {
        using Plain = std::remove_const_t<T>;
        const std::uint64_t key = entry_key(type_key<Plain>().address, Role::component);
        const Entry& first = entries[home(key)];
        T* found = nullptr;
        if (find_quickly(*first.type, first.key == key, entity, found)) return found;
        return object_of<T>(*this, searched<Plain>(Role::component), entity);
    }
    /// By its address, or by its name if another shared library declared it. Null if none did.
    [[nodiscard]] STELE_DETAIL_PURE TypeData* search(TypeKey key, Role role) const noexcept;
    [[noreturn]] void refuse_type(TypeKey key, Role role, std::string_view signature) const;
    /// By the name in the schema. A `UsageError` when there is none.
    [[nodiscard]] TypeData& named_type(Role role, std::string_view name) const;
};

} // namespace stele::detail
