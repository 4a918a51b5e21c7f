// SQLite's connections share the index of a write-ahead log by mapping the `-shm` file, and that
// works only within one machine. So no connection to a journal on a network file system uses that
// file: a writer keeps the index in its own memory, and a reader refuses a journal that has a log.
#include "journal/file/open.hpp"

#include "format/signatures.hpp"
#include "journal/file/migrations.hpp"
#include "journal/file/session_row.hpp"
#include "journal/file/versions.hpp"
#include "store/network.hpp"

#include <stele/codec.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

namespace fs = std::filesystem;
using Access = Database::Access;

/// What can be told before SQLite looks at the file, so that it never touches another program's.
Result<void> check_start(Database& database, bool may_be_empty) {
    STELE_LET(const std::uint64_t size, database.file_size());
    if (size == 0 && may_be_empty) return {};
    STELE_LET(const Bytes start,
              database.file_bytes(0, std::min<std::uint64_t>(size, sqlite_header_size)));
    if (identify(start) != FileKind::journal) return wrong_kind(start, "a journal");
    if (size < sqlite_header_size) return damaged("the file is cut short");
    const std::uint64_t version = file_header_in(start).version;
    if (version > migrations().size()) return newer_format(version, migrations().size());
    return {};
}

/// SQLite would read the missing end of a file as zeros.
Result<void> check_length(Database& database) {
    STELE_LET(const std::uint64_t size, database.file_size());
    STELE_LET(const FileHeader header, read_file_header(database));
    const std::uint64_t needed = header.pages * header.page_size;
    if (size >= needed) return {};
    STELE_LET(const Companions companions, judge_companions(database));
    STELE_LET(const bool written, database.is_being_written());
    STELE_LET(const std::uint64_t now, database.file_size());
    if (companions.any(Companion::own) || written || now != size) return {};
    return damaged("the file is cut short: it has ", size, " bytes and needs ", needed);
}

Result<Database> open_file(const fs::path& path, bool read_only) {
    STELE_TRY(Database::check_path(path));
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

/// What changes when a journal is written to, or a file beside it comes or goes. A file's time
/// alone is too coarse, above all on a network.
auto outward_state(Database& database) {
    std::error_code ignored;
    const Result<FileHeader> header = read_file_header(database);
    return std::tuple(fs::last_write_time(database.file_name(), ignored),
                      header ? header->change_count : 0, size_beside(database, "-wal"),
                      size_beside(database, "-journal"));
}

/// Gets a reader past what a recorder that was killed has left. False if it can only take the file
/// by itself.
Result<bool> prepare_to_read(Database& database) {
    const Result<void> first_try = database.run("PRAGMA user_version");
    if (first_try) return true;
    if (!database.needs_writable_folder()) return first_try.error();
    if (database.needs_recovery()) {
        Result<Database> writer = Database::open(database.file_name(), Access::write);
        if (writer && writer->run("PRAGMA user_version")) return true;
    } else if (size_beside(database, "-wal") == 0) {
        return false;
    }
    return Error(ErrorCode::io,
                 "it was not closed, so it cannot be read where nothing can be written; copy it, "
                 "with its -wal or -journal file, to a writable folder");
}

struct Reading {
    Database database;
    Companions companions;
};

Result<Reading> connect_reader(const Path& path) {
    STELE_LET(Database database, open_file(path, true));
    const auto state = outward_state(database);
    STELE_TRY(check_start(database, false));
    STELE_TRY(check_length(database));
    STELE_LET(const Companions companions, judge_companions(database));
    const bool remote = is_on_network(database.file_name());
    if (remote && companions.any(Companion::own)) {
        return Error(ErrorCode::busy,
                     "it is being recorded or was not closed, so it cannot be read on a network "
                     "file system; once the recording has ended, copy it, with any -wal or "
                     "-journal file, to a local folder");
    }
    if (companions.rollback == Companion::stray && companions.log == Companion::own) {
        return Error(ErrorCode::io, "the -journal file beside it is another recording's; move that "
                                    "away, or open the journal for writing, which does so");
    }
    if (!remote && !companions.any(Companion::stray) && !companions.log_is_missing) {
        STELE_LET(const bool ready, prepare_to_read(database));
        guard_against_strays(database);
        if (ready) return Reading{std::move(database), companions};
    }
    // This takes no locks and trusts its cache, so it is good only until a writer comes.
    STELE_LET(database, Database::open(path, Access::read_immutable));
    database.before_reading = [state](Database& self) -> Result<void> {
        if (outward_state(self) == state || self.has_moved()) return {};
        STELE_LET(Reading again, connect_reader(self.file_name()));
        self = std::move(again.database);
        return {};
    };
    return Reading{std::move(database), companions};
}

Result<std::optional<Error>> flaw_of(Database& database, const Companions& companions,
                                     std::size_t version) {
    std::optional<Error> flaw;
    if (companions.log_is_missing) {
        flaw = damaged("it is incomplete: it was not closed, and ",
                       companions.log == Companion::stray
                           ? "the -wal file beside it is damaged or another recording's"
                           : "its -wal file is missing",
                       "; its last ticks may be in its own -wal file, so put that beside it");
    } else if (version >= 2) {
        const auto row = database.reading([&] { return read_session_row(database); });
        // Damage to that row costs no tick, and `verify` finds damage to its page.
        if (!row && row.error().code() != ErrorCode::damaged) return row.error();
        if (row && *row && (*row)->has(SessionRow::incomplete)) {
            flaw = damaged("it is incomplete: it was written to without the -wal file that a crash "
                           "had left, so the ticks just before that crash may be missing");
        }
    }
    return flaw;
}

/// `why` it cannot be written.
Result<OpenJournal> open_to_read(const Path& path, Error why) {
    STELE_LET(Reading reading, connect_reader(path));
    Database& database = reading.database;
    STELE_LET(const auto version, database.reading([&] { return checked_version(database); }));
    if (version == 0) return wrong_kind({}, "a journal");
    STELE_LET(auto flaw, flaw_of(database, reading.companions, version));
    return OpenJournal{std::move(database), std::move(why), std::move(flaw)};
}

Result<OpenJournal> open_to_write(Database database, WriteSession session) {
    // This also locks out readers on the file server, for which the file is local.
    if (is_on_network(database.file_name())) STELE_TRY(database.make_exclusive());
    STELE_TRY(check_length(database));
    STELE_LET(const Companions companions, judge_companions(database));
    STELE_TRY(set_strays_aside(database, companions));
    if (companions.log_is_missing) session.note_missing_log();
    STELE_LET(const std::size_t version, checked_version(database));
    STELE_TRY(database.script("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"));
    STELE_LET(auto flaw, flaw_of(database, companions, version));
    if (version == 0) STELE_TRY(create_tables(database));
    guard_against_strays(database);
    return OpenJournal{std::move(database), std::move(session), std::move(flaw)};
}

} // namespace

Result<OpenJournal> open_journal(const Path& path, bool read_only) {
    const Error unwritable(ErrorCode::io, "cannot write: the file or its folder is read-only");
    if (read_only) return open_to_read(path, unwritable);
    STELE_LET(Database database, open_file(path, false));
    STELE_TRY(check_start(database, true));
    if (database.is_read_only()) return open_to_read(path, unwritable);
    Result<WriteSession> session = WriteSession::take(database);
    if (session) return open_to_write(std::move(database), std::move(*session));
    if (session.error().code() == ErrorCode::busy) return session.error();
    Result<OpenJournal> opened = open_to_read(path, session.error());
    return opened || failed_with(opened, ErrorCode::damaged) ? std::move(opened) : session.error();
}

Result<Database> make_private_journal(const Path& path) {
    STELE_LET(Database database, open_file(path, false));
    STELE_TRY(database.script(
        "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"));
    STELE_TRY(create_tables(database));
    return database;
}

void continue_as_reader(Database& database) {
    guard_against_strays(database);
    if (!database.is_exclusive() || database.has_moved()) return;
    // It would keep the next writer out. If its log is still there, only it can read the journal.
    Result<Reading> reading = connect_reader(database.file_name());
    if (reading) database = std::move(reading->database);
}

void guard_against_strays(Database& database) {
    database.before_reading = [](Database& self) -> Result<void> {
        if (size_beside(self, "-wal") == 0 && size_beside(self, "-journal") == 0) return {};
        STELE_LET(const Companions companions, judge_companions(self));
        if (companions.any(Companion::stray)) {
            return Error(ErrorCode::stale, "it has been replaced, or another recording's -wal or "
                                           "-journal file has been put beside it; open it again");
        }
        // Once SQLite has opened a log, it keeps to that one.
        if (companions.log == Companion::own) self.before_reading = nullptr;
        return {};
    };
}

} // namespace stele::detail
