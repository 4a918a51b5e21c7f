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

/// What the first `record` does if the journal had ticks when it was opened.
enum class ExistingTicks : std::uint8_t {
    /// It is an error, unless `clear`, `rewind` or `resume` has been called.
    refuse,
    append,
    /// It starts at `first_tick`. The old ticks go in the same commit as the first new ones come.
    replace,
};

struct JournalOptions {
    /// The journal must exist, and changing it is a `UsageError`.
    bool read_only = false;
    /// After how many ticks to commit. With 0, only `flush` and `close` do. A recorder that has
    /// fallen behind makes several commits as one.
    std::size_t commit_every = 1;
    /// How much memory the ticks that wait to be written can hold before `record` waits too. With 0
    /// there is no thread, and `record` does all of the work.
    std::size_t queue_bytes = std::size_t{64} << 20;
    /// Of a journal that has no ticks yet.
    Tick first_tick = 0;
    /// If not 0, each commit drops older ticks: up to the last keyframe that leaves this many.
    std::uint64_t keep_last = 0;
    /// For every tick that is recorded. A snapshot's own entries take the place of these.
    Metadata metadata{};
    /// For the adapters of inputs.
    Context context{};
    /// For each tick, as it is recorded and as it is read. The file as a whole has none.
    Limits limits{};
    /// An input journal: each tick's inputs and hashes, and the world only at keyframes. Those come
    /// every `keyframe_every` ticks, at marks of the last tick, and on `close`.
    bool inputs_only = false;
    /// The most ticks from one keyframe to the next. A full journal lets more pass only while they
    /// take less room than the keyframe. With 0, `open` fails.
    std::uint64_t keyframe_every = 600;
    ExistingTicks existing = ExistingTicks::refuse;
};

struct RecordingStatus {
    /// The number that `record` gives next.
    Tick next = 0;
    /// The last tick that is committed.
    std::optional<Tick> durable;
    /// Whether a failure has stopped the recording, or the journal can only be read.
    bool stopped = false;
    std::size_t queued_bytes = 0;
    /// How often `record` has waited for room in the queue, and for how long in all.
    std::uint64_t stalls = 0;
    std::chrono::nanoseconds stalled{};
    /// Why old ticks cannot be dropped for `keep_last`, so that the file is growing. Recording goes
    /// on, and `flush` and `close` return this error once they have committed.
    std::optional<Error> cannot_drop{};
};

struct TickMark {
    std::string name;
    Tick tick = 0;

    friend bool operator==(const TickMark&, const TickMark&) = default;
};

/// What `Journal::damage` could not read.
struct Damage {
    /// Empty when it is something other than ticks.
    TickRange ticks;
    /// Of the first of them.
    Error cause;
};

/// `ticks 5 to 9 cannot be read: ...`.
[[nodiscard]] std::string to_string(const Damage& damage);

namespace detail {
class JournalFile;
struct JournalAccess;
} // namespace detail

/// A recording in one SQLite file: a snapshot for each tick, stored as what changed. For one thread
/// at a time; another can open the same file with `read_only`. Every error's message starts with
/// the file's name.
///
/// Ticks are written by a thread of the journal's own. If that fails, recording stops: the next
/// call returns the error, and so do `record`, `mark`, `flush` and `close` until `resume`. Every
/// call but `record`, `mark(name)` and `status` first waits for the ticks that are queued.
///
/// While it records, and after a crash, committed ticks may be in a second file, `NAME-wal`. Copy
/// both, or open and close the journal first. Without that file, `verify` reports it as incomplete.
/// Another recording's is never applied, and a writer renames it to `NAME.stray-wal`.
class Journal {
  public:
    /// Makes the journal if the file is missing or empty. A file that is no journal is left
    /// untouched. The error is `busy` if it is open for writing already.
    static Result<Journal> open(const std::filesystem::path& path, JournalOptions options = {});

    Journal(Journal&&) noexcept;
    Journal& operator=(Journal&&) noexcept;
    /// Closes it, and prints a failure that no call has returned to standard error. Call `close` to
    /// get that as a result.
    ~Journal();

    /// Queues a tick, with the inputs that led to it, and returns its number. While recording is
    /// stopped it still uses up a number, so that later ticks keep theirs.
    Result<Tick> record(const Snapshot& snapshot, std::span<const RecordedInput> inputs = {});
    Result<Tick> record(const Snapshot& snapshot, const Step& step);
    /// `T` must be an input of the snapshot's schema.
    template <class T>
        requires(!std::is_convertible_v<const T&, std::span<const RecordedInput>>)
    Result<Tick> record(const Snapshot& snapshot, const T& input) {
        const RecordedInput recorded{detail::InputType::of<T>().name_in(snapshot.schema()),
                                     to_value(input, context())};
        return record(snapshot, std::span(&recorded, 1));
    }

    /// Names the tick that was recorded last, and commits unless `commit_every` is 0. A name is
    /// printable UTF-8 and not a number. Several ticks can have the same.
    Result<void> mark(std::string_view name);
    Result<void> mark(std::string_view name, Tick tick);

    /// Commits. What is committed is on the disk, and survives a crash or a power cut.
    Result<void> flush();
    /// Drops the ticks and marks not yet committed.
    void discard();
    /// Goes on recording after a failure, from a keyframe. The ticks that were lost become a gap.
    Result<void> resume();
    /// The same from a later tick, for a game that has not called `record` meanwhile. It also ends
    /// a pause that the game made on purpose.
    Result<void> resume(Tick next);
    /// It never waits, and also works after `close`.
    [[nodiscard]] RecordingStatus status() const;
    /// Commits, and leaves one plain file. Any later call but `status` is a `UsageError`.
    Result<void> close();

    // These commit, and then apply whole or not at all. Ticks keep their numbers and their marks.

    /// Drops the ticks after this one and returns its world. Recording goes on from there.
    Result<Snapshot> rewind(Tick tick);
    /// Drops all but the ticks in `keep`, of which it must hold at least one.
    Result<void> trim(TickRange keep);
    /// Drops all but the last `count`.
    Result<void> trim_to_last(std::uint64_t count);
    /// Drops them all, for a new recording in the same file. It starts at `first_tick`.
    Result<void> clear();

    /// Writes the ticks that it holds of a range as a new journal, whole or not at all. It replaces
    /// no file, and leaves out marks that are damaged.
    Result<void> copy(TickRange range, const std::filesystem::path& to,
                      const Progress& progress = {}) const;

    /// From the first to the last, with any gaps.
    Result<TickRange> ticks() const;
    /// Without the gaps.
    Result<std::vector<TickRange>> ranges() const;
    /// The range with the last `count` that it holds, or with all if there are fewer.
    Result<TickRange> last(std::uint64_t count) const;
    /// By tick, then in the order in which they were made.
    Result<std::vector<TickMark>> marks() const;
    /// The highest that has a mark of this name.
    Result<Tick> tick_of(std::string_view mark) const;

    Result<TickInfo> info(Tick tick) const;
    /// Checked against the tick's hash. Reading ticks in ascending order decodes each only once.
    Result<Snapshot> at(Tick tick) const;
    /// With their worlds, where those were kept.
    Result<std::vector<Checkpoint>> checkpoints(Tick tick) const;
    /// At the first tick, or at this one.
    Result<JournalCursor> cursor() const;
    Result<JournalCursor> cursor(Tick tick) const;

    /// What opening it has shown to be wrong with the file as a whole, such as that it is cut short
    /// or lacks its `-wal` file. Its last ticks may then be missing.
    [[nodiscard]] std::optional<Error> flaw() const;
    /// Checks the database and every tick. The error names the stretches that cannot be read.
    Result<void>(verify)(const Progress& progress = {}) const;
    /// The same, with the findings as a list. It fails only if it cannot tell.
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
