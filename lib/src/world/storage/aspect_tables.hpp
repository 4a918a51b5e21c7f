// The tables of one aspect.
//
// An entity's location names its table and row, and that row holds the entity. Removal moves the
// last row into the hole. Table ids go by when a table was first needed, so nothing observable may
// use them.
#pragma once

#include "world/storage/live_column.hpp"

#include <algorithm>

namespace stele::detail {

// Three tables have no rows. Only the main aspect uses the last two.
inline constexpr std::uint32_t no_table = 0;
inline constexpr std::uint32_t reserved_table = 1;
inline constexpr std::uint32_t local_table = 2;
inline constexpr std::uint32_t first_table = 3;

class LiveTable : public TableData, NonCopyable {
  public:
    struct Stored {
        LiveType* type;
        LiveColumn column;
    };

    LiveTable(std::uint32_t table_id, std::vector<LiveType*> sorted_types,
              const ObjectType& entity_type);

    [[nodiscard]] Entity entity(std::size_t row) const {
        return load_as<Entity>(ids.objects + row * sizeof(Entity));
    }
    [[nodiscard]] std::span<const Entity> all_entities() const {
        return {reinterpret_cast<const Entity*>(ids.objects), size};
    }
    /// It has no rows, and had none at the last capture or restore.
    [[nodiscard]] bool idle() const { return size == 0 && ids.base().empty(); }
    /// Whether the table has an inactive type.
    [[nodiscard]] bool inactive() const { return std::ranges::any_of(types, &LiveType::inactive); }
    void reserve(std::size_t rows);
    /// A row that comes, goes or moves is marked only in `ids`. This marks it in the other columns,
    /// and has to come before their marks are read.
    void spread_marks() {
        if (!ids.touched()) return;
        for (Stored& part : stored) part.column.touch_as(ids);
    }
    void make_room() {
        if (size == capacity_) reserve(size + 1);
    }
    /// Adds rows whose components the caller must construct, and returns the first.
    std::uint32_t push(std::span<const Entity> added);
    STELE_DETAIL_INLINE std::uint32_t push(Entity added) {
        make_room();
        const std::size_t row = size++;
        reinterpret_cast<Entity*>(ids.objects)[row] = added;
        ids.touch(row);
        return static_cast<std::uint32_t>(row);
    }

    /// Components and relation markers.
    std::vector<LiveType*> types;
    const ShapeRef shape;
    LiveColumn ids;
    /// The components that need storage, in the order of `types`.
    std::vector<Stored> stored;
    /// Whether all of those are; see `ObjectType::plain`.
    bool plain = true;
    /// What the last snapshot had for this table.
    SectionRef captured;

  private:
    std::size_t capacity_ = 0;
};

class Aspect : public AspectData {
  public:
    /// Every entity is in the main aspect. It is in another only while it has a type there.
    Aspect(std::string aspect_name, bool is_transient);

    /// Empty for the main one.
    const std::string name;
    bool transient;
    /// Grows whenever the game adds, moves or removes rows.
    std::uint64_t changes = 0;
    /// Those of its types that have an index.
    std::vector<LiveType*> indexed;

    void add_type(LiveType& type);
    /// No table may have it.
    void remove_type(LiveType& type) { std::erase(types_, &type); }
    /// For a type whose contents are about to move to another object.
    void replace_type(LiveType& from, LiveType& to);
    /// They must be empty and inactive. The others get new ids, so the `MatchCache` needs a
    /// refresh.
    void drop_tables(FunctionRef<bool(const LiveTable&)> chosen);
    [[nodiscard]] std::span<LiveType* const> types() const { return types_; }
    /// Makes `ordered` the tables that are active.
    void reorder();
    /// Whether it is the main one, or has a type that the game declares.
    [[nodiscard]] bool visible() const;

    [[nodiscard]] LiveTable& table(std::uint32_t id) const { return *tables_[id]; }
    [[nodiscard]] std::size_t table_count() const { return tables_.size(); }
    [[nodiscard]] LiveTable& table_of(Entity entity) const { return table(find(entity).table); }
    /// Where an entity with no types is.
    [[nodiscard]] LiveTable& root() const { return table(name.empty() ? first_table : no_table); }
    /// That of the entity's slot, whoever has it.
    STELE_DETAIL_INLINE Location& location(Entity entity) {
        return entity.index() < locations.size() ? locations[entity.index()]
                                                 : location_past_end(entity);
    }
    LiveTable& table_with(std::vector<LiveType*> sorted_types);
    /// The table with `type` added if `from` lacks it, or taken away if not.
    STELE_DETAIL_INLINE LiveTable& toggled(std::uint32_t from, LiveType& type) {
        LiveTable* known = type.toggled[from];
        return known != nullptr ? *known : find_toggled(from, type);
    }

    /// Moves an entity's row, in from or out to table 0 too. Components that `to` lacks are
    /// destroyed, and the caller must construct those that are new.
    /// `old` is what `find` gives.
    STELE_DETAIL_INLINE Location move(Entity entity, Location old, LiveTable& to) {
        ++changes;
        const Location now{entity.generation(), to.id, to.id == no_table ? 0 : to.push(entity)};
        location(entity) = now;
        if (old.table != no_table) remove_row(table(old.table), old.row, now.table, now.row);
        return now;
    }
    /// The same for a whole table, which keeps its order. Returns the first row.
    std::uint32_t move_all(LiveTable& from, LiveTable& to);
    /// The same for entities that have no row yet.
    std::uint32_t append(std::span<const Entity> entities, LiveTable& to);
    /// Adds or takes away one type.
    STELE_DETAIL_INLINE Location toggle(Entity entity, Location old, LiveType& type) {
        return move(entity, old, toggled(old.table, type));
    }
    /// Must come before an entity dies, or loses all that it has here.
    void note_leaving(Entity entity) const {
        for (const LiveType* type : indexed) {
            if (type->pending != 0 || type->in_table_of(entity)) type->note_key(entity);
        }
    }
    STELE_DETAIL_INLINE void remove(Entity entity) {
        note_leaving(entity);
        if (const Location old = find(entity); old.table >= first_table) {
            move(entity, old, table(no_table));
        }
    }

    /// Every entity leaves. Nothing else destroys the rows that are left at the end.
    void clear();

  private:
    LiveTable& create(std::vector<LiveType*> sorted_types);
    /// Tells the table's types where their columns are.
    void list_columns(LiveTable& table);
    /// That of a local entity, or of a slot past the end.
    Location& location_past_end(Entity entity);
    /// Hands a row's components over to another table's row, and moves the last row into the hole.
    void remove_row(LiveTable& from, std::uint32_t row, std::uint32_t to, std::uint32_t to_row);
    LiveTable& find_toggled(std::uint32_t from, LiveType& type);

    ObjectType entity_type_;
    std::vector<LiveType*> types_;
    std::vector<std::unique_ptr<LiveTable>> tables_;
    /// What tags and markers have in place of a column.
    ColumnData no_storage_;
};

/// The order of types within a table.
bool type_before(const LiveType* a, const LiveType* b);
/// The order of tables within an aspect.
bool table_before(const TableData* a, const TableData* b);

inline Aspect& aspect_of(const TypeData& type) { return static_cast<Aspect&>(*type.aspect); }

} // namespace stele::detail
