// The tables of one aspect.
//
// An entity's location names its table and row, and that row holds the entity. Removal moves the
// last row into the hole. Table ids go by when a table was first needed, so nothing observable may
// use them.
#pragma once

#include "snapshot/state.hpp"
#include "world/live_column.hpp"

namespace stele::detail {

// Three tables have no rows. Only the main aspect uses the last two.
inline constexpr std::uint32_t nowhere = 0;
inline constexpr std::uint32_t unborn_table = 1;
inline constexpr std::uint32_t local_table = 2;
inline constexpr std::uint32_t first_table = 3;

class LiveTable : public TableData {
  public:
    struct Stored {
        LiveType* type;
        LiveColumn column;
    };

    LiveTable(std::uint32_t table_id, std::vector<LiveType*> sorted_types,
              const ObjectType& entity_type);
    LiveTable(const LiveTable&) = delete;
    LiveTable& operator=(const LiveTable&) = delete;

    [[nodiscard]] Entity entity(std::size_t row) const {
        return load_as<Entity>(ids.objects + row * sizeof(Entity));
    }
    /// It has no rows, and had none at the last capture or restore.
    [[nodiscard]] bool idle() const { return size == 0 && ids.base().empty(); }
    /// One of its types is.
    [[nodiscard]] bool shelved() const;
    void reserve(std::size_t rows);
    /// Adds rows whose components the caller must construct, and returns the first.
    std::uint32_t push(std::span<const Entity> added);

    /// Components and relation markers.
    const std::vector<LiveType*> types;
    const ShapeRef shape;
    LiveColumn ids;
    /// The components that need storage, in the order of `types`.
    std::vector<Stored> stored;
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

    void adopt(LiveType& type);
    /// Makes `ordered` the tables that are not shelved.
    void reorder();
    /// Whether it is the main one, or has a type that the game declares.
    [[nodiscard]] bool visible() const;

    [[nodiscard]] LiveTable& table(std::uint32_t id) const { return *tables_[id]; }
    [[nodiscard]] std::size_t table_count() const { return tables_.size(); }
    [[nodiscard]] LiveTable& table_of(Entity entity) const { return table(find(entity).table); }
    /// Where an entity with no types is.
    [[nodiscard]] LiveTable& root() const { return table(name.empty() ? first_table : nowhere); }
    /// That of the entity's slot, whoever has it.
    Location& location(Entity entity) {
        std::vector<Location>& list = entity.is_local() ? locals : locations;
        const std::size_t at = entity.index() - (entity.is_local() ? Entity::first_local_index : 0);
        if (at >= list.size()) list.resize(at + 1);
        return list[at];
    }
    LiveTable& table_with(std::vector<LiveType*> sorted_types);
    /// The table with `type` added if `from` lacks it, or taken away if not.
    LiveTable& toggled(const LiveTable& from, LiveType& type) {
        LiveTable* known = type.toggled[from.id];
        return known != nullptr ? *known : find_toggled(from, type);
    }

    /// Moves an entity's row, in from or out to table 0 too. Components that `to` lacks are
    /// destroyed, and the caller must construct those that are new.
    Location move(Entity entity, LiveTable& to);
    /// The same for a whole table, which keeps its order. Returns the first row.
    std::uint32_t move_all(LiveTable& from, LiveTable& to);
    /// The same for entities that have no row yet.
    std::uint32_t append(std::span<const Entity> entities, LiveTable& to);
    /// Adds or takes away one type.
    Location toggle(Entity entity, LiveType& type) {
        return move(entity, toggled(table_of(entity), type));
    }
    void leave(Entity entity) {
        if (find(entity).table >= first_table) move(entity, table(nowhere));
    }

    /// Every entity leaves. Nothing else destroys the rows that are left at the end.
    void clear();

    /// That every row and its entity's location agree.
    [[nodiscard]] Result<void> check(const AspectData& main) const;

  private:
    LiveTable& create(std::vector<LiveType*> sorted_types);
    void close_hole(LiveTable& table, std::uint32_t row);
    LiveTable& find_toggled(const LiveTable& from, LiveType& type);

    ObjectType entity_type_;
    std::vector<LiveType*> types_;
    std::vector<std::unique_ptr<LiveTable>> tables_;
    /// What tags and markers have in place of a column.
    ColumnData no_storage_;
};

/// The order of tables within an aspect.
bool table_before(const TableData* a, const TableData* b);

inline Aspect& aspect_of(const TypeData& type) { return static_cast<Aspect&>(*type.aspect); }

} // namespace stele::detail
