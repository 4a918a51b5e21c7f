#include "journal/committer.hpp"

#include "base/attempt.hpp"
#include "journal/cut.hpp"

namespace stele::detail {
namespace {

/// A commit that is due waits for a later one in the queue only so long after the last.
constexpr std::chrono::milliseconds longest_delay{100};

} // namespace

Committer::Committer(Database& database, LastingLock& lock, const JournalOptions& options,
                     const Extent& extent)
    : database_(database), lock_(lock), options_(options), recorder_(database, options) {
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
Result<void> Committer::enter_wal() {
    if (in_wal_) return {};
    // After a switch that failed, SQLite believes that it was made until it next reads the file.
    STELE_TRY(database_.run("PRAGMA user_version"));
    STELE_TRY(database_.script("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 33554432"));
    // SQLite's lock on these bytes is all that keeps another program from deleting the log. The
    // game would drop it just by copying the journal, or by passing it to `load`.
    constexpr std::int32_t shared_first = 0x4000'0002;
    constexpr std::int32_t shared_size = 510;
    lock_.hold(database_.file_name(), shared_first, shared_size);
    in_wal_ = true;
    return {};
}

Result<void> Committer::begin() {
    if (open_ && !database_.in_transaction()) {
        return Error(ErrorCode::io, "a failed read has undone what was not yet committed");
    }
    if (open_) return {};
    STELE_TRY(enter_wal());
    STELE_TRY(recorder_.load_last_tick());
    STELE_TRY(database_.run("BEGIN IMMEDIATE"));
    open_ = true;
    return {};
}

Result<void> Committer::write(NewTick tick) {
    const Tick number = tick.tick;
    STELE_LET(auto prepared, at_tick(number, recorder_.prepare(std::move(tick))));
    torn_ = true;
    return recorder_.append(std::move(prepared));
}

Result<void> Committer::write(const TickMark& mark) {
    STELE_LET(Extent extent, read_extent(database_));
    STELE_TRY(extent.require(mark.tick));
    STELE_LET(const bool known, has_mark(database_, mark));
    if (known) return {};
    torn_ = true;
    STELE_TRY(add_mark(database_, extent, mark));
    if (recorder_.can_store_world(mark.tick)) STELE_TRY(recorder_.store_last_world());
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
    STELE_TRY(database_.run("COMMIT"));
    open_ = false;
    last_commit_ = std::chrono::steady_clock::now();
    set_durable(extent);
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

// In a transaction of its own, since damage to old ticks is no reason to lose new ones. If the disk
// has failed, the next commit says so.
void Committer::drop_old_ticks() {
    if (options_.keep_last == 0 || !in_wal_) return;
    (void)caught_as(ErrorCode::io, [&] {
        return database_.writing([&] { return drop_old_chains(database_, options_.keep_last); });
    });
}

void Committer::discard() {
    database_.roll_back();
    open_ = false;
    recorder_.forget();
}

void Committer::restart() {
    recorder_.restart();
    const std::scoped_lock lock(mutex_);
    state_.failure.reset();
}

Result<void> Committer::edit(FunctionRef<Result<void>()> work) {
    STELE_TRY(enter_wal());
    recorder_.forget();
    Extent edited;
    STELE_TRY(database_.writing([&]() -> Result<void> {
        STELE_TRY(within_memory(work));
        STELE_LET(edited, read_extent(database_));
        return {};
    }));
    set_durable(edited);
    return {};
}

Result<void> Committer::close() {
    // It only makes the file smaller, so a failure is no loss.
    if (in_wal_ && options_.keep_last != 0) (void)database_.run("PRAGMA incremental_vacuum");
    recorder_.forget();
    lock_.release();
    return database_.leave_wal();
}

} // namespace stele::detail
