// One writer's time with a journal: its locks, its write-ahead log, and the row that ties the two
// files together.
//
// Only the session copies the log into the file, first before any tick is written and then whenever
// the log is long. Each time, the last commit says "open". No other commit says so, and the log is
// not removed while the last one does. So a file that says "open" and has no log has lost it, and
// one whose log another program has folded in after a crash does not say so.
//
// Entering WAL mode changes the file's header, which any reader in mid-transaction can prevent for
// as long as it likes. But SQLite also uses a log that is simply there. So after a short wait the
// session makes one itself, *unannounced*. Such a reader does not know of it, and counts on the
// file to stay as it is, so nothing is copied into the file until a moment when nobody else has it
// open.
#pragma once

#include "journal/sqlite/database.hpp"
#include "store/lasting_lock.hpp"
#include "store/write_lock.hpp"

namespace stele::detail {

class WriteSession {
  public:
    /// The error is `busy` if there is another, under any of the file's names.
    static Result<WriteSession> take(const Database& database);

    /// For a journal that was not closed, and whose log is not there.
    void note_missing_log() { log_is_missing_ = true; }
    [[nodiscard]] bool log_is_missing() const { return log_is_missing_; }

    /// Comes before any write, and migrates an older journal. Until then the file stays as it is.
    Result<void> start(Database& database);
    [[nodiscard]] bool started() const { return started_; }

    /// The last write of every transaction. `cleared` says that it has dropped all earlier ticks.
    Result<void> stamp(Database& database, bool cleared);

    /// Whether the commit that was just made asks for `copy_log`.
    [[nodiscard]] bool copy_is_due() const { return copy_is_due_; }
    /// It never waits. What readers prevent is tried again after the next commit.
    void copy_log(Database& database);

    /// Leaves one plain file, unless another connection is open.
    Result<void> close(Database& database);

  private:
    WriteSession(WriteLock name_lock, LastingLock file_lock)
        : name_lock_(std::move(name_lock)), file_lock_(std::move(file_lock)) {}

    Result<void> enter_wal(Database& database);
    /// Finds out whether a log that is in use is unannounced.
    Result<void> join_log(Database& database);
    Result<void> write_row(Database& database, std::uint64_t set, std::uint64_t unset = 0);
    /// False while a reader may count on the file to stay as it is.
    [[nodiscard]] bool may_change_file(Database& database);
    Result<void> write_closed(Database& database);

    /// The files beside it go by its name, and a hard link is the same file under another.
    WriteLock name_lock_;
    LastingLock file_lock_;
    std::optional<std::uint64_t> token_;
    bool log_is_missing_ = false;
    bool started_ = false;
    bool copy_is_due_ = false;
    bool unannounced_ = false;
    /// Whether a reader may be at work that does not know of the log.
    bool has_early_readers_ = false;
};

} // namespace stele::detail
