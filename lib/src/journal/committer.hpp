// The transactions of a journal that is being written, and the failure that stops them.
//
// It is for whichever thread has the queue's turn, except for `state`.
#pragma once

#include "journal/write_queue.hpp"
#include "store/lasting_lock.hpp"

namespace stele::detail {

class Committer {
  public:
    struct State {
        std::optional<Tick> durable;
        std::optional<Error> failure;
    };

    /// `lock` must outlive the database.
    Committer(Database& database, LastingLock& lock, const JournalOptions& options,
              const Extent& extent);

    /// For any thread.
    [[nodiscard]] State state() const;

    /// After a failure it drops the job.
    void run(WriteQueue::Job job, bool commit_follows);
    /// Also after a failure, if that left the ticks before it whole. If it fails, that is the
    /// failure from then on, and it returns false.
    bool commit();
    /// For `keep_last`, after a commit.
    void drop_old_ticks();
    /// Unless there is one already.
    void fail(const Error& error);
    void discard();
    /// Forgets the failure. The next tick is a keyframe.
    void restart();
    // These two are for when all has been committed.

    /// Runs `work` in a transaction of its own, whose failure stops nothing.
    Result<void> edit(FunctionRef<Result<void>()> work);
    Result<void> close();

  private:
    Result<void> enter_wal();
    Result<void> begin();
    Result<void> write(NewTick tick);
    Result<void> write(const TickMark& mark);
    Result<void> finish_transaction();
    void set_durable(const Extent& extent);

    Database& database_;
    LastingLock& lock_;
    const JournalOptions& options_;
    Recorder recorder_;
    bool in_wal_ = false;
    /// Whether a transaction should be open. SQLite can end one by itself, even on a failed read.
    bool open_ = false;
    /// Whether it holds half of a job.
    bool torn_ = false;
    std::chrono::steady_clock::time_point last_commit_ = std::chrono::steady_clock::now();

    mutable std::mutex mutex_;
    State state_;
};

} // namespace stele::detail
