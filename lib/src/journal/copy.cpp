// A range of ticks as a journal of its own.
#include "journal/cut.hpp"
#include "journal/reader.hpp"

namespace stele {

using namespace detail;

namespace {

class Copier {
  public:
    Copier(JournalReader& source, Database& to, const Path& name)
        : source_(source), from_(source.file().database), to_(to), name_(name) {}

    /// One transaction on each side, so the copy is of one moment.
    Result<void> copy(const Extent& all, Extent kept, const Progress& progress) {
        STELE_LET(const auto first, as_keyframe(from_, source_.player(), all, kept.span().first));
        STELE_TRY(add(first.first, first.second));
        const std::uint64_t total = kept.count();
        std::uint64_t done = 1;
        for (auto tick = kept.from(kept.span().first + 1); tick; tick = kept.from(*tick + 1)) {
            if (progress) progress(done++, total);
            STELE_LET(const TickRow row, read_tick(from_, kept, *tick));
            STELE_TRY(at_tick(
                *tick, with_tick_data(from_, row, [&](ByteView data) { return add(row, data); })));
        }
        std::vector<TickMark> marks;
        const Result<void> read = salvage_marks(from_, all, marks);
        if (!failed_with(read, ErrorCode::damaged)) STELE_TRY(read);
        for (const TickMark& mark : marks) {
            if (kept.holds(mark.tick)) STELE_TRY(written(add_mark(to_, kept, mark)));
        }
        if (progress) progress(total, total);
        return written(write_extent(to_, kept));
    }

    /// It names the new file, and takes the place of an error that names the old.
    [[nodiscard]] const std::optional<Error>& write_failure() const { return write_failure_; }

  private:
    Result<void> written(Result<void> outcome) {
        if (!outcome) write_failure_ = in_file(name_, outcome.error());
        return outcome;
    }

    Result<void> add(const TickRow& row, ByteView data) {
        if (std::exchange(header_, row.header) != row.header) {
            STELE_TRY(with_header_data(from_, row.header, [&](ByteView header) {
                return written(write_header_row(to_, row.header, header));
            }));
        }
        STELE_TRY(written(write_tick(to_, row, data)));
        if (!row.has_checkpoints) return {};
        STELE_LET(const CheckpointRow checkpoints, read_checkpoint_row(from_, row.tick));
        return with_checkpoint_data(from_, checkpoints, [&](ByteView worlds) {
            return written(write_checkpoints(to_, row.tick, checkpoints.list, worlds));
        });
    }

    JournalReader& source_;
    Database& from_;
    Database& to_;
    const Path& name_;
    std::optional<std::uint64_t> header_;
    std::optional<Error> write_failure_;
};

Result<void> require_free(const Path& path) {
    std::error_code ignored;
    if (std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) {
        return Error(ErrorCode::io, "it is there already, and a copy replaces no file");
    }
    if (!has_companion(path)) return {};
    return Error(ErrorCode::io, "the -wal or -journal file of another journal is there, and would "
                                "damage the copy; remove that first");
}

} // namespace

Result<void> Journal::copy(TickRange range, const std::filesystem::path& to,
                           const Progress& progress) const {
    if (file().writer) STELE_TRY(file().named(file().writer->drain()));
    STELE_TRY(in_file(to, require_free(to)));
    STELE_LET(const WriteLock write_lock,
              in_file(to, WriteLock::take(native_file_system(), to, {})));
    std::optional<Error> named;
    const Result<void> placed = write_lock.replace_with([&](const Path& temporary) -> Result<void> {
        STELE_LET(Database database, make_private_journal(temporary));
        STELE_TRY(database.writing([&] {
            Copier copier(reader(), database, to);
            Result<void> copied = reader().read([&](const Extent& all) -> Result<void> {
                STELE_LET(const Extent kept, all.require_some(range));
                return copier.copy(all, kept, progress);
            });
            if (!copied) named = copier.write_failure().value_or(copied.error());
            return copied;
        }));
        return require_free(to);
    });
    if (named) return *named;
    return in_file(to, placed ? write_lock.flush_folder() : placed);
}

} // namespace stele
