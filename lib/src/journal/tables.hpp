// The rows of a journal. SQLite's pages have no checksums, so each row has its own, and nothing
// leaves here unchecked.
#pragma once

#include "codec/blocks.hpp"
#include "codec/header.hpp"
#include "journal/database.hpp"

#include <stele/journal.hpp>

namespace stele::detail {

struct TickRow {
    Tick tick = 0;
    Tick keyframe = 0;
    std::uint64_t header = 0;
    std::uint64_t hash = 0;
    std::string inputs{};
    std::uint64_t data_size = 0;
    std::uint64_t data_checksum = 0;
};

/// A tick's blocks as one blob.
Bytes join_blocks(std::span<const Block> blocks);

Result<TickRange> read_extent(Database& database);
Result<TickRow> read_tick(Database& database, Tick tick);
/// The blocks are valid only during the call.
Result<Snapshot> with_blocks(Database& database, const TickRow& row,
                             FunctionRef<Result<Snapshot>(std::span<const StoredBlock>)> decode);
Result<Header> read_header_row(Database& database, std::uint64_t id, const Limits& limits);
/// How many ticks there are after a keyframe, and their bytes.
Result<std::pair<std::uint64_t, std::uint64_t>> weigh_deltas(Database& database, Tick keyframe);

/// Returns its id.
Result<std::uint64_t> append_header_row(Database& database, const Header& header);
/// Also moves the extent's end. The size and checksum in `row` are ignored.
Result<void> append_tick(Database& database, Tick first, TickRow row, ByteView data);

/// SQLite's own check of its structure, and that no tick lies outside the extent.
Result<void> check_database(Database& database, TickRange extent);

} // namespace stele::detail
