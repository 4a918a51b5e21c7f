#include "journal/file/write_session.hpp"

#include "journal/file/companions.hpp"
#include "journal/file/migrations.hpp"
#include "journal/file/session_row.hpp"
#include "journal/file/versions.hpp"

namespace stele::detail {
namespace {

/// Enough for the library's own readers, whose transactions are short.
constexpr std::chrono::milliseconds wait_for_readers{500};
/// In pages, as SQLite itself has it.
constexpr int long_log = 1000;

Error second_writer() {
    return {ErrorCode::busy, "it is open for writing already, in this program or another; a "
                             "journal has one writer at a time, and any number of readers"};
}

/// SQLite takes a log of no bytes for none, and one without a header for empty.
Result<void> make_blank_log(const Database& database) {
    const Path log = path_beside(database, "-wal");
    std::error_code missing;
    std::filesystem::resize_file(log, 1, missing);
    if (!missing) return {};
    STELE_LET(const auto file, native_file_system().create(log, database.file_name()));
    STELE_TRY(write_all(*file, Bytes(1)));
    return file->close();
}

/// The readers of a journal that had this name may still be using the files beside it. None of this
/// one's can be, while it is locked.
Result<void> switch_to_wal(Database& database) {
    if (size_beside(database, "-shm") != 0) {
        STELE_TRY(database.run("BEGIN EXCLUSIVE"));
        Result<void> removed = remove_if_there(native_file_system(), path_beside(database, "-shm"));
        if (removed && size_beside(database, "-wal") == 0) {
            removed = remove_if_there(native_file_system(), path_beside(database, "-wal"));
        }
        database.roll_back();
        STELE_TRY(removed);
    }
    return database.script("PRAGMA journal_mode = WAL");
}

/// What stands for the last commit of a journal that has no session row.
Result<CommitId> end_of_its_ticks(Database& database) {
    CommitId end;
    STELE_TRY(database.query("SELECT hash, tick FROM ticks ORDER BY tick DESC LIMIT 1", {},
                             [&](const SqlRow& row) {
                                 end = {row.number(0), row.number(1) + 1};
                             }));
    return end;
}

Result<bool> says_open(Database& database) {
    STELE_LET(const std::uint64_t version, database.number("PRAGMA user_version"));
    if (version != migrations().size()) return false;
    STELE_LET(const auto row, read_session_row(database));
    return row && row->has(SessionRow::open);
}

} // namespace

Result<WriteSession> WriteSession::take(const Database& database) {
    // Where case does not count, this is the one spelling that all writers agree on.
    STELE_LET(const Path name, native_file_system().destination(database.file_name()));
    Result<WriteLock> name_lock = WriteLock::take(native_file_system(), name, {});
    if (failed_with(name_lock, ErrorCode::busy)) return second_writer();
    STELE_TRY(name_lock);
    LastingLock file_lock;
    if (!file_lock.claim(database.file_name())) return second_writer();
    return WriteSession(std::move(*name_lock), std::move(file_lock));
}

Result<void> WriteSession::enter_wal(Database& database) {
    // A file may have been moved here since the journal was opened.
    STELE_LET(const Companions companions, judge_companions(database));
    STELE_TRY(set_strays_aside(database, companions));
    STELE_LET(const bool in_wal, database.uses_log());
    if (in_wal) return {};
    database.set_patience(wait_for_readers);
    Result<void> switched = switch_to_wal(database);
    database.set_patience(Database::usual_patience);
    if (!failed_with(switched, ErrorCode::busy)) return switched;
    STELE_LET(const bool written, database.is_being_written());
    if (written) return switch_to_wal(database);
    STELE_TRY(make_blank_log(database));
    STELE_LET(const bool joined, database.uses_log());
    return joined ? Result<void>() : switched;
}

Result<void> WriteSession::join_log(Database& database) {
    STELE_TRY(database.run("PRAGMA user_version"));
    STELE_LET(const FileHeader header, read_file_header(database));
    has_early_readers_ = unannounced_ = !header.in_wal_mode;
    database.take_over_log();
    return database.script("PRAGMA journal_size_limit = 33554432");
}

Result<void> WriteSession::start(Database& database) {
    if (started_) return {};
    STELE_TRY(enter_wal(database));
    STELE_TRY(join_log(database));
    if (!file_lock_.claim(database.file_name())) return second_writer();
    STELE_TRY(database.writing([&]() -> Result<void> {
        // It also changes the first page, which tells an idle reader that its cache is out of date.
        STELE_TRY(migrate_tables(database));
        return write_row(database,
                         SessionRow::open | (log_is_missing_ ? SessionRow::incomplete : 0));
    }));
    started_ = true;
    log_is_missing_ = false;
    copy_log(database);
    return {};
}

Result<void> WriteSession::write_row(Database& database, std::uint64_t set, std::uint64_t unset) {
    if (!token_) {
        STELE_LET(token_, random_token(database));
    }
    STELE_LET(const auto last, read_session_row(database));
    SessionRow row{{*token_, 0}, {}, SessionRow::first};
    if (last) {
        row = {{*token_, last->id.number + 1}, last->id, last->flags & SessionRow::incomplete};
    } else {
        STELE_LET(row.parent, end_of_its_ticks(database));
    }
    row.flags = (row.flags | set | (unannounced_ ? SessionRow::unannounced : 0U)) & ~unset;
    return write_session_row(database, row);
}

Result<void> WriteSession::stamp(Database& database, bool cleared) {
    // Readers may have kept the last copy from being made, or another program may have made one.
    STELE_LET(const FileHeader header, read_file_header(database));
    std::optional<SessionRow> copied;
    if (header.is_journal && !has_early_readers_) {
        STELE_LET(copied, raw_session_row(database, header.page_size));
    }
    copy_is_due_ = !copied || !copied->has(SessionRow::open) || database.log_pages() >= long_log;
    return write_row(database, copy_is_due_ ? SessionRow::open : 0,
                     cleared ? SessionRow::incomplete : 0);
}

bool WriteSession::may_change_file(Database& database) {
    has_early_readers_ = has_early_readers_ && !database.is_alone();
    return !has_early_readers_;
}

void WriteSession::copy_log(Database& database) {
    if (may_change_file(database)) database.copy_log_in();
}

Result<void> WriteSession::write_closed(Database& database) {
    const auto commit = [&] { return database.writing([&] { return write_row(database, 0); }); };
    if (commit()) return {};
    // On a full disk, this lets the log's room be used again.
    copy_log(database);
    return commit();
}

Result<void> WriteSession::close(Database& database) {
    STELE_LET(const bool in_wal, database.uses_log());
    if (!in_wal) return {};
    if (log_is_missing_) {
        // The file stays as it is, in case its log turns up. Closing removes the empty one.
        if (size_beside(database, "-wal") == 0) database.allow_wal_checkpoint();
        return {};
    }
    if (!started_) STELE_TRY(join_log(database));
    STELE_LET(const bool open, says_open(database));
    if (open) STELE_TRY(write_closed(database));
    database.allow_wal_checkpoint();
    return may_change_file(database) ? database.leave_wal() : Result<void>();
}

} // namespace stele::detail
