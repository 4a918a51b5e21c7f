// A range of ticks as a journal of its own.
#include "journal/first_chain.hpp"
#include "journal/new_journal.hpp"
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
        STELE_LET(const auto chain, first_chain(from_, source_.player(), all, kept));
        for (const auto& [row, data] : chain) STELE_TRY(add(row, data));
        const std::uint64_t total = kept.count();
        std::uint64_t done = chain.size();
        for (auto tick = kept.from(kept.span().first + done); tick; tick = kept.from(*tick + 1)) {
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
            STELE_TRY(with_header_of(from_, row, source_.player().limits(), [&](ByteView header) {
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

} // namespace

Result<void> Journal::copy(TickRange range, const std::filesystem::path& to,
                           const Progress& progress) const {
    if (file().writer) STELE_TRY(file().named(file().writer->drain()));
    return write_new_journal(to, [&](Database& database) -> Result<void> {
        Copier copier(reader(), database, to);
        const Result<void> copied = reader().read([&](const Extent& all) -> Result<void> {
            STELE_LET(const Extent kept, ticks_to_keep(file().database, all, range));
            return copier.copy(all, kept, progress);
        });
        return copied ? copied : copier.write_failure().value_or(copied.error());
    });
}

} // namespace stele
