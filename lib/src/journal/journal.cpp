// The public journal: transactions, and the file's name on every error.
#include <stele/journal.hpp>

#include "journal/inputs.hpp"
#include "journal/open.hpp"
#include "journal/recorder.hpp"
#include "store/files.hpp"
#include "store/lasting_lock.hpp"
#include "types/layout.hpp"
#include "types/schema_access.hpp"

namespace stele {

using namespace detail;

class Journal::File {
  public:
    File(std::filesystem::path path, JournalOptions journal_options, Database opened)
        : options(journal_options), database(std::move(opened)), path_(std::move(path)) {}
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { (void)close(); }

    template <class T> Result<T> named(Result<T> result) const {
        return in_file(path_, std::move(result));
    }

    Result<Tick> record(const Snapshot& snapshot, std::string inputs) {
        if (!recording_) STELE_TRY(start_recording());
        if (!database.in_transaction()) STELE_TRY(database.run("BEGIN IMMEDIATE"));
        auto prepared = recorder_.prepare(snapshot, std::move(inputs));
        if (!prepared && prepared.error().code() == ErrorCode::limit && uncommitted_ != 0 &&
            database.in_transaction()) {
            return prepared.error();
        }
        Result<Tick> tick = prepared ? recorder_.append(std::move(*prepared)) : prepared.error();
        if (!tick) {
            discard();
        } else if (++uncommitted_ == options.commit_every) {
            STELE_TRY(commit());
        }
        return tick;
    }

    Result<void> commit() {
        uncommitted_ = 0;
        Result<void> committed =
            database.in_transaction() ? database.run("COMMIT") : Result<void>();
        if (!committed) discard();
        return committed;
    }

    void discard() {
        database.roll_back();
        uncommitted_ = 0;
        recorder_.forget();
        player.forget();
    }

    Result<void> close() {
        if (options.read_only || std::exchange(closed_, true)) return {};
        const Result<void> committed = commit();
        lock.release();
        const Result<void> folded = database.leave_wal();
        return committed ? folded : committed;
    }

    Result<void> verify() {
        const Result<TickRange> extent = read_extent(database);
        STELE_TRY(extent);
        player.forget();
        for (Tick tick = extent->first; tick < extent->end; ++tick) {
            STELE_TRY(player.at(tick));
            STELE_TRY(player.info(tick));
        }
        return check_database(database, *extent);
    }

    const JournalOptions options;
    /// Before the database, so that it is closed after it.
    LastingLock lock;
    Database database;
    Player player{database, options.limits};

  private:
    /// Not done on opening, so that a journal that is only read stays as it is.
    Result<void> start_recording() {
        STELE_TRY(database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"));
        // SQLite's lock on these bytes is all that keeps another program from deleting the log. The
        // game would drop it just by copying the journal, or by passing it to `load`.
        constexpr std::int32_t shared_first = 0x4000'0002;
        constexpr std::int32_t shared_size = 510;
        lock.hold(database.file_name(), shared_first, shared_size);
        recording_ = true;
        return {};
    }

    std::filesystem::path path_;
    Recorder recorder_{database, player};
    std::size_t uncommitted_ = 0;
    bool recording_ = false;
    bool closed_ = false;
};

Result<Journal> Journal::open(const std::filesystem::path& path, JournalOptions options) {
    Result<Database> database = open_journal(path, options.read_only);
    if (!database) return in_file(path, database.error());
    return Journal(std::make_unique<File>(path, options, std::move(*database)));
}

Journal::Journal(std::unique_ptr<File> file) : file_(std::move(file)) {}
Journal::Journal(Journal&&) noexcept = default;
Journal& Journal::operator=(Journal&&) noexcept = default;
Journal::~Journal() = default;

Journal::File& Journal::file() const {
    if (file_ == nullptr) misuse("the journal has been closed");
    return *file_;
}

Result<Tick> Journal::record(const Snapshot& snapshot, std::span<const RecordedInput> inputs) {
    if (file().options.read_only) misuse("the journal was opened with read_only");
    return file().named(file().record(snapshot, write_inputs(snapshot.schema(), inputs)));
}

Result<Tick> Journal::record_native(const Snapshot& snapshot, TypeKey key, const Binding& binding,
                                    const void* input, std::string_view signature) {
    // A snapshot from a file knows no C++ types, so there an input is known by its description.
    const Type type = as_struct(describe(binding));
    std::vector<const Declaration*> matches;
    for (const SchemaEntry& entry : SchemaAccess::entries(snapshot.schema())) {
        const Declaration& declared = *entry.declaration;
        if (declared.role == Role::input &&
            (entry.key.address == 0 ? declared.type == type : entry.key.matches(key))) {
            matches.push_back(&declared);
        }
    }
    if (matches.empty()) {
        misuse(cat(type_name(signature), " is not declared as an input in the snapshot's schema"));
    }
    if (matches.size() > 1) {
        misuse(cat(type_name(signature), " could be the input ", matches[0]->name, " or ",
                   matches[1]->name, "; record it by name"));
    }
    const RecordedInput recorded{matches[0]->name,
                                 detail::to_value(binding, input, file().options.context)};
    return record(snapshot, std::span(&recorded, 1));
}

Result<void> Journal::flush() { return file().named(file().commit()); }

void Journal::discard() { file().discard(); }

Result<void> Journal::close() {
    Result<void> closed = file().named(file().close());
    file_.reset();
    return closed;
}

Result<TickRange> Journal::ticks() const { return file().named(read_extent(file().database)); }
Result<TickInfo> Journal::info(Tick tick) const { return file().named(file().player.info(tick)); }
Result<Snapshot> Journal::at(Tick tick) const { return file().named(file().player.at(tick)); }
Result<void> Journal::verify() const { return file().named(file().verify()); }

} // namespace stele
