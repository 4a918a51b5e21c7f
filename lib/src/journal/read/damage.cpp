// Finding what cannot be read. Each tick is a transaction of its own, so that a recorder is not
// held up; those that it trims meanwhile are passed over.
#include "journal/read/damage.hpp"

#include "journal/read/broken_file.hpp"
#include "journal/read/moment.hpp"
#include "journal/read/scan.hpp"

namespace stele {
namespace detail {
namespace {

Result<void> read_whole_tick(JournalReader& reader, Tick tick) {
    return reader.read_unnamed([&](const Extent& extent) -> Result<void> {
        if (!extent.holds(tick)) return {};
        TickInfo info;
        STELE_TRY(reader.player().stored_world(extent, tick, &info));
        STELE_TRY(reader.player().checkpoints(extent, tick));
        return {};
    });
}

/// Whether all that later ticks need of it can be read, which is all but its checkpoints.
bool carries_chain(JournalReader& reader, Tick tick) {
    const Result<void> read = reader.read_unnamed([&](const Extent& extent) -> Result<void> {
        STELE_LET(const TickRow row, read_tick(reader.file().database, extent, tick));
        STELE_LET(const Header* described, reader.player().header(row));
        STELE_TRY(read_inputs(*described->schema, row.inputs));
        if (row.has_world()) STELE_TRY(reader.player().at(extent, tick));
        return {};
    });
    return read.has_value();
}

/// The first from `tick` on that may have a row, or `end`. However many ticks the extent claims,
/// a scan thus takes no more steps than the file has room for rows.
Tick next_with_row(Database& database, Tick tick, Tick end) {
    const Result<std::uint64_t> next =
        database.number("SELECT coalesce(min(tick), ?) FROM ticks WHERE tick >= ?", {end, tick});
    if (next) return std::clamp(*next, tick, end);
    const Result<std::uint64_t> pages = database.number("PRAGMA page_count");
    const Result<std::uint64_t> size = database.number("PRAGMA page_size");
    return pages && size && end - tick <= *pages * *size / 16 ? tick : end;
}

TickDamage tick_damage(JournalReader& reader, const Extent& extent, Tick tick, Error cause) {
    if (carries_chain(reader, tick)) return {{{tick, tick + 1}, std::move(cause)}, true};
    return {{ticks_lost_with(reader, extent, tick), std::move(cause)}};
}

} // namespace

TickRange ticks_lost_with(JournalReader& reader, const Extent& extent, Tick tick) {
    const auto range = std::ranges::upper_bound(extent.ranges(), tick, {}, &TickRange::end);
    const Tick end = range == extent.ranges().end() ? tick + 1 : range->end;
    Database& database = reader.file().database;
    Tick next = tick;
    while ((next = next_with_row(database, next + 1, end)) != end) {
        const Result<TickRow> row = read_tick(database, {}, next);
        if (row && row->is_keyframe() && carries_chain(reader, next)) break;
    }
    return {tick, next};
}

Damage damage_from(JournalReader& reader, const Extent& extent, Tick tick, Error cause) {
    return tick_damage(reader, extent, tick, std::move(cause)).damage;
}

Result<std::vector<TickDamage>> find_damaged_ticks(JournalReader& reader, const Extent& ticks,
                                                   const Progress& progress) {
    std::vector<TickDamage> found;
    const std::uint64_t total = ticks.count();
    std::uint64_t done = 0;
    for (auto tick = ticks.from(0); tick; tick = ticks.from(*tick + 1)) {
        if (progress) progress(done++, total);
        const Result<void> read = read_whole_tick(reader, *tick);
        if (read) continue;
        if (read.error().code() != ErrorCode::damaged) return read.error();
        found.push_back(tick_damage(reader, ticks, *tick, read.error()));
        const TickRange lost = found.back().damage.ticks;
        done += lost.size() - 1;
        tick = lost.end - 1;
    }
    return found;
}

Result<std::vector<Damage>> find_other_damage(const JournalFile& file, JournalReader& now,
                                              const Result<void>& pages, bool ticks_damaged) {
    const Result<void> rest = now.read_unnamed([&](const Extent& extent) -> Result<void> {
        Database& database = now.file().database;
        STELE_TRY(read_marks(database, extent));
        if (ticks_damaged) return {};
        STELE_TRY(pages);
        if (!is_rebuilt(file)) return check_loose_rows(database, extent);
        return file.flaw ? Result<void>() : damaged("SQLite's structure of its pages is broken");
    });
    if (!failed_with(rest, ErrorCode::damaged)) STELE_TRY(rest);
    std::vector<Damage> found;
    if (!rest) found.push_back({{}, rest.error()});
    if (file.flaw) found.push_back({{}, *file.flaw});
    return found;
}

} // namespace detail

using namespace detail;

std::string to_string(const Damage& damage) {
    if (damage.ticks.empty()) return damage.cause.message();
    return cat(to_string(damage.ticks), " cannot be read: ", damage.cause.message());
}

Result<std::vector<Damage>> Journal::damage(const Progress& progress) const {
    JournalReader scan = JournalAccess::new_reader(*this);
    const Result<void> pages = rebuild_if_broken(scan);
    if (!failed_with(pages, ErrorCode::damaged)) STELE_TRY(file().named(pages));
    STELE_LET(const Extent extent, scan.extent());
    STELE_LET(const auto ticks, file().named(find_damaged_ticks(scan, extent, progress)));
    std::vector<Damage> others;
    STELE_TRY(file().named(at_one_moment(scan, [&](JournalReader& now) -> Result<void> {
        STELE_LET(others, find_other_damage(file(), now, pages, !ticks.empty()));
        return {};
    })));
    std::vector<Damage> found;
    found.reserve(ticks.size() + others.size());
    for (const TickDamage& one : ticks) found.push_back(one.damage);
    found.insert(found.end(), others.begin(), others.end());
    if (progress) progress(extent.count(), extent.count());
    return found;
}

Result<void> Journal::verify(const Progress& progress) const {
    STELE_LET(const std::vector<Damage> found, damage(progress));
    if (found.empty()) return {};
    constexpr std::size_t most_told = 5;
    std::string message;
    for (const Damage& one : std::span(found).first(std::min(found.size(), most_told))) {
        message += cat(message.empty() ? "" : "; ", to_string(one));
    }
    if (found.size() > most_told) message += cat("; and ", found.size() - most_told, " more");
    return in_file(file().path, Error(ErrorCode::damaged, message));
}

} // namespace stele
