#include "journal/open.hpp"

#include "format/signatures.hpp"
#include "journal/migrations.hpp"
#include "journal/pieces.hpp"

#include <stele/codec.hpp>

#include <algorithm>
#include <set>

namespace stele::detail {
namespace {

namespace fs = std::filesystem;
using Access = Database::Access;

std::uint64_t big_endian(ByteView bytes) {
    std::uint64_t number = 0;
    for (const std::byte byte : bytes) number = number << 8 | static_cast<std::uint64_t>(byte);
    return number;
}

bool has_file_beside(const fs::path& path, const char* suffix) {
    std::error_code error;
    return fs::file_size(fs::weakly_canonical(path, error).concat(suffix), error) != 0 && !error;
}

/// What can be told before SQLite looks at the file, so that it never touches another program's.
Result<void> check_start(Database& database, const fs::path& path, bool may_be_empty) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(path, error);
    if (error) return Error(ErrorCode::io, "cannot read: " + error.message());
    if (size == 0 && may_be_empty) return {};
    STELE_LET(const Bytes read,
              database.file_bytes(0, std::min<std::uint64_t>(size, sqlite_header_size)));
    const ByteView start = read;
    if (identify(start) != FileKind::journal) return wrong_kind(start, "a journal");
    if (size < sqlite_header_size) return damaged("the file is cut short");
    const std::uint64_t version = big_endian(start.subspan(60, 4));
    if (version > migrations().size()) return newer_format(version, migrations().size());
    // SQLite would read the missing end of a file as zeros.
    const std::uint64_t page = big_endian(start.subspan(16, 2));
    const std::uint64_t needed = big_endian(start.subspan(28, 4)) * (page == 1 ? 65536 : page);
    if (size >= needed || has_companion(path) || fs::file_size(path, error) != size) return {};
    return damaged("the file is cut short: it has ", size, " bytes and needs ", needed);
}

/// Gets a reader past what a recorder that was killed has left.
Result<void> prepare_to_read(Database& database, const fs::path& path) {
    Result<void> first_try = database.run("PRAGMA user_version");
    if (first_try || !database.needs_writable_folder()) return first_try;
    if (database.needs_recovery()) {
        Result<Database> writer = Database::open(path, Access::write);
        if (writer && writer->run("PRAGMA user_version")) return {};
    } else if (!has_file_beside(path, "-wal")) {
        STELE_LET(database, Database::open(path, Access::read_immutable));
        return {};
    }
    return Error(ErrorCode::io,
                 "it was not closed, so it cannot be read where nothing can be written; copy it, "
                 "with its -wal or -journal file, to a writable folder");
}

/// Without white space, which `ALTER TABLE` may place as it likes.
Result<std::set<std::string>> tables_of(Database& database) {
    std::set<std::string> tables;
    STELE_TRY(database.query("SELECT sql FROM sqlite_master WHERE type = 'table'", {},
                             [&](const SqlRow& row) {
                                 std::string sql(text_of(row.bytes(0)));
                                 std::erase_if(sql, [](char c) { return c == ' ' || c == '\n'; });
                                 tables.insert(std::move(sql));
                             }));
    return tables;
}

/// All in one transaction. The page size and the vacuuming take effect only in an empty file.
Result<void> migrate(Database& database, std::size_t from, std::size_t to) {
    std::string sql = cat("PRAGMA page_size = ", journal_page_size, "; BEGIN;",
                          from == 0 ? "PRAGMA auto_vacuum = INCREMENTAL;" : "");
    for (const std::string_view step : migrations().subspan(from, to - from)) sql += step;
    const Result<void> done = database.script(
        cat(sql, "PRAGMA application_id = ", big_endian(bytes_of(journal_signature)),
            "; PRAGMA user_version = ", to, "; COMMIT"));
    database.roll_back();
    return done || from == 0 ? done
                             : done.error().within(cat("cannot migrate it from version ", from));
}

/// Our tables must be just as the migrations make them. Others may be there too.
Result<void> check_tables(Database& database, std::size_t version) {
    STELE_LET(Database model, Database::open({}, Access::scratch));
    STELE_TRY(migrate(model, 0, version));
    STELE_LET(const auto expected, tables_of(model));
    STELE_LET(const auto found, tables_of(database));
    if (!std::ranges::includes(found, expected)) {
        return damaged("its tables are not those of a journal");
    }
    return {};
}

/// 0 for an empty file.
Result<std::size_t> checked_version(Database& database) {
    STELE_LET(const std::uint64_t version, database.number("PRAGMA user_version"));
    if (version > migrations().size()) return newer_format(version, migrations().size());
    // Asked only now, because undoing a first write that was cut off leaves the file empty.
    STELE_LET(const std::uint64_t pages, database.number("PRAGMA page_count"));
    if (pages != 0 && version == 0) return damaged("there is no format version 0");
    if (pages != 0) STELE_TRY(check_tables(database, static_cast<std::size_t>(version)));
    return static_cast<std::size_t>(version);
}

Result<Database> open_file(const fs::path& path, bool read_only) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    const bool missing = status.type() == fs::file_type::not_found;
    if (missing && read_only) return Error(ErrorCode::not_found, "no such file");
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        return Error(ErrorCode::foreign, "not a journal: it is not a regular file");
    }
    Result<Database> database = Database::open(path, read_only ? Access::read : Access::write);
    if (!database && missing) {
        return Error(ErrorCode::io, "cannot make it: its folder is missing or read-only");
    }
    return database;
}

/// `why` it cannot be written.
Result<OpenJournal> open_to_read(const Path& path, Error why) {
    STELE_LET(Database database, open_file(path, true));
    STELE_TRY(check_start(database, path, false));
    STELE_TRY(prepare_to_read(database, path));
    STELE_LET(const auto version, database.reading([&] { return checked_version(database); }));
    if (version == 0) return wrong_kind({}, "a journal");
    return OpenJournal{std::move(database), std::move(why)};
}

} // namespace

Result<OpenJournal> open_journal(const Path& path, bool read_only) {
    const Error unwritable(ErrorCode::io, "cannot write: the file or its folder is read-only");
    if (read_only) return open_to_read(path, unwritable);
    STELE_LET(Database database, open_file(path, false));
    STELE_TRY(check_start(database, path, true));
    if (database.is_read_only()) return open_to_read(path, unwritable);
    // Where case does not count, this is the one spelling that all writers agree on.
    const Result<Path> name = native_file_system().destination(database.file_name());
    Result<WriteLock> write_lock =
        name ? WriteLock::take(native_file_system(), *name, {}) : name.error();
    if (failed_with(write_lock, ErrorCode::busy)) {
        return Error(ErrorCode::busy,
                     "it is open for writing already, in this program or another; a journal has "
                     "one writer at a time, and any number of readers");
    }
    if (!write_lock) {
        Result<OpenJournal> opened = open_to_read(path, write_lock.error());
        return opened ? std::move(opened) : write_lock.error();
    }
    STELE_LET(const std::size_t version, checked_version(database));
    STELE_TRY(database.script("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"));
    if (version != migrations().size()) {
        STELE_TRY(migrate(database, version, migrations().size()));
    }
    database.allow_wal_checkpoint();
    return OpenJournal{std::move(database), std::move(write_lock)};
}

Result<Database> make_private_journal(const Path& path) {
    STELE_LET(Database database, open_file(path, false));
    STELE_TRY(database.script(
        "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"));
    STELE_TRY(migrate(database, 0, migrations().size()));
    return database;
}

bool has_companion(const Path& path) {
    return has_file_beside(path, "-wal") || has_file_beside(path, "-journal");
}

} // namespace stele::detail
