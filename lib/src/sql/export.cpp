// Tables into files, whole or not at all.
#include <stele/sql.hpp>

#include "base/attempt.hpp"
#include "format/signatures.hpp"
#include "journal/read/reader.hpp"
#include "sql/journal_tables.hpp"
#include "sql/world_tables.hpp"
#include "store/replaceable.hpp"
#include "store/write_lock.hpp"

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

class JournalExport {
  public:
    JournalExport(const Journal& journal, const ExportOptions& options)
        : journal_(journal), options_(options) {}

    Result<Exported> write(const Path& to) {
        const Result<void> written =
            has_ending(to, ".csv")
                ? replace_export(
                      to, [&](FileSystem::Output& file, const Path&) { return write_csv(file); })
                : replace_database(to, [&](Database& database) { return write_tables(database); });
        if (read_failure_) return *read_failure_;
        STELE_TRY(in_file(to, written));
        return exported_;
    }

  private:
    Result<void> each_row(FunctionRef<Result<void>(JournalTable, TableRow)> take) {
        Result<void> taken;
        const Result<std::uint64_t> read =
            each_journal_row(journal_, options_, [&](JournalTable table, TableRow row) {
                return taken = take(table, row);
            });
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
        STELE_TRY(each_row([&](JournalTable table, TableRow row) {
            return inserters[static_cast<std::size_t>(table)].add(row);
        }));
        for (std::size_t i = 0; i < tables_.size(); ++i) {
            exported_.tables.push_back({tables_[i].name, inserters[i].count()});
        }
        return {};
    }

    Result<void> write_csv(FileSystem::Output& file) {
        constexpr std::size_t buffered = 1 << 18;
        const SqlTable& changes = tables_[static_cast<std::size_t>(JournalTable::changes)];
        exported_.tables = {{changes.name}};
        std::string text;
        append_csv_header(text, changes.columns);
        STELE_TRY(each_row([&](JournalTable table, TableRow row) -> Result<void> {
            if (table != JournalTable::changes) return {};
            ++exported_.tables[0].rows;
            append_csv_row(text, changes.columns, row);
            if (text.size() < buffered) return {};
            return write_all(file, bytes_of(std::exchange(text, {})));
        }));
        return write_all(file, bytes_of(text));
    }

    const Journal& journal_;
    const ExportOptions& options_;
    std::vector<SqlTable> tables_ = journal_tables();
    Exported exported_;
    /// It names the journal, where any other error is to name the export.
    std::optional<Error> read_failure_;
};

} // namespace

Result<Exported> export_world(const Snapshot& snapshot, const Path& to, const Progress& progress) {
    if (has_ending(to, ".csv")) {
        return in_file(to, invalid("a world is many tables, and CSV holds one; a query can give "
                                   "one as CSV"));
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
    // Even to look at it would drop this process's locks on it.
    std::error_code ignored;
    if (equivalent(to, JournalAccess::new_reader(journal).file().database.file_name(), ignored)) {
        return in_file(to, Error(ErrorCode::foreign, "will not replace a journal"));
    }
    return JournalExport(journal, options).write(to);
}

} // namespace stele
