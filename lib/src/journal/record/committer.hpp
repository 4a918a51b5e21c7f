// The transactions of a journal that is being written, and the failure that stops them.
//
// It is for whichever thread has the queue's turn, except for `state`.
#pragma once

#include "journal/file/write_session.hpp"
#include "journal/record/write_queue.hpp"

namespace stele::detail {

class Committer {
  public:
    struct State {
        std::optional<Tick> durable;
        std::optional<Error> failure;
        /// Why `drop_old_ticks` failed, if it did the last time.
        std::optional<Error> cannot_drop;
    };

    Committer(Database& database, LastingLock& lock, WriteSession session,
              const JournalOptions& options, const Extent& extent);

    /// For any thread.
    [[nodiscard]] State state() const;

    /// After a failure it drops the job.
    void run(WriteQueue::Job job, bool commit_follows);
    /// Also after a failure, if that left the ticks before it whole. If it fails, that is the
    /// failure from then on, and it returns false.
    bool commit();
    /// For `keep_last`, after a commit.
    void drop_old_ticks(bool closing = false);
    /// Unless there is one already.
    void fail(const Error& error);
    void discard();
    /// Forgets the failure. The next tick is a keyframe.
    void restart();

    /// Whether the ticks that the journal had when it was opened are gone for good.
    [[nodiscard]] bool has_cleared() const { return has_cleared_; }
    /// Whether they are yet to go for `replace`.
    [[nodiscard]] bool is_replacing() const { return replacing_; }

    // The rest are for when all has been committed.

    /// The next tick takes the place of all that are there, in the same transaction.
    void replace();
    /// Takes that back.
    void keep_old_ticks();
    /// In an input journal, adds the last tick's world, and commits.
    void store_last_world();
    /// Runs `work` in a transaction of its own, whose failure stops nothing.
    Result<void> edit(FunctionRef<Result<void>()> work);
    Result<void> close();

  private:
    Result<void> start();
    void hold_log();
    void copy_log_if_due();
    /// Calls `work` in a transaction of its own.
    Result<void> writing(FunctionRef<Result<void>()> work);
    Result<void> begin();
    Result<void> write(NewTick tick);
    Result<void> write(const TickMark& mark);
    Result<void> finish_transaction();
    void set_durable(const Extent& extent);

    Database& database_;
    LastingLock& lock_;
    WriteSession session_;
    const JournalOptions& options_;
    Recorder recorder_;
    bool replacing_ = false;
    /// The last tick of those that are to be replaced.
    std::optional<Tick> replaced_last_;
    /// Whether the open transaction has dropped them.
    bool clearing_ = false;
    bool has_cleared_ = false;
    /// How many ticks have been written, and after how many `drop_old_ticks` is next due.
    std::uint64_t written_ = 0;
    std::uint64_t next_drop_ = 0;
    /// Whether a transaction should be open. SQLite can end one by itself, even on a failed read.
    bool open_ = false;
    /// Whether it holds half of a job.
    bool torn_ = false;
    std::chrono::steady_clock::time_point last_commit_ = std::chrono::steady_clock::now();

    mutable std::mutex mutex_;
    State state_;
};

} // namespace stele::detail
