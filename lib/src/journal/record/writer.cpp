#include "journal/record/writer.hpp"

#include "base/attempt.hpp"
#include "journal/rows/cut.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {

JournalWriter::JournalWriter(Database& database, LastingLock& lock, WriteSession session,
                             const JournalOptions& options, const Extent& extent)
    : database_(database), options_(options),
      undecided_((!extent.empty() || session.log_is_missing()) &&
                 options.existing != ExistingTicks::append),
      committer_(database, lock, std::move(session), options, extent),
      queue_(options.queue_bytes, [this](WriteQueue::Job job, bool commit_follows) {
          committer_.run(std::move(job), commit_follows);
      }) {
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
    const auto [durable, failure, cannot_drop] = committer_.state();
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

Result<void> JournalWriter::decide() {
    if (options_.existing == ExistingTicks::refuse) {
        return invalid("it holds a recording already; choose another name, or open it with "
                       "`.existing` set to ExistingTicks::append or ExistingTicks::replace");
    }
    STELE_TRY(commit_rest());
    committer_.restart();
    committer_.replace();
    undecided_ = false;
    continue_at(options_.first_tick);
    return {};
}

Result<Tick> JournalWriter::record(const Snapshot& snapshot, std::string inputs,
                                   std::span<const Checkpoint> checkpoints) {
    if (undecided_) STELE_TRY(decide());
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
    for (Checkpoint& checkpoint : tick.checkpoints) {
        if (options_.inputs_only) checkpoint.world.reset();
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
    if (!tick && is_to_replace()) STELE_TRY(decide());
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

Result<void> JournalWriter::outcome() {
    STELE_TRY(stopped());
    const std::optional<Error> cause = committer_.state().cannot_drop;
    if (!cause) return {};
    return Error(cause->code(), cat("cannot drop old ticks, so the file keeps growing: ",
                                    cause->message(), "; all that was recorded is durable"));
}

Result<void> JournalWriter::flush() {
    STELE_TRY(commit_rest());
    committer_.drop_old_ticks();
    return outcome();
}

void JournalWriter::discard() {
    queue_.wait();
    committer_.discard();
    if (committer_.state().failure) return;
    if (committer_.is_replacing()) {
        committer_.keep_old_ticks();
        undecided_ = true;
    }
    const std::optional<Tick> durable = committer_.state().durable;
    continue_at(std::max(undecided_ && durable ? 0 : start_, durable ? *durable + 1 : 0));
}

Result<void> JournalWriter::resume(std::optional<Tick> next) {
    if (is_to_replace()) STELE_TRY(decide());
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
    const bool was_replacing = committer_.is_replacing();
    const Result<void> cut =
        committer_.edit([&] { return cut_to(database_, options_.limits, keep); });
    if (failed_with(cut, ErrorCode::damaged)) {
        return Error(ErrorCode::damaged,
                     cut.error().message() + "; a copy of the ticks to keep may still work");
    }
    STELE_TRY(cut);
    undecided_ = !rewinds && (undecided_ || was_replacing);
    const auto [last, failure, cannot_drop] = committer_.state();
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
    // Whatever that finds, `outcome` returns.
    (void)commit_rest();
    queue_.stop();
    committer_.store_last_world();
    committer_.drop_old_ticks(true);
    Result<void> flushed = outcome();
    const Result<void> folded = committer_.close();
    if (flushed && !folded) {
        return Error(folded.error().code(),
                     folded.error().message() +
                         "; all that was recorded is durable, but some may be in its -wal file");
    }
    return flushed;
}

RecordingStatus JournalWriter::status() const {
    auto [durable, failure, cannot_drop] = committer_.state();
    RecordingStatus status{is_to_replace() ? options_.first_tick : next_, durable,
                           failure.has_value()};
    status.cannot_drop = std::move(cannot_drop);
    queue_.report(status);
    return status;
}

} // namespace stele::detail
