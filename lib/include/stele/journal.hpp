/// @file
/// Recording a game tick by tick, and reading the recording.
#pragma once

#ifdef STELE_NO_SQLITE
#error "stele: journals and SQL need SQLite, and this stele was built without it"
#endif

#include <stele/journal_cursor.hpp>
#include <stele/limits.hpp>

#include <chrono>
#include <filesystem>
#include <functional>

namespace stele {

/// What the first `Journal::record` does if the journal already had ticks when it was opened.
enum class ExistingTicks : std::uint8_t {
    /// It fails, unless `clear`, `rewind` or `resume` was called first.
    refuse,
    /// It continues after the last existing tick.
    append,
    /// It starts again at `JournalOptions::first_tick`. The commit that stores the first new ticks
    /// also deletes the old ones.
    replace,
};

/// Settings for `Journal::open`.
struct JournalOptions {
    /// Opens an existing journal only for reading. Any call that would change it throws
    /// `UsageError`.
    bool read_only = false;
    /// The number of ticks between commits. With 0, only `flush` and `close` commit. If the
    /// journal's thread falls behind, it combines several commits into one.
    std::size_t commit_every = 1;
    /// The most memory that queued ticks may use. When the queue is full, `record` waits. With 0
    /// the journal has no thread, and `record` does all the work itself.
    std::size_t queue_bytes = std::size_t{64} << 20;
    /// The number of the first tick, if the journal has no ticks yet.
    Tick first_tick = 0;
    /// If not 0, each commit drops old ticks and keeps at least this many. The ticks that remain
    /// start at a keyframe.
    std::uint64_t keep_last = 0;
    /// Metadata to store with every recorded tick. A snapshot's own entry overrides an entry here
    /// with the same key.
    Metadata metadata{};
    /// The context that the adapters of inputs receive.
    Context context{};
    /// The limits for each tick, both when it is recorded and when it is read. The file as a whole
    /// has no limit.
    Limits limits{};
    /// Records an input journal, which stores each tick's inputs and hashes, but the world only at
    /// keyframes. A keyframe is stored every `keyframe_every` ticks, when the latest tick is
    /// marked, and on `close`.
    bool inputs_only = false;
    /// The most ticks from one keyframe to the next. A full journal exceeds this only while the
    /// ticks since the last keyframe take less space than that keyframe. With 0, `open` fails.
    std::uint64_t keyframe_every = 600;
    /// What the first `Journal::record` does if the journal already has ticks.
    ExistingTicks existing = ExistingTicks::refuse;
};

/// The progress of a recording, as `Journal::status` reports it.
struct RecordingStatus {
    /// The number that the next `record` will give its tick.
    Tick next = 0;
    /// The last tick that has been committed to disk.
    std::optional<Tick> durable;
    /// Whether a failure has stopped the recording, or the journal is read-only.
    bool stopped = false;
    /// The memory that the queued ticks use now; see `JournalOptions::queue_bytes`.
    std::size_t queued_bytes = 0;
    /// How many times `record` has waited for room in the queue.
    std::uint64_t stalls = 0;
    /// The total time that `record` has waited.
    std::chrono::nanoseconds stalled{};
    /// Set if old ticks cannot be dropped for `JournalOptions::keep_last`, which means that the
    /// file is growing. Recording continues, and `flush` and `close` return this error after they
    /// commit.
    std::optional<Error> cannot_drop{};
};

/// A name that `Journal::mark` gave to a tick.
struct TickMark {
    std::string name;
    Tick tick = 0;

    friend bool operator==(const TickMark&, const TickMark&) = default;
};

/// A part of a journal that cannot be read; see `Journal::damage`.
struct Damage {
    /// The unreadable ticks. The range is empty if the damage is to something other than ticks.
    TickRange ticks;
    /// The error from reading the first of these ticks.
    Error cause;
};

/// Formats damage as a message such as `ticks 5 to 9 cannot be read: ...`.
[[nodiscard]] std::string to_string(const Damage& damage);

namespace detail {
class JournalFile;
struct JournalAccess;
} // namespace detail

/// A recording of a game in one SQLite file, with a snapshot for each tick. A keyframe is a tick
/// that stores the whole world, and the other ticks store only what changed.
///
/// Only one thread at a time may use a `Journal`. Another thread can open the same file with
/// `JournalOptions::read_only`. Every error message starts with the file's name.
///
/// The journal writes ticks on its own thread. Every call except `record`, `mark(name)` and
/// `status` first waits for the queued ticks. If a write fails, recording stops and the next call
/// returns the error. `record`, `mark`, `flush` and `close` keep returning that error until you
/// call `resume`.
///
/// During recording and after a crash, committed ticks may be in a second file, `NAME-wal`. Copy
/// both files, or open and close the journal before you copy it. If the second file is missing,
/// `verify` reports the journal as incomplete. A `-wal` file from a different recording is never
/// applied, and a writer renames it to `NAME.stray-wal`.
class Journal {
  public:
    /// Opens a journal, and creates it if the file is missing or empty. A file that is not a
    /// journal is left untouched. Fails with `ErrorCode::busy` if the journal is already open for
    /// writing.
    static Result<Journal> open(const std::filesystem::path& path, JournalOptions options = {});

    Journal(Journal&&) noexcept;
    Journal& operator=(Journal&&) noexcept;
    /// Closes the journal. If there is a failure that no call has returned, it is printed to
    /// standard error. Call `close` first to get the failure as a result.
    ~Journal();

    /// Queues a tick, with the inputs that led to it, and returns the tick's number. While
    /// recording is stopped, the call fails but still uses up a number, so later ticks get the
    /// right numbers.
    Result<Tick> record(const Snapshot& snapshot, std::span<const RecordedInput> inputs = {});
    /// Queues a tick with the inputs and checkpoints of `step`, and returns the tick's number.
    Result<Tick> record(const Snapshot& snapshot, const Step& step);
    /// Queues a tick with a single input, and returns the tick's number. The snapshot's schema must
    /// declare `T` as an input.
    template <class T>
        requires(!std::is_convertible_v<const T&, std::span<const RecordedInput>>)
    Result<Tick> record(const Snapshot& snapshot, const T& input) {
        const RecordedInput recorded{detail::InputType::of<T>().name_in(snapshot.schema()),
                                     to_value(input, context())};
        return record(snapshot, std::span(&recorded, 1));
    }

    /// Gives a name to the tick that was recorded last, and commits unless `commit_every` is 0. The
    /// name must be printable UTF-8 and must not be a number. Several ticks can have the same name.
    Result<void> mark(std::string_view name);
    /// Gives a name to any recorded tick.
    Result<void> mark(std::string_view name, Tick tick);

    /// Commits the recorded ticks. Committed ticks are on disk, and survive a crash or a power cut.
    Result<void> flush();
    /// Drops the ticks and marks that have not been committed yet.
    void discard();
    /// Continues recording after a failure, starting with a keyframe. The lost ticks become a gap.
    Result<void> resume();
    /// Continues recording with the tick number `next`. Use this overload if the game stopped
    /// calling `record`, either after a failure or to pause the recording.
    Result<void> resume(Tick next);
    /// Reports the progress of the recording. It never waits, and it also works after `close`.
    [[nodiscard]] RecordingStatus status() const;
    /// Commits and closes the journal, leaving a single file. Any later call except `status` throws
    /// `UsageError`.
    Result<void> close();

    /// @name Dropping ticks
    /// Each of these functions commits first, and then either succeeds completely or changes
    /// nothing. The remaining ticks keep their numbers and marks.
    /// @{

    /// Drops the ticks after `tick`, and returns the world at `tick`. Recording continues from
    /// there.
    Result<Snapshot> rewind(Tick tick);
    /// Drops all ticks outside `keep`. The journal must have at least one tick in that range.
    Result<void> trim(TickRange keep);
    /// Drops all but the last `count` ticks.
    Result<void> trim_to_last(std::uint64_t count);
    /// Drops every tick, to start a new recording in the same file at `JournalOptions::first_tick`.
    Result<void> clear();
    /// @}

    /// Writes the recorded ticks in `range` to a new journal. It writes the whole file or nothing,
    /// and never replaces an existing file. Damaged marks are left out.
    Result<void> copy(TickRange range, const std::filesystem::path& to,
                      const Progress& progress = {}) const;

    /// Returns the range from the first tick to the last, including any gaps.
    Result<TickRange> ticks() const;
    /// Returns the ranges of ticks that the journal holds, which are separated by its gaps.
    Result<std::vector<TickRange>> ranges() const;
    /// Returns the range that covers the last `count` recorded ticks, or all ticks if there are
    /// fewer.
    Result<TickRange> last(std::uint64_t count) const;
    /// Returns all marks, sorted by tick and then in the order in which they were made.
    Result<std::vector<TickMark>> marks() const;
    /// Returns the highest tick that has a mark with this name.
    Result<Tick> tick_of(std::string_view mark) const;

    /// Returns a tick's hash, inputs and other details, without its world.
    Result<TickInfo> info(Tick tick) const;
    /// Returns the world at a tick, checked against the tick's hash. If you read ticks in ascending
    /// order, each is decoded only once.
    Result<Snapshot> at(Tick tick) const;
    /// Returns a tick's checkpoints, with their worlds if those were recorded.
    Result<std::vector<Checkpoint>> checkpoints(Tick tick) const;
    /// Returns a cursor at the first tick.
    Result<JournalCursor> cursor() const;
    /// Returns a cursor at `tick`.
    Result<JournalCursor> cursor(Tick tick) const;

    /// Returns any problem with the whole file that `open` noticed, for example that it is
    /// truncated or that its `-wal` file is missing. The last ticks may then be lost.
    [[nodiscard]] std::optional<Error> flaw() const;
    /// Checks the database and every tick. The error lists the ranges of ticks that cannot be read.
    Result<void>(verify)(const Progress& progress = {}) const;
    /// Makes the same checks as `verify`, and returns the damage as a list. It fails only if it
    /// cannot carry out the checks.
    Result<std::vector<Damage>> damage(const Progress& progress = {}) const;

  private:
    friend struct detail::JournalAccess;
    explicit Journal(std::unique_ptr<detail::JournalReader> reader);
    [[nodiscard]] detail::JournalReader& reader() const;
    [[nodiscard]] detail::JournalFile& file() const;
    [[nodiscard]] Context context() const;

    std::unique_ptr<detail::JournalReader> reader_;
    RecordingStatus last_status_;
};

} // namespace stele
