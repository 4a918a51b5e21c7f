#include "journal/record/committer.hpp"

#include "base/attempt.hpp"
#include "journal/rows/cut.hpp"

namespace stele::detail {
namespace {

/// A commit that is due waits for a later one in the queue only so long after the last.
constexpr std::chrono::milliseconds longest_delay{100};

} // namespace

Committer::Committer(Database& database, LastingLock& lock, WriteSession session,
                     const JournalOptions& options, const Extent& extent)
    : database_(database), lock_(lock), session_(std::move(session)), options_(options),
      recorder_(database, options) {
    set_durable(extent);
}

Committer::State Committer::state() const {
    const std::scoped_lock lock(mutex_);
    return state_;
}

void Committer::set_durable(const Extent& extent) {
    const std::scoped_lock lock(mutex_);
    state_.durable = extent.before(end_of_ticks);
}

void Committer::fail(const Error& error) {
    const std::scoped_lock lock(mutex_);
    if (!state_.failure) state_.failure = error;
}

// Not done on opening, so that a journal that is only read stays as it is.
Result<void> Committer::start() {
    if (session_.started()) return {};
    STELE_TRY(session_.start(database_));
    hold_log();
    return {};
}

// SQLite's lock on these bytes is all that keeps another program from deleting the log. The game
// would drop it just by copying the journal.
void Committer::hold_log() {
    constexpr std::int32_t shared_first = 0x4000'0002;
    constexpr std::int32_t shared_size = 510;
    lock_.share(database_.file_name(), shared_first, shared_size);
}

void Committer::copy_log_if_due() {
    if (!session_.copy_is_due()) return;
    // It would be taken for another connection's.
    lock_.release();
    session_.copy_log(database_);
    hold_log();
}

Result<void> Committer::begin() {
    if (open_ && !database_.in_transaction()) {
        return Error(ErrorCode::io, "a failed read has undone what was not yet committed");
    }
    if (open_) return {};
    STELE_TRY(start());
    STELE_TRY(recorder_.load_last_tick());
    STELE_TRY(database_.run("BEGIN IMMEDIATE"));
    open_ = true;
    return {};
}

Result<void> Committer::write(NewTick tick) {
    const Tick number = tick.tick;
    if (replacing_ && !clearing_) {
        torn_ = clearing_ = true;
        STELE_TRY(drop_all(database_));
    }
    STELE_LET(auto prepared, at_tick(number, recorder_.prepare(std::move(tick))));
    torn_ = true;
    ++written_;
    return recorder_.append(std::move(prepared));
}

Result<void> Committer::write(const TickMark& mark) {
    STELE_LET(Extent extent, read_extent(database_));
    STELE_TRY(extent.require(mark.tick));
    STELE_LET(const bool known, has_mark(database_, mark));
    torn_ = true;
    if (recorder_.can_store_world(mark.tick)) STELE_TRY(recorder_.store_last_world());
    if (known) return {};
    STELE_TRY(add_mark(database_, extent, mark));
    return write_mark_sum(database_, extent);
}

void Committer::run(WriteQueue::Job job, bool commit_follows) {
    if (state().failure) return;
    const Result<void> written = caught_as(ErrorCode::io, [&]() -> Result<void> {
        STELE_TRY(begin());
        return std::visit([&](auto& what) { return write(std::move(what)); }, job.what);
    });
    if (!written && (torn_ || !database_.in_transaction())) discard();
    torn_ = false;
    const bool overdue = std::chrono::steady_clock::now() - last_commit_ > longest_delay;
    // A refused tick leaves those before it, and they are saved before the game hears of it.
    const bool due =
        written ? job.commits && (!commit_follows || overdue) : options_.commit_every != 0;
    if (due && commit()) drop_old_ticks();
    if (!written) fail(written.error());
}

Result<void> Committer::finish_transaction() {
    STELE_TRY(begin());
    STELE_LET(const Extent extent, read_extent(database_));
    STELE_TRY(session_.stamp(database_, clearing_));
    STELE_TRY(database_.run("COMMIT"));
    open_ = false;
    last_commit_ = std::chrono::steady_clock::now();
    if (std::exchange(clearing_, false)) {
        replacing_ = false;
        has_cleared_ = true;
    }
    if (!replacing_) set_durable(extent);
    copy_log_if_due();
    return {};
}

bool Committer::commit() {
    if (!open_) return true;
    const Result<void> committed = caught_as(ErrorCode::io, [&] { return finish_transaction(); });
    if (committed) return true;
    discard();
    const std::scoped_lock lock(mutex_);
    state_.failure = committed.error();
    return false;
}

Result<void> Committer::writing(FunctionRef<Result<void>()> work) {
    return database_.writing([&]() -> Result<void> {
        const int before = database_.rows_changed();
        STELE_TRY(work());
        // A transaction that writes nothing does not wait for the disk.
        return database_.rows_changed() == before ? Result<void>()
                                                  : session_.stamp(database_, false);
    });
}

// In a transaction of its own, since damage to old ticks is no reason to lose new ones.
void Committer::drop_old_ticks(bool closing) {
    if (options_.keep_last == 0 || written_ == 0 || replacing_ || open_) return;
    if (written_ < next_drop_ && !closing) return;
    const Result<void> dropped = caught_as(ErrorCode::io, [&] {
        return writing([&]() -> Result<void> {
            // It takes time for each gap, so with many gaps it is done less often.
            constexpr std::uint64_t gaps_per_tick = 32;
            STELE_LET(const Extent extent, read_extent(database_));
            next_drop_ = written_ + extent.ranges().size() / gaps_per_tick;
            return drop_old_chains(database_, options_.keep_last);
        });
    });
    const std::scoped_lock lock(mutex_);
    state_.cannot_drop.reset();
    if (!dropped) state_.cannot_drop = dropped.error();
}

void Committer::discard() {
    database_.roll_back();
    open_ = clearing_ = false;
    recorder_.forget();
}

void Committer::restart() {
    recorder_.restart();
    const std::scoped_lock lock(mutex_);
    state_.failure.reset();
}

void Committer::replace() {
    replacing_ = true;
    recorder_.restart();
    const std::scoped_lock lock(mutex_);
    replaced_last_ = std::exchange(state_.durable, std::nullopt);
}

void Committer::keep_old_ticks() {
    if (!std::exchange(replacing_, false)) return;
    const std::scoped_lock lock(mutex_);
    state_.durable = replaced_last_;
}

void Committer::store_last_world() {
    const std::optional<Tick> last = state().durable;
    if (written_ == 0 || !last || !recorder_.can_store_world(*last)) return;
    const Result<void> stored = caught_as(
        ErrorCode::io, [&] { return writing([&] { return recorder_.store_last_world(); }); });
    if (stored) return;
    recorder_.forget();
    fail(stored.error().within(cat("cannot store the world of tick ", *last)));
}

Result<void> Committer::edit(FunctionRef<Result<void>()> work) {
    STELE_TRY(start());
    Extent edited;
    STELE_TRY(database_.writing([&]() -> Result<void> {
        STELE_TRY(within_memory(work));
        STELE_LET(edited, read_extent(database_));
        return session_.stamp(database_, edited.empty());
    }));
    // A tick without a world is the same after a trim, and its world is nowhere else.
    if (edited.empty() || !recorder_.can_store_world(edited.span().end - 1)) recorder_.forget();
    replacing_ = false;
    has_cleared_ = has_cleared_ || edited.empty();
    set_durable(edited);
    copy_log_if_due();
    return {};
}

Result<void> Committer::close() {
    // It only makes the file smaller, so a failure is no loss.
    if (written_ != 0 && options_.keep_last != 0) {
        (void)database_.writing([&]() -> Result<void> {
            STELE_TRY(database_.run("PRAGMA incremental_vacuum"));
            return session_.stamp(database_, false);
        });
    }
    recorder_.forget();
    lock_.release();
    return session_.close(database_);
}

} // namespace stele::detail
