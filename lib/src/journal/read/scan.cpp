#include "journal/read/scan.hpp"

namespace stele::detail {
namespace {

/// So that no transaction of a search holds up a recorder.
constexpr std::uint64_t rows_in_transaction = 256;

} // namespace

// It reads each row, since a query for the next that has data would pass over a damaged one.
Result<StoredWorld> find_stored_world(JournalReader& reader, Tick tick, Direction direction) {
    StoredWorld found{tick};
    const auto search = [&](const Extent& extent) -> Result<bool> {
        const bool forward = direction == Direction::forward;
        found.tick = forward ? extent.from(*found.tick) : extent.before(*found.tick + 1);
        while (found.tick) {
            STELE_LET(const TickRow row, read_tick(reader.file().database, extent, *found.tick));
            if (row.has_world()) break;
            found.tick = forward ? extent.from(row.tick + 1) : extent.before(row.tick);
            if (++found.skipped % rows_in_transaction == 0) return !found.tick;
        }
        return true;
    };
    for (bool done = false; !done;) {
        STELE_LET(done, reader.read(search));
    }
    return found;
}

Result<Extent> from_stored_world(JournalReader& reader, const Extent& all, TickRange ticks) {
    STELE_LET(const Extent chosen, reader.file().named(all.require_some(ticks)));
    const Tick first = chosen.span().first;
    STELE_LET(const StoredWorld stored, find_stored_world(reader, first, Direction::backward));
    return all.within(TickRange{stored.tick.value_or(first), ticks.end});
}

Result<void> each_schema(JournalReader& reader, FunctionRef<bool(const Schema&)> visit) {
    bool going = true;
    std::uint64_t next = 0;
    const auto offer_next = [&](const Extent& extent) -> Result<void> {
        std::uint64_t id = end_of_ticks;
        STELE_TRY(
            reader.file().database.query("SELECT id FROM headers WHERE id >= ? ORDER BY id LIMIT 1",
                                         {next}, [&](const SqlRow& row) { id = row.number(0); }));
        if (id >= next && id < end_of_ticks) {
            const Result<const Header*> header = reader.player().header({.header = id});
            if (header) going = visit(*(*header)->schema);
            next = id + 1;
            return {};
        }
        next = end_of_ticks;
        // If the rows are damaged, keyframes have copies.
        for (const Tick tick : {extent.span().first, extent.span().end - 1}) {
            const auto schema = reader.player().schema_at(extent, tick);
            if (schema && going) going = visit(**schema);
        }
        return {};
    };
    while (going && next != end_of_ticks) STELE_TRY(reader.read(offer_next));
    return {};
}

Result<void> offer_schemas(JournalReader& reader, FilterCheck& names) {
    if (names.done()) return {};
    return each_schema(reader, [&](const Schema& schema) {
        names.offer(schema);
        return !names.done();
    });
}

Result<Extent> extent_to_scan(JournalReader& reader, TickRange ticks, const DiffFilter& filter) {
    STELE_LET(Extent all, reader.extent());
    FilterCheck names(filter);
    STELE_TRY(offer_schemas(reader, names));
    STELE_TRY(reader.file().named(names.outcome()));
    if (!all.empty()) STELE_TRY(reader.file().named(all.require_some(ticks)));
    return all;
}

} // namespace stele::detail
