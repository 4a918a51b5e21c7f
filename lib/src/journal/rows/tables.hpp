// The rows of ticks, headers, checkpoints and marks. SQLite's pages have no checksums, so each row
// has its own, and nothing leaves here unchecked.
#pragma once

#include "format/binary/header.hpp"
#include "format/delta/packed_delta.hpp"
#include "journal/rows/extent.hpp"
#include "journal/rows/pieces.hpp"

#include <stele/journal.hpp>
#include <stele/step.hpp>

namespace stele::detail {

/// `tick 7: ...`.
template <class T> Result<T> at_tick(Tick tick, Result<T> result) {
    if (!result) return result.error().within(cat("tick ", tick));
    return result;
}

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
    /// If not, it has only its inputs and hashes.
    [[nodiscard]] bool has_world() const { return data_size != 0; }
};

std::uint64_t tick_checksum(const TickRow& row);

/// Calls `use` if `sql` gives a value for the tick that has this checksum; or else the damage is
/// `wrong`.
Result<void> with_value(Database& database, std::string_view sql, Tick tick, std::uint64_t checksum,
                        std::string_view wrong, UseBytes use);

/// A trim makes the first tick a keyframe, and leaves the rows after it as they are. So `keyframe`
/// is raised to the extent's first.
Result<TickRow> read_tick(Database& database, const Extent& extent, Tick tick);
/// The bytes are valid only during the call.
Result<void> with_tick_data(Database& database, const TickRow& row, UseBytes use);
/// The size and checksum in `row` are ignored.
Result<void> write_tick(Database& database, TickRow row, ByteView data);
/// The same for a tick that has a row. Its checkpoints stay.
Result<void> replace_tick(Database& database, const TickRow& row, ByteView data);
Result<void> drop_ticks(Database& database, TickRange ticks);

// headers.cpp. Each keyframe has a copy of its header, so that no one row is needed by all ticks.

/// What is stored as a header's checksum, which is enough to know one that has been read.
Result<std::uint64_t> header_checksum(Database& database, std::uint64_t id);
/// From its row.
Result<void> with_header_data(Database& database, std::uint64_t id, UseBytes use);
/// From its row, or if that is damaged from the tick's keyframe.
Result<void> with_header_of(Database& database, const TickRow& row, const Limits& limits,
                            UseBytes use);
Result<void> write_header_row(Database& database, std::uint64_t id, ByteView data);
/// A keyframe's data.
Result<Bytes> pack_keyframe(const Snapshot& world, const Limits& limits);
/// The delta in any tick's data.
ByteView without_header_copy(ByteView data);

// integrity.cpp. The checks of a journal as a whole, which reading its ticks does not make.

/// SQLite's own check of its structure.
Result<void> check_pages(Database& database);
/// That each header's row is sound, and that no row or piece is left over.
Result<void> check_loose_rows(Database& database, const Extent& extent);
/// Both.
Result<void> check_database(Database& database, const Extent& extent);

// inputs.cpp

/// As the `inputs` column holds them. They are checked first.
std::string write_inputs(const Schema& schema, std::span<const RecordedInput> inputs);
Result<std::vector<RecordedInput>> read_inputs(const Schema& schema, std::string_view text);

// checkpoints.cpp. Their worlds are deltas that lead back from their own tick's end, so they need
// no other tick and no other tick needs them.

struct CheckpointRow {
    Tick tick = 0;
    Bytes list{};
    std::uint64_t data_size = 0;
    std::uint64_t data_checksum = 0;
};

struct PackedCheckpoints {
    Bytes list;
    Bytes data;
};

/// A world of another schema than `end` is kept only as its hash.
Result<PackedCheckpoints> pack_checkpoints(std::span<const Checkpoint> checkpoints,
                                           const Snapshot& end, Footprint& footprint);
Result<void> write_checkpoints(Database& database, Tick tick, ByteView list, ByteView data);

Result<void> drop_checkpoints(Database& database, TickRange ticks);
Result<CheckpointRow> read_checkpoint_row(Database& database, Tick tick);
Result<void> with_checkpoint_data(Database& database, const CheckpointRow& row, UseBytes use);
/// That they pass their checksums, if the tick has any.
Result<void> check_checkpoints(Database& database, const TickRow& row);
/// Without their worlds.
Result<std::vector<Checkpoint>> list_checkpoints(const CheckpointRow& row);
Result<std::vector<Checkpoint>> read_checkpoints(Database& database, const CheckpointRow& row,
                                                 const Snapshot& end, Checks& checks);

// marks.cpp. Whatever changes them changes `Extent::marks`, which the caller then writes.

Result<void> check_mark_name(std::string_view name);
std::uint64_t mark_checksum(std::string_view name, Tick tick);

Result<std::vector<TickMark>> read_marks(Database& database, const Extent& extent);
/// After an error too, `marks` has those that are sound.
Result<void> salvage_marks(Database& database, const Extent& extent, std::vector<TickMark>& marks);
Result<Tick> find_mark(std::span<const TickMark> marks, std::string_view name);

/// Only the latest are looked at, so that marking stays quick however many there are.
Result<bool> has_mark(Database& database, const TickMark& mark);
Result<void> add_mark(Database& database, Extent& extent, const TickMark& mark);
/// Those outside the extent's span.
Result<void> drop_marks(Database& database, Extent& extent);

} // namespace stele::detail
