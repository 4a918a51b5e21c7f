// The tables of one aspect.
//
// An entity's location names its table and row, and that row holds the entity. Removal moves the
// last row into the hole. Table ids go by when a table was first needed, so nothing observable may
// use them.
#pragma once

#include "snapshot/state.hpp"
#include "world/live_column.hpp"

namespace stele::detail {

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
    ~LiveTable();

    [[nodiscard]] Entity entity(std::size_t row) const {
        return load_as<Entity>(ids.objects + row * sizeof(Entity));
    }
    void reserve(std::size_t rows);
    /// Adds a row whose components the caller must construct.
    std::uint32_t push(Entity entity);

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
    explicit Aspect(bool main);

    void adopt(LiveType& type);

    [[nodiscard]] LiveTable& table(std::uint32_t id) const { return *tables_[id]; }
    /// Where an entity with no types is.
    [[nodiscard]] LiveTable& root() const { return table(main_ ? 1 : 0); }
    LiveTable& table_with(std::vector<LiveType*> sorted_types);
    /// The table with `type` added if `from` lacks it, or taken away if not.
    LiveTable& toggled(const LiveTable& from, LiveType& type);

    /// Moves an entity's row, in from or out to table 0 too. Components that `to` lacks are
    /// destroyed, and the caller must construct those that are new. Returns the row.
    std::uint32_t move(Entity entity, LiveTable& to);
    /// Adds or takes away one type.
    std::uint32_t toggle(Entity entity, LiveType& type) {
        return move(entity, toggled(table(find(entity).table), type));
    }

  private:
    LiveTable& create(std::vector<LiveType*> sorted_types);
    void close_hole(LiveTable& table, std::uint32_t row);

    bool main_;
    ObjectType entity_type_;
    std::vector<LiveType*> types_;
    std::vector<std::unique_ptr<LiveTable>> tables_;
    /// What tags and markers have in place of a column.
    ColumnData no_storage_;
};

inline Aspect& aspect_of(const TypeData& type) { return static_cast<Aspect&>(*type.aspect); }

} // namespace stele::detail
