#include "journal/open.hpp"

#include "codec/signatures.hpp"

#include <stele/codec.hpp>

#include <algorithm>
#include <set>

namespace stele::detail {
namespace {

namespace fs = std::filesystem;
using Access = Database::Access;

/// A middle way: bigger pages are quicker for keyframes, but make a short journal mostly air.
constexpr int page_size = 16384;

std::uint64_t big_endian(ByteView bytes) {
    std::uint64_t number = 0;
    for (const std::byte byte : bytes) number = number << 8 | static_cast<std::uint64_t>(byte);
    return number;
}

/// Whether a file of SQLite's beside the database holds part of it.
bool has_companion(const fs::path& path, const char* suffix) {
    std::error_code error;
    return fs::file_size(fs::weakly_canonical(path, error).concat(suffix), error) != 0 && !error;
}

/// What can be told before SQLite looks at the file, so that it never touches another program's.
Result<void> check_start(Database& database, const fs::path& path, bool may_be_empty) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(path, error);
    if (error) return Error(ErrorCode::io, "cannot read: " + error.message());
    if (size == 0 && may_be_empty) return {};
    const Result<Bytes> read =
        database.first_bytes(std::min<std::uint64_t>(size, sqlite_header_size));
    STELE_TRY(read);
    const ByteView start = *read;
    if (identify(start) != FileKind::journal) return wrong_kind(start, "a journal");
    if (size < sqlite_header_size) return damaged("the file is cut short");
    // SQLite would read the missing end of a file as zeros.
    const std::uint64_t page = big_endian(start.subspan(16, 2));
    const std::uint64_t needed = big_endian(start.subspan(28, 4)) * (page == 1 ? 65536 : page);
    if (size >= needed || has_companion(path, "-wal") || has_companion(path, "-journal") ||
        fs::file_size(path, error) != size) {
        return {};
    }
    return damaged("the file is cut short: it has ", size, " bytes and needs ", needed);
}

/// Gets a reader past what a recorder that was killed has left.
Result<void> prepare_to_read(Database& database, const fs::path& path) {
    Result<void> first_try = database.run("PRAGMA user_version");
    if (first_try || !database.needs_writable_folder()) return first_try;
    if (database.needs_recovery()) {
        Result<Database> writer = Database::open(path, Access::write);
        if (writer && writer->run("PRAGMA user_version")) return {};
    } else if (!has_companion(path, "-wal")) {
        Result<Database> frozen = Database::open(path, Access::read_immutable);
        STELE_TRY(frozen);
        database = std::move(*frozen);
        return {};
    }
    return Error(ErrorCode::io,
                 "it was not closed, so it cannot be read where nothing can be written; copy it, "
                 "with its -wal or -journal file, to a writable folder");
}

Result<std::set<std::string>> tables_of(Database& database) {
    std::set<std::string> tables;
    STELE_TRY(database.query("SELECT sql FROM sqlite_master WHERE type = 'table'", {},
                             [&](const SqlRow& row) { tables.emplace(text_of(row.bytes(0))); }));
    return tables;
}

Result<void> migrate(Database& database) {
    STELE_TRY(database.script(cat("PRAGMA page_size = ", page_size, "; BEGIN IMMEDIATE")));
    // Read again under the lock: another program may have been quicker.
    const Result<std::uint64_t> version = database.number("PRAGMA user_version");
    STELE_TRY(version);
    if (*version >= migrations().size()) return database.script("COMMIT");
    for (const std::string_view sql : migrations().subspan(*version)) {
        STELE_TRY(database.script(std::string(sql)));
    }
    return database.script(cat("PRAGMA application_id = ", big_endian(bytes_of(journal_signature)),
                               "; PRAGMA user_version = ", migrations().size(), "; COMMIT"));
}

/// Our tables must be just as the migrations make them. Others may be there too.
Result<void> check_tables(Database& database) {
    Result<Database> model = Database::open({}, Access::scratch);
    STELE_TRY(model);
    STELE_TRY(migrate(*model));
    const auto expected = tables_of(*model);
    STELE_TRY(expected);
    const auto found = tables_of(database);
    STELE_TRY(found);
    if (!std::ranges::includes(*found, *expected)) {
        return damaged("its tables are not those of a journal");
    }
    return {};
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

} // namespace

Result<Database> open_journal(const fs::path& path, bool read_only) {
    Result<Database> database = open_file(path, read_only);
    STELE_TRY(database);
    STELE_TRY(check_start(*database, path, !read_only));
    if (read_only) STELE_TRY(prepare_to_read(*database, path));
    const Result<std::uint64_t> version = database->number("PRAGMA user_version");
    STELE_TRY(version);
    if (*version > migrations().size()) return newer_format(*version, migrations().size());
    // Asked only now, because undoing a first write that was cut off leaves the file empty.
    const Result<std::uint64_t> pages = database->number("PRAGMA page_count");
    STELE_TRY(pages);
    if (*pages == 0 && read_only) return wrong_kind({}, "a journal");
    if (*pages != 0 && *version == 0) return damaged("there is no format version 0");
    if (*version < migrations().size()) STELE_TRY(migrate(*database));
    STELE_TRY(check_tables(*database));
    return database;
}

} // namespace stele::detail
