// Worlds and recordings as tables. docs/sql.md says what the tables and their values are.
#pragma once

#include <stele/diff.hpp>
#include <stele/journal.hpp>

namespace stele {

struct SqlRows {
    /// As the query names them, so some may be the same.
    std::vector<std::string> columns;
    /// Each value is null, an integer, an `f64`, or a string for both text and blobs.
    std::vector<std::vector<Value>> rows;
};

/// Runs one statement of SQLite's, which can only read and touches no file. It costs what the
/// tables that it names hold. A mistake in it is `invalid`, and an answer past `max_bytes` `limit`.
Result<SqlRows> sql(const Snapshot& snapshot, std::string_view query, const Limits& limits = {});

/// Aligned, and safe on a terminal.
[[nodiscard]] std::string to_text(const SqlRows& rows);
/// An array with an object for each row. A repeated column name gets `_2`, `_3` and so on.
[[nodiscard]] std::string to_json(const SqlRows& rows);
/// RFC 4180, with a header. Text that a spreadsheet would run as a formula gets a `'` in front.
[[nodiscard]] std::string to_csv(const SqlRows& rows);

/// How much an export wrote.
struct Exported {
    struct TableRows {
        std::string name;
        std::uint64_t rows = 0;
    };
    std::vector<TableRows> tables;
    /// Of an input journal. What they changed is listed at the next tick that has one, if any.
    std::uint64_t ticks_without_world = 0;

    struct Column {
        std::string name;
        /// `BOOLEAN`, `BIGINT`, `DECIMAL(20,0)`, `DOUBLE` or `STRING`. DuckDB and Spark both know
        /// these names.
        std::string type;
    };
    /// The columns of a CSV or JSON Lines file, in order. For a database it is empty.
    std::vector<Column> columns{};
};

/// Writes the tables that `sql` sees as a SQLite database, whole or not at all. Of SQLite's files
/// it replaces only an earlier export, and it never replaces a world. `progress` counts tables.
Result<Exported> export_world(const Snapshot& snapshot, const std::filesystem::path& to,
                              const Progress& progress = {});

struct ExportOptions {
    /// Only those that the journal holds count.
    TickRange ticks{0, UINT64_MAX};
    DiffFilter filter{};
    /// In every row, to tell recordings apart. Empty is the path that the journal was opened by.
    std::string recording{};
    Progress progress{};
};

/// The same with a journal's changes, ticks, marks, inputs and metadata; or, if `to` ends in
/// `.csv`, with the changes alone. The first tick's are those from an empty world. It holds one
/// tick's changes at a time.
Result<Exported> export_journal(const Journal& journal, const std::filesystem::path& to,
                                const ExportOptions& options = {});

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
