#include "journal/writer.hpp"

#include "base/attempt.hpp"
#include "journal/cut.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {

JournalWriter::JournalWriter(Database& database, LastingLock& lock, WriteLock write_lock,
                             const JournalOptions& options, const Extent& extent)
    : database_(database), options_(options), write_lock_(std::move(write_lock)),
      committer_(database, lock, options, extent),
      queue_(options.queue_bytes,
             [this](WriteQueue::Job job, bool commit_follows) {
                 committer_.run(std::move(job), commit_follows);
             }),
      undecided_(!extent.empty() && options.existing != ExistingTicks::append) {
    continue_at(extent.empty() ? options.first_tick : extent.span().end);
}

void JournalWriter::continue_at(Tick next) {
    next_ = start_ = next;
    last_ = committer_.state().durable;
    if (last_ && *last_ + 1 != next) last_.reset();
    since_commit_ = 0;
    failure_reported_ = false;
}

Result<void> JournalWriter::stopped() {
    const auto [durable, failure] = committer_.state();
    if (!failure) return {};
    failure_reported_ = true;
    return Error(failure->code(),
                 cat(failure->message(), "; recording has stopped, and ",
                     durable ? cat("the last durable tick is ", *durable) : "no tick is durable"));
}

Result<void> JournalWriter::drain() {
    queue_.wait();
    return failure_reported_ ? Result<void>() : stopped();
}

Result<Tick> JournalWriter::record(const Snapshot& snapshot, std::string inputs,
                                   std::span<const Checkpoint> checkpoints) {
    if (undecided_ && options_.existing == ExistingTicks::refuse) {
        return invalid("it holds a recording already; choose another name, or open it with "
                       "`.existing` set to ExistingTicks::append or ExistingTicks::replace");
    }
    if (undecided_) STELE_TRY(clear());
    const Tick tick = next_++;
    STELE_TRY(stopped());
    // Even a lack of memory or of threads must not leave a gap that nobody was told of.
    const Result<void> queued = caught_as(ErrorCode::limit, [&] {
        enqueue({tick, snapshot, std::move(inputs), {checkpoints.begin(), checkpoints.end()}});
        return Result<void>();
    });
    if (!queued) {
        queue_.wait();
        committer_.fail(queued.error());
    }
    STELE_TRY(stopped());
    return tick;
}

void JournalWriter::enqueue(NewTick tick) {
    std::uint64_t bytes = tick.inputs.size();
    const Snapshot* held = &last_snapshot_;
    for (const Checkpoint& checkpoint : tick.checkpoints) {
        bytes += sizeof(Checkpoint) + checkpoint.label.size();
        if (!checkpoint.world) continue;
        bytes += unshared_bytes(*checkpoint.world, *std::exchange(held, &*checkpoint.world));
    }
    bytes += unshared_bytes(tick.snapshot, *held);
    // Before the push, so that it is seldom this thread that frees the tick before.
    last_snapshot_ = tick.snapshot;
    last_ = tick.tick;
    const bool commits = ++since_commit_ == options_.commit_every;
    if (commits) since_commit_ = 0;
    queue_.push({std::move(tick),
                 static_cast<std::size_t>(std::min<std::uint64_t>(bytes, SIZE_MAX / 2)), commits});
}

Result<void> JournalWriter::mark(std::string_view name, std::optional<Tick> tick) {
    STELE_TRY(check_mark_name(name));
    if (tick) queue_.wait();
    STELE_TRY(stopped());
    if (tick) {
        STELE_LET(const Extent extent, read_extent(database_));
        STELE_TRY(extent.require(*tick));
    } else if (!last_) {
        return Error(ErrorCode::not_found, "there is no tick to mark yet; record one first");
    }
    queue_.push({TickMark{std::string(name), tick ? *tick : *last_}, sizeof(TickMark) + name.size(),
                 options_.commit_every != 0});
    return stopped();
}

Result<void> JournalWriter::commit_rest() {
    queue_.wait();
    if (!committer_.commit()) failure_reported_ = false;
    since_commit_ = 0;
    return drain();
}

Result<void> JournalWriter::flush() {
    STELE_TRY(commit_rest());
    committer_.drop_old_ticks();
    return stopped();
}

void JournalWriter::discard() {
    queue_.wait();
    committer_.discard();
    const auto [durable, failure] = committer_.state();
    if (!failure) continue_at(std::max(start_, durable ? *durable + 1 : 0));
}

Result<void> JournalWriter::resume(std::optional<Tick> next) {
    STELE_TRY(commit_rest());
    const std::optional<Tick> durable = committer_.state().durable;
    const Tick first = next.value_or(next_);
    if (durable && first <= *durable) {
        return invalid("cannot resume at tick ", first, ", since it ends at ", *durable,
                       "; rewind it instead");
    }
    STELE_TRY(check_tick_number(first));
    committer_.restart();
    undecided_ = false;
    continue_at(first);
    return {};
}

Result<void> JournalWriter::cut(TickRange keep, bool rewinds) {
    STELE_TRY(commit_rest());
    const std::optional<Tick> old_last = committer_.state().durable;
    const Result<void> cut =
        committer_.edit([&] { return cut_to(database_, options_.limits, keep); });
    if (failed_with(cut, ErrorCode::damaged)) {
        return Error(ErrorCode::damaged,
                     cut.error().message() + "; a copy of the ticks to keep may still work");
    }
    STELE_TRY(cut);
    if (rewinds) undecided_ = false;
    const auto [last, failure] = committer_.state();
    if (!rewinds && last == old_last) return {};
    if (failure) committer_.restart();
    continue_at(*last + 1);
    return {};
}

Result<void> JournalWriter::clear() {
    STELE_TRY(commit_rest());
    STELE_TRY(committer_.edit([&] { return drop_all(database_); }));
    committer_.restart();
    undecided_ = false;
    continue_at(options_.first_tick);
    return {};
}

Result<void> JournalWriter::close() {
    Result<void> flushed = flush();
    queue_.stop();
    const Result<void> folded = committer_.close();
    if (flushed && !folded) {
        return Error(folded.error().code(),
                     folded.error().message() +
                         "; all that was recorded is durable, but some may be in its -wal file");
    }
    return flushed;
}

RecordingStatus JournalWriter::status() const {
    const auto [durable, failure] = committer_.state();
    RecordingStatus status{next_, durable, failure.has_value()};
    queue_.report(status);
    return status;
}

} // namespace stele::detail
