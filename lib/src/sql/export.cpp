// Tables into files, whole or not at all.
#include <stele/sql.hpp>

#include "base/attempt.hpp"
#include "base/float_modes.hpp"
#include "format/signatures.hpp"
#include "journal/read/reader.hpp"
#include "sql/journal_tables.hpp"
#include "sql/state_table.hpp"
#include "sql/text_table.hpp"
#include "sql/world_tables.hpp"
#include "store/replaceable.hpp"
#include "store/write_lock.hpp"

#include <algorithm>
#include <array>

namespace stele {

using namespace detail;

namespace {

/// `export_signature`, as SQLite takes it.
constexpr std::uint32_t export_id = 0x5354'4558;

Result<void> check_exportable(FileSystem& files, const Path& path) {
    const Result<void> plain = check_not_sqlite(files, path);
    if (failed_with(plain, ErrorCode::foreign)) {
        STELE_LET(const Bytes start, read_start(files, path, sqlite_header_size));
        if (!is_export(text_of(start))) {
            return Error(ErrorCode::foreign,
                         "will not replace a journal, or any file of SQLite's but an export");
        }
    } else {
        STELE_TRY(plain);
        STELE_TRY(check_same_contents(files, path, Contents::other));
    }
    if (!has_companion(path)) return {};
    return Error(ErrorCode::busy, "a -wal or -journal file is beside it, and would damage the "
                                  "export; close the program that has it open, or remove that");
}

/// `fill` gets the new file, open and empty, and its temporary name.
Result<void> replace_export(const Path& to,
                            FunctionRef<Result<void>(FileSystem::Output&, const Path&)> fill) {
    FileSystem& files = native_file_system();
    STELE_LET(const Path target, files.destination(to));
    STELE_LET(const WriteLock write_lock, WriteLock::take(files, target, FileOptions().lock_wait));
    STELE_TRY(check_exportable(files, target));
    STELE_TRY(write_lock.replace_with([&](const Path& temporary) -> Result<void> {
        STELE_LET(const auto file, files.create(temporary, target));
        STELE_TRY(within_memory([&] { return fill(*file, temporary); }));
        STELE_TRY(file->flush());
        STELE_TRY(file->close());
        // An export can take long enough for a recording to have started there.
        return check_exportable(files, target);
    }));
    return write_lock.flush_folder();
}

Result<void> replace_database(const Path& to, FunctionRef<Result<void>(Database&)> fill) {
    return replace_export(to, [&](FileSystem::Output&, const Path& temporary) -> Result<void> {
        STELE_LET(Database database, Database::open(temporary, Database::Access::write));
        // The file is flushed once it is whole, and thrown away after any failure.
        STELE_TRY(database.script(
            cat("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA application_id = ",
                export_id)));
        return database.writing([&] { return fill(database); });
    });
}

bool is_named_as_compressed(const Path& path) {
    return std::ranges::any_of(
        std::array{".gz", ".gzip", ".tgz", ".zst", ".zstd", ".xz", ".bz2", ".lz4", ".zip"},
        [&](const char* ending) { return has_ending(path, ending); });
}

/// Nothing stands for a SQLite database.
Result<std::optional<TextFormat>> format_of(const Path& to) {
    const std::optional<TextFormat> format = text_format_of(to);
    if (format || !is_named_as_compressed(to)) return format;
    return in_file(to, invalid("only text is compressed, and only with gzip; end the name in "
                               ".csv.gz or .jsonl.gz"));
}

/// As DuckDB and Spark both call it.
const char* portable_type(SqlColumn::Holds holds) {
    switch (holds) {
    case SqlColumn::Holds::boolean: return "BOOLEAN";
    case SqlColumn::Holds::integer: return "BIGINT";
    case SqlColumn::Holds::u64: return "DECIMAL(20,0)";
    case SqlColumn::Holds::real: return "DOUBLE";
    default: return "STRING";
    }
}

/// Looking at the journal's own file would drop this process's locks on it.
Result<void> check_not_itself(const Journal& journal, const Path& to) {
    std::error_code ignored;
    if (!equivalent(to, JournalAccess::new_reader(journal).file().database.file_name(), ignored)) {
        return {};
    }
    return in_file(to, Error(ErrorCode::foreign, "will not replace a journal"));
}

/// Tables that are read from a journal. A text file gets only the first.
class JournalExport {
  public:
    /// Gives every row to its argument, and returns how many ticks have no stored world.
    using ReadRows = FunctionRef<Result<std::uint64_t>(TakeJournalRow)>;

    JournalExport(std::vector<SqlTable> tables, ReadRows read)
        : tables_(std::move(tables)), read_(read) {}

    Result<Exported> write(const Path& to) {
        STELE_LET(const std::optional<TextFormat> format, format_of(to));
        const auto fill_text = [&](FileSystem::Output& file, const Path&) {
            return write_text(file, *format);
        };
        const Result<void> written =
            format
                ? replace_export(to, fill_text)
                : replace_database(to, [&](Database& database) { return write_tables(database); });
        if (read_failure_) return *read_failure_;
        STELE_TRY(in_file(to, written));
        return exported_;
    }

  private:
    Result<void> each_row(TakeJournalRow take) {
        Result<void> taken;
        const Result<std::uint64_t> read =
            read_([&](std::size_t table, TableRow row) { return taken = take(table, row); });
        STELE_TRY(taken);
        if (!read) return read_failure_.emplace(read.error());
        exported_.ticks_without_world = *read;
        return {};
    }

    Result<void> write_tables(Database& database) {
        std::vector<Inserter> inserters;
        for (const SqlTable& table : tables_) {
            STELE_TRY(create_table(database, table));
            STELE_LET(Inserter inserter, Inserter::into(database, table));
            inserters.push_back(std::move(inserter));
        }
        STELE_TRY(
            each_row([&](std::size_t table, TableRow row) { return inserters[table].add(row); }));
        for (std::size_t i = 0; i < tables_.size(); ++i) {
            exported_.tables.push_back({tables_[i].name, inserters[i].count()});
        }
        return {};
    }

    Result<void> write_text(FileSystem::Output& file, TextFormat format) {
        const SqlTable& first = tables_[0];
        exported_.tables = {{first.name}};
        for (const SqlColumn& column : first.columns) {
            exported_.columns.push_back({column.name, portable_type(column.holds)});
        }
        TextTable text(file, format, first.columns);
        STELE_TRY(each_row([&](std::size_t table, TableRow row) -> Result<void> {
            if (table != 0) return {};
            ++exported_.tables[0].rows;
            return text.add(row);
        }));
        return text.finish();
    }

    std::vector<SqlTable> tables_;
    ReadRows read_;
    Exported exported_;
    /// It names the journal, where any other error is to name the export.
    std::optional<Error> read_failure_;
};

} // namespace

Result<Exported> export_world(const Snapshot& snapshot, const Path& to, const Progress& progress) {
    const StandardFloatModes modes;
    if (text_format_of(to) || is_named_as_compressed(to)) {
        return in_file(to,
                       invalid("a world is many tables, and JSON Lines or CSV holds one; write a "
                               "database, which is not compressed, or a query's answer as CSV"));
    }
    Exported exported;
    const auto fill = [&](Database& database) -> Result<void> {
        const std::vector<WorldTable> tables = tables_of(snapshot);
        const auto report = [&] {
            if (progress) progress(exported.tables.size(), tables.size());
        };
        for (const WorldTable& table : tables) {
            STELE_TRY(table.create(database));
            STELE_LET(const std::uint64_t rows, table.fill(database, report));
            if (rows != 0) STELE_TRY(table.index(database));
            exported.tables.push_back({table.name, rows});
            report();
        }
        return {};
    };
    STELE_TRY(in_file(to, replace_database(to, fill)));
    return exported;
}

Result<Exported> export_journal(const Journal& journal, const Path& to,
                                const ExportOptions& options) {
    const StandardFloatModes modes;
    STELE_TRY(check_not_itself(journal, to));
    const auto read = [&](TakeJournalRow take) { return each_journal_row(journal, options, take); };
    return JournalExport(journal_tables(), read).write(to);
}

Result<Exported> export_states(const Journal& journal, std::string_view type, const Path& to,
                               const StateOptions& options) {
    const StandardFloatModes modes;
    if (options.every == 0) return invalid("`every` must be 1 or more");
    STELE_TRY(check_not_itself(journal, to));
    STELE_LET(StateTable states, StateTable::of(journal, type, options));
    const auto read = [&](TakeJournalRow take) {
        return states.each_row([&](TableRow row) { return take(0, row); });
    };
    return JournalExport({states.table()}, read).write(to);
}

} // namespace stele
