// Making and filling a table of SQLite's.
#pragma once

#include "journal/database.hpp"

#include <stele/value.hpp>

namespace stele::detail {

struct SqlColumn {
    enum class Holds : std::uint8_t {
        integer,
        /// Integers, of which some may be too big for SQLite. A table cannot be made with it.
        u64,
        /// Integers, and as text those that are too big. SQLite would round these in any column
        /// that had a type.
        mixed,
        real,
        text,
        /// Text that is the JSON form of a value.
        json,
    };
    std::string name;
    Holds holds = Holds::text;
};

struct SqlTable {
    std::string name;
    std::vector<SqlColumn> columns;
};

/// A value for each column; none is a list or an object.
using TableRow = std::span<const Value>;
using TakeRow = FunctionRef<Result<void>(TableRow)>;

struct FinalizeStatement {
    void operator()(sqlite3_stmt* statement) const;
};
using Statement = std::unique_ptr<sqlite3_stmt, FinalizeStatement>;

/// The double that a float's shortest decimal reads as, so that 0.1 stays 0.1.
double decimal_double(const Value& number);

/// Whether SQLite's functions of text would see all of it, and as it is.
bool is_plain_text(std::string_view text);

/// `collation`, unless it is empty, is that of the `mixed` columns.
Result<void> create_table(Database& database, const SqlTable& table,
                          std::string_view collation = {});

class Inserter {
  public:
    /// The database must have the table, and outlive this.
    static Result<Inserter> into(Database& database, const SqlTable& table);

    Result<void> add(TableRow row);
    [[nodiscard]] std::uint64_t count() const { return count_; }

  private:
    Inserter(Database& database, Statement statement)
        : database_(&database), statement_(std::move(statement)) {}

    Database* database_;
    Statement statement_;
    std::uint64_t count_ = 0;
};

} // namespace stele::detail
