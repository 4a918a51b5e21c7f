// The row of `extent` and the rows of `gaps`. Reading them, or adding a tick, takes a time that
// does not grow with the number of gaps.
#include "journal/rows/extent.hpp"

#include "format/binary/wire.hpp"
#include "snapshot/pages/hash.hpp"

#include <array>

namespace stele::detail {

struct KnownGaps {
    /// The column `gaps` that they were read for.
    Bytes column;
    std::uint64_t sum = 0;
    /// What lies between them. The two outer ends are those of the last reading.
    std::shared_ptr<std::vector<TickRange>> ranges;
};

namespace {

struct ExtentRow {
    TickRange span{};
    /// Empty, a zero byte and the sum of the gaps' hashes, or version 1's list of them.
    Bytes gaps{};
    std::uint64_t marks = 0;

    [[nodiscard]] bool lists_gaps() const { return !gaps.empty() && gaps[0] != std::byte{0}; }
    [[nodiscard]] std::uint64_t gap_sum() const {
        return gaps.size() == 9 ? load_as<std::uint64_t>(&gaps[1]) : 0;
    }
    [[nodiscard]] std::uint64_t checksum() const { return extent_checksum(span, gaps, marks); }
};

Error bad_extent() { return damaged("the record of which ticks it holds fails its checksum"); }

std::uint64_t hash_of_gap(TickRange gap) { return hash_words(std::array{gap.first, gap.end}); }

/// Its span is empty if there is none.
Result<ExtentRow> read_extent_row(Database& database) {
    std::optional<Result<ExtentRow>> found;
    STELE_TRY(database.query(
        "SELECT first_tick, end_tick, gaps, marks, checksum FROM extent LIMIT 2", {},
        [&](const SqlRow& row) {
            const ByteView gaps = row.bytes(2);
            ExtentRow read{
                {row.number(0), row.number(1)}, {gaps.begin(), gaps.end()}, row.number(3)};
            const bool sound = !found && !read.span.empty() && read.span.end <= end_of_ticks &&
                               read.checksum() == row.number(4);
            found = sound ? Result<ExtentRow>(std::move(read)) : bad_extent();
        }));
    return found ? std::move(*found) : ExtentRow();
}

Result<void> write_extent_row(Database& database, const ExtentRow& row) {
    return database.run("REPLACE INTO extent (id, first_tick, end_tick, gaps, marks, checksum) "
                        "VALUES (1, ?, ?, ?, ?, ?)",
                        {row.span.first, row.span.end, row.gaps, row.marks, row.checksum()});
}

Result<void> write_gap(Database& database, ExtentRow& row, TickRange gap) {
    const std::uint64_t sum = row.gap_sum() + hash_of_gap(gap);
    row.gaps.resize(9);
    store_as(&row.gaps[1], sum);
    return database.run("INSERT INTO gaps (first_tick, end_tick) VALUES (?, ?)",
                        {gap.first, gap.end});
}

/// Splits the last range, unless the gap does not lie after its start.
bool split_at(std::vector<TickRange>& ranges, TickRange gap) {
    if (gap.first <= ranges.back().first || gap.empty()) return false;
    ranges.back().end = gap.first;
    ranges.push_back({gap.end, gap.end});
    return true;
}

/// Adds the gaps after those that are known. False unless they then are the row's.
Result<bool> read_later_gaps(Database& database, const ExtentRow& row, KnownGaps& known) {
    std::vector<TickRange>& ranges = *known.ranges;
    bool sound = true;
    if (row.lists_gaps()) {
        for (WireReader in(row.gaps); sound && !in.at_end();) {
            const Tick first = ranges.back().first + in.number(row.span.size());
            sound = split_at(ranges, {first, first + in.number(row.span.size())});
        }
        return sound;
    }
    if (row.gaps.empty()) return ranges.size() == 1;
    STELE_TRY(database.query("SELECT first_tick, end_tick FROM gaps WHERE first_tick >= ?",
                             {ranges.back().first}, [&](const SqlRow& stored) {
                                 const TickRange gap{stored.number(0), stored.number(1)};
                                 known.sum += hash_of_gap(gap);
                                 sound = sound && split_at(ranges, gap);
                             }));
    return sound && known.sum == row.gap_sum();
}

/// Takes what was read last as far as it still holds.
Result<std::shared_ptr<KnownGaps>> read_gaps(Database& database, const ExtentRow& row) {
    std::shared_ptr<KnownGaps> known = std::move(database.known_gaps);
    if (known && known->ranges->front().first == row.span.first) {
        if (known->column == row.gaps && known->ranges->back().end == row.span.end) return known;
        if (known->ranges.use_count() != 1) {
            known->ranges = std::make_shared<std::vector<TickRange>>(*known->ranges);
        }
        if (known->column == row.gaps) return known;
        STELE_LET(const bool caught_up,
                  row.lists_gaps() ? false : read_later_gaps(database, row, *known));
        if (caught_up) return known;
    }
    known = std::make_shared<KnownGaps>();
    known->ranges = std::make_shared<std::vector<TickRange>>(1, row.span);
    STELE_LET(const bool sound, read_later_gaps(database, row, *known));
    if (!sound) return bad_extent();
    return known;
}

} // namespace

std::uint64_t extent_checksum(TickRange span, ByteView gaps, std::uint64_t marks) {
    return hash_words(std::array{span.first, span.end}, hash_bytes(gaps, marks));
}

Result<Extent> read_extent(Database& database) {
    STELE_LET(ExtentRow row, read_extent_row(database));
    if (row.span.empty()) {
        STELE_LET(const std::uint64_t has_ticks,
                  database.number("SELECT EXISTS (SELECT 1 FROM ticks)"));
        if (has_ticks != 0) return damaged("the record of which ticks it holds is missing");
        return Extent();
    }
    STELE_LET(std::shared_ptr<KnownGaps> known, read_gaps(database, row));
    known->column = std::move(row.gaps);
    known->ranges->back().end = row.span.end;
    if (known->ranges->back().empty()) return bad_extent();
    Extent extent(known->ranges);
    extent.marks = row.marks;
    database.known_gaps = std::move(known);
    return extent;
}

Result<void> write_extent(Database& database, const Extent& extent) {
    ExtentRow row{extent.span(), {}, extent.marks};
    STELE_TRY(database.run("DELETE FROM gaps"));
    const std::span<const TickRange> ranges = extent.ranges();
    for (std::size_t i = 1; i < ranges.size(); ++i) {
        STELE_TRY(write_gap(database, row, {ranges[i - 1].end, ranges[i].first}));
    }
    return write_extent_row(database, row);
}

Result<void> extend_extent(Database& database, Tick tick) {
    STELE_LET(ExtentRow row, read_extent_row(database));
    if (row.lists_gaps()) {
        STELE_LET(Extent extent, read_extent(database));
        extent.add(tick);
        return write_extent(database, extent);
    }
    if (row.span.empty()) row.span = {tick, tick};
    if (row.span.end != tick) STELE_TRY(write_gap(database, row, {row.span.end, tick}));
    row.span.end = tick + 1;
    return write_extent_row(database, row);
}

Result<void> write_mark_sum(Database& database, const Extent& extent) {
    STELE_LET(ExtentRow row, read_extent_row(database));
    row.marks = extent.marks;
    return write_extent_row(database, row);
}

} // namespace stele::detail
