// The rows of ticks and headers. SQLite's pages have no checksums, so each row has its own, and
// nothing leaves here unchecked.
#pragma once

#include "codec/delta.hpp"
#include "codec/header.hpp"
#include "journal/extent.hpp"

namespace stele::detail {

struct TickRow {
    Tick tick = 0;
    Tick keyframe = 0;
    std::uint64_t header = 0;
    std::uint64_t hash = 0;
    std::string inputs{};
    bool has_checkpoints = false;
    std::uint64_t data_size = 0;
    std::uint64_t data_checksum = 0;

    [[nodiscard]] bool is_keyframe() const { return keyframe == tick; }
};

using UseBytes = FunctionRef<Result<void>(ByteView)>;

/// Calls `use` if `sql` gives a blob for `key` that has this checksum; or else the damage is
/// `wrong`.
Result<void> with_blob(Database& database, std::string_view sql, std::uint64_t key,
                       std::uint64_t checksum, std::uint64_t seed, std::string_view wrong,
                       UseBytes use);

/// The delta between two snapshots, as one blob.
Result<Bytes> pack_delta(const Snapshot& base, const Snapshot& snapshot, const Limits& limits);
std::vector<StoredBlock> blocks_in(ByteView data);

/// A trim makes the first tick a keyframe, and leaves the rows after it as they are. So `keyframe`
/// is raised to the extent's first.
Result<TickRow> read_tick(Database& database, const Extent& extent, Tick tick);
/// The bytes are valid only during the call.
Result<void> with_tick_data(Database& database, const TickRow& row, UseBytes use);
/// Adds or overwrites. The size and checksum in `row` are ignored.
Result<void> write_tick(Database& database, TickRow row, ByteView data);

/// What is stored as a header's checksum, which is enough to know one that has been read.
Result<std::uint64_t> header_checksum(Database& database, std::uint64_t id);
Result<void> with_header_data(Database& database, std::uint64_t id, UseBytes use);
Result<void> write_header_row(Database& database, std::uint64_t id, ByteView data);

/// SQLite's own check of its structure, and that no row is of a tick that the extent lacks.
Result<void> check_database(Database& database, const Extent& extent);

} // namespace stele::detail
