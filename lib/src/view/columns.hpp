// Most of a tick's changes give a new number to a field of a component. A frame has those as one
// column of values for each field, from which the page makes both the edit and the listed change.
#pragma once

#include <stele/diff.hpp>

#include <map>

namespace stele::detail {

class FieldColumns {
  public:
    /// The schema, which is that of both worlds, must outlive it.
    explicit FieldColumns(const Schema& schema) : schema_(schema) {}

    struct Column {
        /// The component's name, and then the members and elements that lead to the field.
        std::vector<Value> path;
        /// The same as positions, which is the order of a diff.
        std::vector<std::size_t> order;
        std::uint32_t last_slot = 0;
        /// Lists without their brackets. Each slot is told by its distance from the one before.
        std::string slots;
        std::string values;
    };

    /// Null unless the change is to a number, bool or enum that every such component has.
    Column* column_for(const Change& change);
    /// The changes of a column come by ascending slot.
    static void add(Column& column, const Change& change);
    /// As the `columns` of viewer/types.d.ts.
    void write(std::string& out) const;

  private:
    using Fields = std::map<std::string, std::optional<Column>, std::less<>>;

    const Schema& schema_;
    std::map<std::string, Fields, std::less<>> components_;
};

} // namespace stele::detail
