/// @file
/// Querying and exporting worlds and recordings as tables. docs/sql.md describes the tables and
/// their values.
#pragma once

#include <stele/diff.hpp>
#include <stele/journal.hpp>

namespace stele {

/// The result of an SQL query.
struct SqlRows {
    /// The names that the query gives its columns. They need not be distinct.
    std::vector<std::string> columns;
    /// Each value is null, an integer, an `f64` or a string. Text and blobs are both strings.
    std::vector<std::vector<Value>> rows;
};

/// Runs one SQLite statement on a snapshot. The statement can only read, and cannot access any
/// file. Its cost depends on the size of the tables that it names.
///
/// A mistake in the statement fails with `ErrorCode::invalid`. A result larger than
/// `Limits::max_bytes` fails with `ErrorCode::limit`.
Result<SqlRows> sql(const Snapshot& snapshot, std::string_view query, const Limits& limits = {});

/// Formats the rows in aligned columns. The text is safe to print on a terminal.
[[nodiscard]] std::string to_text(const SqlRows& rows);
/// Writes a JSON array with an object for each row. A repeated column name gets the suffix `_2`,
/// `_3` and so on.
[[nodiscard]] std::string to_json(const SqlRows& rows);
/// Writes CSV as RFC 4180 defines it, with a header. Text that a spreadsheet would run as a formula
/// is prefixed with an apostrophe.
[[nodiscard]] std::string to_csv(const SqlRows& rows);

/// How much an export wrote.
struct Exported {
    /// The number of rows that were written to one table.
    struct TableRows {
        std::string name;
        std::uint64_t rows = 0;
    };
    std::vector<TableRows> tables;
    /// The number of ticks of an input journal that had no stored world. Their changes are listed
    /// at the next tick that has a world, if there is one.
    std::uint64_t ticks_without_world = 0;

    /// The name and SQL type of one exported column.
    struct Column {
        std::string name;
        /// `BOOLEAN`, `BIGINT`, `DECIMAL(20,0)`, `DOUBLE` or `STRING`. DuckDB and Spark both know
        /// these names.
        std::string type;
    };
    /// The columns of a CSV or JSON Lines file, in order. For a database it is empty.
    std::vector<Column> columns{};
};

/// Writes the tables that `sql` queries to a SQLite database. It writes the whole file or nothing.
/// It never replaces a saved world, or a SQLite file that is not an earlier export. `progress`
/// counts tables.
Result<Exported> export_world(const Snapshot& snapshot, const std::filesystem::path& to,
                              const Progress& progress = {});

/// Settings for `export_journal`.
struct ExportOptions {
    /// The ticks to export. Ticks that the journal does not have are ignored.
    TickRange ticks{0, UINT64_MAX};
    DiffFilter filter{};
    /// A name that is written in every row, to tell recordings apart. If empty, it is the path that
    /// the journal was opened with.
    std::string recording{};
    Progress progress{};
};

/// Writes a journal's changes, ticks, marks, inputs and metadata to a SQLite database, in the same
/// way as `export_world`. If `to` ends in `.csv`, it writes only the changes, as CSV.
///
/// The first tick is compared with an empty world. Only one tick's changes are in memory at a time.
Result<Exported> export_journal(const Journal& journal, const std::filesystem::path& to,
                                const ExportOptions& options = {});

/// Settings for `export_states`.
struct StateOptions {
    /// The ticks to export. Those that the journal does not hold are skipped.
    TickRange ticks{0, UINT64_MAX};
    /// Exports only the ticks whose number is a multiple of this. 0 is an error.
    std::uint64_t every = 1;
    /// The value of the column `recording`. If it is empty, the journal's path is used.
    std::string recording{};
    Progress progress{};
};

/// Writes the rows that one component, relation or resource has at each tick, as the table
/// `states`. If several roles have a type of that name, write `type` as in `relation:Likes`.
///
/// The ending of `to` chooses the format: `.jsonl` or `.csv`, either of them with `.gz` for gzip,
/// or anything else for a SQLite database. The file is written whole or not at all, and only one
/// tick is in memory at a time. The export fails if a chosen tick is damaged, or if the journal
/// has a `flaw` and the chosen range goes past its last tick.
Result<Exported> export_states(const Journal& journal, std::string_view type,
                               const std::filesystem::path& to, const StateOptions& options = {});

} // namespace stele
