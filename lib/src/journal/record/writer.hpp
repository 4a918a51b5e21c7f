// The game's side of recording: it numbers and queues ticks, and passes failures on. Errors here do
// not name the file.
#pragma once

#include "journal/record/committer.hpp"

namespace stele::detail {

class JournalWriter {
  public:
    JournalWriter(Database& database, LastingLock& lock, WriteSession session,
                  const JournalOptions& options, const Extent& extent);

    /// Waits for the queue, after which the database can be used. It returns a failure that no call
    /// has returned yet.
    Result<void> drain();

    Result<Tick> record(const Snapshot& snapshot, std::string inputs,
                        std::span<const Checkpoint> checkpoints);
    Result<void> mark(std::string_view name, std::optional<Tick> tick);
    Result<void> flush();
    void discard();
    Result<void> resume(std::optional<Tick> next);
    /// Keeps only these ticks. If that drops the last, or `rewinds`, recording goes on from the new
    /// last.
    Result<void> cut(TickRange keep, bool rewinds);
    Result<void> clear();
    Result<void> close();
    [[nodiscard]] RecordingStatus status() const;
    /// Whether a call has returned the failure that stopped the recording.
    [[nodiscard]] bool has_reported_failure() const { return failure_reported_; }
    /// After `drain`: whether the ticks that it had when it was opened are gone.
    [[nodiscard]] bool has_cleared() const { return committer_.has_cleared(); }

  private:
    /// Before the first tick, does what `JournalOptions::existing` says.
    Result<void> decide();
    /// Once all is committed: the failure, or else why old ticks cannot be dropped.
    Result<void> outcome();
    [[nodiscard]] bool is_to_replace() const {
        return undecided_ && options_.existing == ExistingTicks::replace;
    }
    void enqueue(NewTick tick);
    /// The failure, if there has been one.
    Result<void> stopped();
    /// Leaves nothing uncommitted. Only a failure that is news is returned.
    Result<void> commit_rest();
    /// There is no failure, the journal's last tick is durable, and this one is next.
    void continue_at(Tick next);

    Database& database_;
    const JournalOptions& options_;
    /// Whether it has ticks of an earlier run, and the game has yet to go on from them or drop
    /// them.
    bool undecided_;
    Committer committer_;
    /// After what its jobs use, so that it stops first.
    WriteQueue queue_;

    Tick next_ = 0;
    /// What `next_` last was with nothing recorded after it.
    Tick start_ = 0;
    /// The tick before `next_`, unless that was lost or skipped.
    std::optional<Tick> last_;
    Snapshot last_snapshot_;
    std::size_t since_commit_ = 0;
    bool failure_reported_ = false;
};

} // namespace stele::detail
