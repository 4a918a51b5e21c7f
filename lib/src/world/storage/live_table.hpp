// The rows of the entities that have the same types in one aspect.
#pragma once

#include "world/storage/live_column.hpp"
#include "world/storage/table_edges.hpp"

#include <algorithm>

namespace stele::detail {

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
    /// No reference into `ids` is ever handed out, so its mark need not be read.
    void touch_row(std::size_t row) { ids.marks[row / page_rows] = Mark::written; }
    [[nodiscard]] bool full() const { return size == capacity_; }
    void make_room() {
        if (full()) reserve(size + 1);
    }
    /// Adds rows whose components the caller must construct, and returns the first.
    std::uint32_t push(std::span<const Entity> added);
    /// There must be room.
    STELE_DETAIL_INLINE std::uint32_t push(Entity added) {
        const std::size_t row = size++;
        reinterpret_cast<Entity*>(ids.objects)[row] = added;
        touch_row(row);
        return static_cast<std::uint32_t>(row);
    }

    /// Whether all of `stored` are; see `ObjectType::plain`.
    bool plain = true;
    /// It has been asked for since its aspect last looked for tables to free.
    bool wanted = true;
    TableEdges edges;
    /// The components that need storage, in the order of `types`.
    std::vector<Stored> stored;
    LiveColumn ids;
    /// Components and relation markers.
    std::vector<LiveType*> types;
    const ShapeRef shape;
    /// What the last snapshot had for this table.
    SectionRef captured;

  private:
    std::size_t capacity_ = 0;
};

/// The order of types within a table.
bool type_before(const LiveType* a, const LiveType* b);
/// The order of tables within an aspect.
bool table_before(const TableData* a, const TableData* b);

} // namespace stele::detail
