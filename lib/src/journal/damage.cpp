// Finding what cannot be read. Each tick is a transaction of its own, so that a recorder is not
// held up; those that it trims meanwhile are passed over.
#include "journal/scan.hpp"

namespace stele {
namespace detail {
namespace {

Result<void> read_whole_tick(JournalReader& reader, Tick tick) {
    return reader.read_unnamed([&](const Extent& extent) -> Result<void> {
        if (!extent.holds(tick)) return {};
        STELE_LET(const TickInfo info, reader.player().info(extent, tick));
        if (info.has_world) STELE_TRY(reader.player().at(extent, tick));
        STELE_TRY(reader.player().checkpoints(extent, tick));
        return {};
    });
}

/// So that a false extent cannot make a scan endless.
Result<void> check_count(Database& database, const Extent& extent) {
    STELE_LET(const std::uint64_t pages, database.number("PRAGMA page_count"));
    STELE_LET(const std::uint64_t size, database.number("PRAGMA page_size"));
    if (extent.count() <= pages * size / 16) return {};
    return damaged("it claims ", extent.count(), " ticks, which cannot fit in it");
}

} // namespace

Damage damage_from(JournalReader& reader, const Extent& extent, Tick tick, Error cause) {
    Damage damage{{tick, tick + 1}, std::move(cause)};
    Database& database = reader.file().database;
    if (!check_count(database, extent)) return damage;
    // If its world is whole, the damage is to something that no other tick needs.
    if (reader.at(tick)) return damage;
    for (; extent.holds(damage.ticks.end); ++damage.ticks.end) {
        const Result<TickRow> row = read_tick(database, extent, damage.ticks.end);
        if (row && row->is_keyframe() && reader.at(row->tick)) break;
    }
    return damage;
}

} // namespace detail

using namespace detail;

std::string to_string(const Damage& damage) {
    if (damage.ticks.empty()) return damage.cause.message();
    return cat(to_string(damage.ticks), " cannot be read: ", damage.cause.message());
}

Result<std::vector<Damage>> Journal::damage(const Progress& progress) const {
    JournalReader scan = JournalAccess::new_reader(*this);
    Database& database = file().database;
    STELE_LET(const Extent extent, scan.extent());
    STELE_TRY(file().named(check_count(database, extent)));
    std::vector<Damage> found;
    const std::uint64_t total = extent.count();
    std::uint64_t done = 0;
    for (auto tick = extent.from(0); tick; tick = extent.from(*tick + 1)) {
        if (progress) progress(done++, total);
        const Result<void> read = read_whole_tick(scan, *tick);
        if (read) continue;
        if (read.error().code() != ErrorCode::damaged) return file().named(read).error();
        const TickRange lost =
            found.emplace_back(damage_from(scan, extent, *tick, read.error())).ticks;
        done += lost.size() - 1;
        tick = lost.end - 1;
    }
    const Result<void> rest = scan.read_unnamed([&](const Extent& now) -> Result<void> {
        STELE_TRY(read_marks(database, now));
        // SQLite would only report the same damage in its own words.
        return found.empty() ? check_database(database, now) : Result<void>();
    });
    if (!rest && rest.error().code() != ErrorCode::damaged) return file().named(rest).error();
    if (!rest) found.push_back({{}, rest.error()});
    if (file().flaw) found.push_back({{}, *file().flaw});
    if (progress) progress(total, total);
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
