// A struct's fields as columns.
#pragma once

#include "snapshot/cell.hpp"
#include "sql/table.hpp"

namespace stele::detail {

class FieldColumns {
  public:
    /// SQLite allows 2,000 columns, and a table has a few of its own. The first field that would
    /// pass this and all after it share one more column, as a JSON object.
    static constexpr std::size_t most = 1990;

    /// The type must outlive this.
    explicit FieldColumns(const Type& type);

    /// Their names may not be distinct.
    [[nodiscard]] const std::vector<SqlColumn>& columns() const { return columns_; }
    /// Appends a value for each column.
    void read(Cell cell, std::vector<Value>& row) const;

  private:
    void add(const std::string& name, const Type& type);

    std::vector<SqlColumn> columns_;
    /// Of the columns but the shared one. A struct's row is those of its fields, so these follow
    /// one another in a page however they nest.
    std::vector<const Type*> types_;
    std::span<const Field> overflow_;
};

} // namespace stele::detail
