// An open journal, which the `Journal` and its cursors share, and one reader's view of it.
#pragma once

#include "journal/file/open.hpp"
#include "journal/record/writer.hpp"
#include "journal/rows/player.hpp"

namespace stele::detail {

class JournalReader;

class JournalFile {
  public:
    JournalFile(Path file, JournalOptions journal_options, Database opened)
        : path(std::move(file)), options(std::move(journal_options)), database(std::move(opened)) {}

    template <class T> Result<T> named(Result<T> result) const {
        return in_file(path, std::move(result));
    }

    /// Calls `change(JournalWriter&)`, or says why the file cannot be written.
    template <class Change> auto write(const Change& change) {
        using Outcome = decltype(change(*writer));
        if (options.read_only) misuse("the journal was opened with read_only");
        ++writes;
        return named(writer ? change(*writer) : Outcome(*unwritable));
    }

    /// A new journal with all of a flawed one's ticks would pass for the whole recording.
    [[nodiscard]] Result<void> check_can_copy(const Extent& all, const Extent& kept) const {
        if (!flaw || kept.span() != all.span()) return {};
        return *flaw;
    }

    /// Cursors can go on reading. `last`, if not null, gets the final status of a recording.
    Result<void> close(RecordingStatus* last = nullptr) {
        if (!writer) return {};
        Result<void> closed = writer->close();
        if (last != nullptr) *last = writer->status();
        writer.reset();
        continue_as_reader(database);
        return named(std::move(closed));
    }

    const Path path;
    const JournalOptions options;
    LastingLock lock;
    Database database;
    std::optional<JournalWriter> writer;
    /// How often `write` has been called.
    std::uint64_t writes = 0;
    std::optional<Error> unwritable;
    /// See `OpenJournal::flaw`.
    std::optional<Error> flaw;
    /// For a reader, until it has been tried: replaces a database whose structure is broken, and
    /// says whether it has.
    bool (*rebuild)(const JournalReader&) = nullptr;
};

/// Each call is one transaction, and its errors name the file.
class JournalReader {
  public:
    JournalReader(std::shared_ptr<JournalFile> file, Player::Keep keep = Player::Keep::last)
        : file_(std::move(file)), player_(file_->database, file_->options.limits, keep) {}

    [[nodiscard]] JournalFile& file() const { return *file_; }
    [[nodiscard]] const std::shared_ptr<JournalFile>& shared_file() const { return file_; }
    [[nodiscard]] Player& player() { return player_; }

    /// Calls `work(const Extent&)`. Its errors are left unnamed.
    template <class Work> auto read_unnamed(const Work& work) -> decltype(work(Extent())) {
        if (file_->writer) STELE_TRY(file_->writer->drain());
        if (file_->writer && file_->writer->has_cleared()) file_->flaw.reset();
        const auto attempt_read = [&] {
            return file_->database.reading([&]() -> decltype(work(Extent())) {
                STELE_LET(const Extent extent, read_extent(file_->database));
                return work(extent);
            });
        };
        return past_broken_pages(attempt_read);
    }

    /// Damage to a b-tree shows only when a read meets it. `attempt_read` is then called again.
    template <class Read> auto past_broken_pages(const Read& attempt_read) const {
        auto outcome = attempt_read();
        if (failed_with(outcome, ErrorCode::damaged) && file_->rebuild != nullptr &&
            !file_->database.in_transaction() && std::exchange(file_->rebuild, nullptr)(*this)) {
            return attempt_read();
        }
        return outcome;
    }

    template <class Work> auto read(const Work& work) { return file_->named(read_unnamed(work)); }

    Result<Extent> extent() {
        return read([](const Extent& extent) { return Result<Extent>(extent); });
    }
    Result<TickRow> row(Tick tick) {
        return read([&](const Extent& extent) { return player_.row_of(extent, tick); });
    }
    Result<TickInfo> info(Tick tick) {
        return read([&](const Extent& extent) { return player_.info(extent, tick); });
    }
    Result<Snapshot> at(Tick tick) {
        return read([&](const Extent& extent) { return player_.at(extent, tick); });
    }
    Result<std::vector<Checkpoint>> checkpoints(Tick tick) {
        return read([&](const Extent& extent) { return player_.checkpoints(extent, tick); });
    }
    Result<std::vector<TickMark>> marks() {
        return read([&](const Extent& extent) { return read_marks(file_->database, extent); });
    }
    Result<Tick> tick_of(std::string_view mark) {
        STELE_LET(const std::vector<TickMark> all, marks());
        return file_->named(find_mark(all, mark));
    }

  private:
    std::shared_ptr<JournalFile> file_;
    Player player_;
};

struct JournalAccess {
    /// With a place of its own in the file.
    static JournalReader new_reader(const Journal& journal) {
        return {journal.reader().shared_file()};
    }
};

} // namespace stele::detail
