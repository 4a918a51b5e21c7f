#include "journal/tables.hpp"

#include "codec/wire.hpp"
#include "snapshot/hash.hpp"
#include "types/attempt.hpp"

#include <stele/text.hpp>

#include <array>

namespace stele::detail {
namespace {

std::uint64_t checksum_of(const TickRow& row) {
    return hash_words(std::array{row.tick, row.keyframe, row.header, row.hash,
                                 hash_bytes(bytes_of(row.inputs)), row.data_size,
                                 row.data_checksum});
}

std::uint64_t checksum_of(TickRange extent) {
    return hash_words(std::array{extent.first, extent.end});
}

/// What does not add up ends the list with a block that is empty, and so not valid.
std::vector<StoredBlock> split_blocks(ByteView data) {
    std::vector<StoredBlock> blocks;
    for (WireReader in(data); !in.at_end() && (blocks.empty() || !blocks.back().stored.empty());) {
        const std::size_t raw_size = in.number(max_block_bytes);
        blocks.push_back({raw_size, in.bytes(in.count())});
    }
    return blocks;
}

} // namespace

Bytes join_blocks(std::span<const Block> blocks) {
    Bytes data;
    for (const Block& block : blocks) {
        put_number(data, block.raw_size);
        put_number(data, block.stored.size());
        append(data, block.stored);
    }
    return data;
}

Result<TickRange> read_extent(Database& database) {
    TickRange extent;
    bool sound = true;
    bool has_ticks = false;
    // One statement, so that a writer cannot commit between the two halves.
    STELE_TRY(database.query("SELECT id, first_tick, end_tick, checksum, EXISTS (SELECT 1 FROM "
                             "ticks) FROM (SELECT 1) LEFT JOIN extent",
                             {}, [&](const SqlRow& row) {
                                 extent = {row.number(1), row.number(2)};
                                 sound = sound && (row.bytes(0).empty() ||
                                                   row.number(3) == checksum_of(extent));
                                 has_ticks = row.number(4) != 0;
                             }));
    if (!sound || extent.first > extent.end || has_ticks == extent.empty()) {
        return damaged("the record of which ticks it holds is wrong");
    }
    return extent;
}

Result<TickRow> read_tick(Database& database, Tick tick) {
    Result<TickRow> found = damaged("tick ", tick, " is missing");
    STELE_TRY(database.query("SELECT keyframe, header, hash, inputs, length(data), data_checksum, "
                             "checksum FROM ticks WHERE tick = ?",
                             {tick}, [&](const SqlRow& row) {
                                 found = TickRow{tick,
                                                 row.number(0),
                                                 row.number(1),
                                                 row.number(2),
                                                 std::string(text_of(row.bytes(3))),
                                                 row.number(4),
                                                 row.number(5)};
                                 if (checksum_of(*found) != row.number(6) || found->keyframe > tick)
                                     found = damaged("tick ", tick, " fails its checksum");
                             }));
    return found;
}

Result<Snapshot> with_blocks(Database& database, const TickRow& row,
                             FunctionRef<Result<Snapshot>(std::span<const StoredBlock>)> decode) {
    Result<Snapshot> outcome = damaged("its pages fail their checksum");
    STELE_TRY(database.query(
        "SELECT data FROM ticks WHERE tick = ?", {row.tick}, [&](const SqlRow& found) {
            const ByteView data = found.bytes(0);
            if (hash_bytes(data) != row.data_checksum) return;
            outcome = within_memory([&] { return decode(split_blocks(data)); });
        }));
    return outcome;
}

Result<Header> read_header_row(Database& database, std::uint64_t id, const Limits& limits) {
    Result<Header> header = damaged("its schema is missing or fails its checksum");
    STELE_TRY(database.query("SELECT checksum, data FROM headers WHERE id = ?", {id},
                             [&](const SqlRow& row) {
                                 if (hash_bytes(row.bytes(1), id) == row.number(0))
                                     header = read_header(row.bytes(1), limits);
                             }));
    return header;
}

Result<std::pair<std::uint64_t, std::uint64_t>> weigh_deltas(Database& database, Tick keyframe) {
    std::pair<std::uint64_t, std::uint64_t> weight;
    STELE_TRY(database.query("SELECT count(*), total(length(data)) FROM ticks WHERE tick > ?",
                             {keyframe}, [&](const SqlRow& row) {
                                 weight = {row.number(0), row.number(1)};
                             }));
    return weight;
}

Result<std::uint64_t> append_header_row(Database& database, const Header& header) {
    Result<std::uint64_t> id = database.number("SELECT coalesce(max(id), 0) + 1 FROM headers");
    STELE_TRY(id);
    const Bytes data = write_header(header);
    STELE_TRY(database.run("INSERT INTO headers (id, checksum, data) VALUES (?, ?, ?)",
                           {*id, hash_bytes(data, *id), data}));
    return id;
}

Result<void> append_tick(Database& database, Tick first, TickRow row, ByteView data) {
    row.data_size = data.size();
    row.data_checksum = hash_bytes(data);
    STELE_TRY(database.run("INSERT INTO ticks (tick, keyframe, header, hash, inputs, "
                           "data_checksum, checksum, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                           {row.tick, row.keyframe, row.header, row.hash, row.inputs,
                            row.data_checksum, checksum_of(row), data}));
    const TickRange extent{first, row.tick + 1};
    return database.run(
        "REPLACE INTO extent (id, first_tick, end_tick, checksum) VALUES (1, ?, ?, ?)",
        {extent.first, extent.end, checksum_of(extent)});
}

Result<void> check_database(Database& database, TickRange extent) {
    std::string verdict;
    STELE_TRY(database.query("PRAGMA integrity_check(1)", {},
                             [&](const SqlRow& row) { verdict = text_of(row.bytes(0)); }));
    if (verdict != "ok") return damaged("SQLite finds: ", printable(verdict));
    const Result<std::uint64_t> strays = database.number(
        "SELECT count(*) FROM ticks, extent WHERE tick < ? OR tick >= end_tick", {extent.first});
    STELE_TRY(strays);
    if (*strays != 0) return damaged(*strays, " of its ticks lie outside the range that it claims");
    return {};
}

} // namespace stele::detail
