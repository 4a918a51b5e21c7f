#include "journal/tables.hpp"

#include "base/attempt.hpp"
#include "format/binary/wire.hpp"
#include "snapshot/pages/hash.hpp"

#include <stele/text.hpp>

#include <array>

namespace stele::detail {
namespace {

std::uint64_t checksum_of(const TickRow& row) {
    return hash_words(std::array{row.tick, row.keyframe, row.header, row.hash,
                                 hash_bytes(bytes_of(row.inputs)), row.data_size,
                                 row.data_checksum},
                      row.has_checkpoints ? 1 : 0);
}

Result<std::string> integrity_verdict(Database& database) {
    std::string verdict;
    STELE_TRY(database.query("PRAGMA integrity_check(1)", {},
                             [&](const SqlRow& row) { verdict = text_of(row.bytes(0)); }));
    return verdict;
}

/// SQLite words a read that failed as a finding. So one counts only if it is found again, on a disk
/// that still answers.
Result<void> check_pages(Database& database) {
    Result<std::string> verdict = integrity_verdict(database);
    if (verdict && *verdict != "ok") verdict = integrity_verdict(database);
    STELE_TRY(verdict);
    if (*verdict == "ok") return {};
    if (!database.file_name().empty()) STELE_TRY(database.first_bytes(1));
    return damaged("SQLite finds: ", printable(*verdict));
}

} // namespace

Result<Bytes> pack_delta(const Snapshot& base, const Snapshot& snapshot, const Limits& limits) {
    Bytes data;
    for (const Block& block : write_blocks(write_delta(state_of(base), state_of(snapshot)))) {
        put_number(data, block.raw_size);
        put_number(data, block.stored.size());
        append(data, block.stored);
    }
    STELE_TRY(check_tick_size(data.size(), limits));
    return data;
}

// What does not add up ends the list with a block that is empty, and so not valid.
std::vector<StoredBlock> blocks_in(ByteView data) {
    std::vector<StoredBlock> blocks;
    for (WireReader in(data); !in.at_end() && (blocks.empty() || !blocks.back().stored.empty());) {
        const std::size_t raw_size = in.number(max_block_bytes);
        blocks.push_back({raw_size, in.bytes(in.count())});
    }
    return blocks;
}

Result<TickRow> read_tick(Database& database, const Extent& extent, Tick tick) {
    std::optional<TickRow> found;
    std::uint64_t checksum = 0;
    const Result<void> read = database.query(
        "SELECT keyframe, header, hash, inputs, checkpoints, length(data), data_checksum, checksum "
        "FROM ticks WHERE tick = ?",
        {tick}, [&](const SqlRow& row) {
            found = TickRow{tick, row.number(0), row.number(1), row.number(2)};
            found->inputs = text_of(row.bytes(3));
            found->has_checkpoints = row.number(4) != 0;
            found->data_size = row.number(5);
            found->data_checksum = row.number(6);
            checksum = row.number(7);
        });
    if (!read) return read.error().within(cat("tick ", tick));
    if (!found) return damaged("tick ", tick, " is missing");
    if (checksum_of(*found) != checksum || found->keyframe > tick) {
        return damaged("tick ", tick, " fails its checksum");
    }
    found->keyframe = std::max(found->keyframe, extent.span().first);
    return std::move(*found);
}

Result<void> with_blob(Database& database, std::string_view sql, std::uint64_t key,
                       std::uint64_t checksum, std::uint64_t seed, std::string_view wrong,
                       UseBytes use) {
    std::optional<Result<void>> outcome;
    STELE_TRY(database.query(sql, {key}, [&](const SqlRow& row) {
        const ByteView data = row.bytes(0);
        if (hash_bytes(data, seed) == checksum) outcome = within_memory([&] { return use(data); });
    }));
    return outcome ? std::move(*outcome) : damaged(wrong);
}

Result<void> with_tick_data(Database& database, const TickRow& row, UseBytes use) {
    return with_blob(database, "SELECT data FROM ticks WHERE tick = ?", row.tick, row.data_checksum,
                     0, "its pages fail their checksum", use);
}

Result<void> write_tick(Database& database, TickRow row, ByteView data) {
    row.data_size = data.size();
    row.data_checksum = hash_bytes(data);
    return database.run("REPLACE INTO ticks (tick, keyframe, header, hash, inputs, checkpoints, "
                        "data_checksum, checksum, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        {row.tick, row.keyframe, row.header, row.hash, row.inputs,
                         std::uint64_t{row.has_checkpoints}, row.data_checksum, checksum_of(row),
                         data});
}

Result<std::uint64_t> header_checksum(Database& database, std::uint64_t id) {
    return database.number("SELECT checksum FROM headers WHERE id = ?", {id});
}

Result<void> with_header_data(Database& database, std::uint64_t id, UseBytes use) {
    STELE_LET(const std::uint64_t checksum, header_checksum(database, id));
    return with_blob(database, "SELECT data FROM headers WHERE id = ?", id, checksum, id,
                     "its schema is missing or fails its checksum", use);
}

Result<void> write_header_row(Database& database, std::uint64_t id, ByteView data) {
    return database.run("INSERT INTO headers (id, checksum, data) VALUES (?, ?, ?)",
                        {id, hash_bytes(data, id), data});
}

Result<void> check_database(Database& database, const Extent& extent) {
    STELE_TRY(check_pages(database));
    std::uint64_t strays = 0;
    STELE_TRY(database.query("SELECT tick FROM ticks UNION ALL SELECT tick FROM checkpoints", {},
                             [&](const SqlRow& row) {
                                 if (!extent.holds(row.number(0))) ++strays;
                             }));
    if (strays != 0) return damaged(strays, " of its rows lie outside the range that it claims");
    return {};
}

} // namespace stele::detail
