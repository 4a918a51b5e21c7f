#include "journal/read/copier.hpp"

#include "journal/file/new_journal.hpp"
#include "journal/read/moment.hpp"
#include "journal/rows/cut.hpp"
#include "journal/rows/first_chain.hpp"

namespace stele::detail {

Result<void> Copier::copy(const Extent& all, Extent kept, const Progress& progress) {
    STELE_LET(const auto chain, first_chain(from_, source_.player(), all, kept));
    for (const auto& [row, data] : chain) {
        STELE_TRY(add_header(row));
        STELE_TRY(add(row, data));
    }
    const std::uint64_t total = kept.count();
    std::uint64_t done = chain.size();
    for (auto tick = kept.from(kept.span().first + done); tick; tick = kept.from(*tick + 1)) {
        if (progress) progress(done++, total);
        STELE_LET(const TickRow row, read_tick(from_, kept, *tick));
        STELE_TRY(at_tick(*tick, add_header(row)));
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

Result<void> Copier::written(Result<void> outcome) {
    if (!outcome) write_failure = in_file(name_, outcome.error());
    return outcome;
}

Result<void> Copier::add_header(const TickRow& row) {
    if (std::exchange(header_, row.header) == row.header) return {};
    return with_header_of(from_, row, source_.player().limits(), [&](ByteView header) {
        return written(write_header_row(to_, row.header, header));
    });
}

Result<void> Copier::add(const TickRow& row, ByteView data) {
    if (std::ranges::binary_search(damaged_checkpoints, row.tick)) {
        return add_with_checkpoint_hashes(row, data);
    }
    STELE_TRY(written(write_tick(to_, row, data)));
    if (!row.has_checkpoints) return {};
    STELE_LET(const CheckpointRow checkpoints, read_checkpoint_row(from_, row.tick));
    return with_checkpoint_data(from_, checkpoints, [&](ByteView worlds) {
        return written(write_checkpoints(to_, row.tick, checkpoints.list, worlds));
    });
}

Result<void> Copier::add_with_checkpoint_hashes(TickRow row, ByteView data) {
    const Result<CheckpointRow> stored = read_checkpoint_row(from_, row.tick);
    const auto listed = stored ? list_checkpoints(*stored) : stored.error();
    if (!failed_with(listed, ErrorCode::damaged)) STELE_TRY(listed);
    row.has_checkpoints = listed.has_value();
    STELE_TRY(written(write_tick(to_, row, data)));
    if (!listed) return {};
    Footprint footprint(source_.player().limits());
    STELE_LET(const PackedCheckpoints packed, pack_checkpoints(*listed, {}, footprint));
    return written(write_checkpoints(to_, row.tick, packed.list, packed.data));
}

Result<void> write_copy(const JournalReader& source, const Path& to,
                        FunctionRef<Result<void>(JournalReader&, const Extent&, Copier&)> fill) {
    if (source.file().writer) STELE_TRY(source.file().named(source.file().writer->drain()));
    return write_new_journal(to, [&](Database& database) -> Result<void> {
        std::optional<Copier> copier;
        const Result<void> copied = at_one_moment(source, [&](JournalReader& now) -> Result<void> {
            if (copier) STELE_TRY(drop_all(database));
            copier.emplace(now, database, to);
            return now.read_unnamed([&](const Extent& all) { return fill(now, all, *copier); });
        });
        if (!copied && copier && copier->write_failure) return *copier->write_failure;
        return source.file().named(copied);
    });
}

} // namespace stele::detail
