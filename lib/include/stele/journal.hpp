#pragma once

#include <stele/convert.hpp>
#include <stele/limits.hpp>
#include <stele/snapshot.hpp>

#include <filesystem>

namespace stele {

using Tick = std::uint64_t;

/// The ticks from `first` up to, but not including, `end`.
struct TickRange {
    Tick first = 0;
    Tick end = 0;
    [[nodiscard]] bool empty() const { return first == end; }
    [[nodiscard]] std::uint64_t size() const { return end - first; }
};

/// An input by the name of its type.
struct RecordedInput {
    std::string type;
    Value value;
};

struct TickInfo {
    Tick tick = 0;
    /// Of the world at this tick.
    std::uint64_t hash = 0;
    /// Whether the tick holds the whole world, and not just what changed.
    bool keyframe = false;
    /// As stored.
    std::size_t bytes = 0;
    /// What led here from the tick before.
    std::vector<RecordedInput> inputs;
};

struct JournalOptions {
    /// The journal must exist, and recording is a `UsageError`.
    bool read_only = false;
    /// After how many ticks `record` commits. With 0, only `flush` and `close` do.
    std::size_t commit_every = 1;
    /// For the adapters of inputs.
    Context context{};
    /// For each tick, as it is recorded and as it is read. The file as a whole has none.
    Limits limits{};
};

/// A recording in one SQLite file: a snapshot for each tick, stored as what changed. For one thread
/// at a time. Every error's message starts with the file's name.
///
/// While it records, and after a crash, committed ticks may be in a second file, `NAME-wal`. Copy
/// both, or open and close the journal first.
class Journal {
  public:
    /// Makes the journal if the file is missing or empty. Any other file that is not one is left
    /// untouched.
    static Result<Journal> open(const std::filesystem::path& path, JournalOptions options = {});

    Journal(Journal&&) noexcept;
    Journal& operator=(Journal&&) noexcept;
    /// Closes it; call `close` to learn whether that worked.
    ~Journal();

    /// Appends a tick; a new journal's first is 0. A world past the limits changes nothing, and any
    /// other failure also drops the ticks not yet committed.
    Result<Tick> record(const Snapshot& snapshot, std::span<const RecordedInput> inputs = {});
    /// `T` must be an input of the snapshot's schema.
    template <class T>
        requires(!std::is_convertible_v<const T&, std::span<const RecordedInput>>)
    Result<Tick> record(const Snapshot& snapshot, const T& input) {
        return record_native(snapshot, detail::type_key<T>(), detail::binding_of<T>(), &input,
                             detail::signature<T>());
    }

    /// Commits. What is committed survives a crash of the program.
    Result<void> flush();
    /// Drops the ticks not yet committed.
    void discard();
    /// Commits, and leaves one plain file that is safely on the disk. Any later call is a
    /// `UsageError`.
    Result<void> close();

    Result<TickRange> ticks() const;
    Result<TickInfo> info(Tick tick) const;
    /// Checked against the tick's hash. Reading ticks in ascending order decodes each only once.
    Result<Snapshot> at(Tick tick) const;
    /// Checks the database and every tick.
    Result<void> verify() const;

  private:
    class File;
    explicit Journal(std::unique_ptr<File> file);
    [[nodiscard]] File& file() const;
    Result<Tick> record_native(const Snapshot& snapshot, detail::TypeKey key,
                               const detail::Binding& binding, const void* input,
                               std::string_view signature);

    std::unique_ptr<File> file_;
};

} // namespace stele
