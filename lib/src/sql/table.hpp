// Tables and their rows, as SQLite, CSV and JSON Lines take them.
#pragma once

#include "base/text.hpp"
#include "journal/sqlite/database.hpp"

#include <stele/value.hpp>

namespace stele::detail {

struct SqlColumn {
    enum class Holds : std::uint8_t {
        boolean,
        integer,
        /// Integers, of which some may be too big for SQLite. A table takes it as `mixed`.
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

/// A table or a tick can have millions of rows, and progress is where a caller can stop.
inline constexpr std::uint64_t rows_between_reports = 1024;

/// The double that a float's shortest decimal reads as, so that 0.1 stays 0.1.
double decimal_double(const Value& number);

/// Whether SQLite's functions of text would see all of it, and as it is.
bool is_plain_text(std::string_view text);

/// In double quotes, so that it can be anything.
std::string sql_name(std::string_view name);

/// Of names that differ only in the case of ASCII letters, which SQL ignores, the first stays. The
/// others get `_2`, `_3` and so on, but never a name that is in the list already.
/// Another `fold` can make more names count as the same.
using FoldName = std::string (*)(std::string_view);
void make_distinct(const std::vector<std::string*>& names, FoldName fold = folded);
void make_distinct(std::vector<SqlColumn>& columns, FoldName fold = folded);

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

// rows_text.cpp. CSV is as RFC 4180 has it, and safe to open in a spreadsheet.

void append_csv_header(std::string& out, std::span<const SqlColumn> columns);
/// Null is an empty field, and empty text `""`.
void append_csv_row(std::string& out, std::span<const SqlColumn> columns, TableRow row);

/// Writes rows as JSON Lines. All values of a column get the same JSON type, except that NaN and
/// the infinities are strings.
class JsonLines {
  public:
    explicit JsonLines(std::span<const SqlColumn> columns);
    void append(std::string& out, TableRow row) const;

  private:
    /// What comes before each value, and what its column holds.
    std::vector<std::pair<std::string, SqlColumn::Holds>> keys_;
};

} // namespace stele::detail
