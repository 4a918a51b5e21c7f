#include "journal/rows/tables.hpp"

#include "base/attempt.hpp"
#include "snapshot/pages/hash.hpp"

#include <array>

namespace stele::detail {

std::uint64_t tick_checksum(const TickRow& row) {
    return hash_words(std::array{row.tick, row.keyframe, row.header, row.hash,
                                 hash_bytes(bytes_of(row.inputs)), row.data_size,
                                 row.data_checksum},
                      row.has_checkpoints ? 1 : 0);
}

Result<TickRow> read_tick(Database& database, const Extent& extent, Tick tick) {
    std::optional<TickRow> found;
    std::uint64_t checksum = 0;
    Bytes inputs;
    const Result<void> read =
        database.query("SELECT keyframe, header, hash, inputs, checkpoints, CASE WHEN length(data) "
                       "< 600 THEN data END, "
                       "length(data), data_checksum, checksum FROM ticks WHERE tick = ?",
                       {tick}, [&](const SqlRow& row) {
                           found = TickRow{tick, row.number(0), row.number(1), row.number(2)};
                           append(inputs, row.bytes(3));
                           found->has_checkpoints = row.number(4) != 0;
                           found->data_size = joined_size(row.bytes(5), row.number(6));
                           found->data_checksum = row.number(7);
                           checksum = row.number(8);
                       });
    if (!read) return read.error().within(cat("tick ", tick));
    if (!found) return damaged("tick ", tick, " is missing");
    STELE_TRY(at_tick(tick, join_pieces(database, inputs, [&](ByteView joined) {
                          found->inputs = text_of(joined);
                          return Result<void>();
                      })));
    if (tick_checksum(*found) != checksum || found->keyframe > tick) {
        return damaged("tick ", tick, " fails its checksum");
    }
    found->keyframe = std::max(found->keyframe, extent.span().first);
    if (found->is_keyframe() && !found->has_world()) {
        return damaged("tick ", tick, " has no keyframe");
    }
    return std::move(*found);
}

Result<void> with_value(Database& database, std::string_view sql, Tick tick, std::uint64_t checksum,
                        std::string_view wrong, UseBytes use) {
    std::optional<Result<void>> outcome;
    STELE_TRY(database.query(sql, {tick}, [&](const SqlRow& row) {
        outcome = within_memory([&] {
            return join_pieces(database, row.bytes(0), [&](ByteView value) {
                return hash_bytes(value) == checksum ? use(value) : damaged(wrong);
            });
        });
    }));
    return outcome ? std::move(*outcome) : damaged(wrong);
}

Result<void> with_tick_data(Database& database, const TickRow& row, UseBytes use) {
    if (!row.has_world()) return use({});
    return with_value(database, "SELECT data FROM ticks WHERE tick = ?", row.tick,
                      row.data_checksum, "its pages fail their checksum", use);
}

Result<void> write_tick(Database& database, TickRow row, ByteView data) {
    row.data_size = data.size();
    row.data_checksum = data.empty() ? 0 : hash_bytes(data);
    STELE_LET(const Bytes inputs, write_pieces(database, row.tick, bytes_of(row.inputs)));
    // As pieces, eight keyframes could share a page, and be lost together.
    constexpr std::size_t longest_in_row = std::size_t{1} << 20;
    const bool in_row = row.is_keyframe() && data.size() <= longest_in_row;
    STELE_LET(const Bytes column,
              in_row ? Bytes(data.begin(), data.end()) : write_pieces(database, row.tick, data));
    return database.run("INSERT INTO ticks (tick, keyframe, header, hash, inputs, checkpoints, "
                        "data_checksum, checksum, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        {row.tick, row.keyframe, row.header, row.hash, inputs,
                         std::uint64_t{row.has_checkpoints}, row.data_checksum, tick_checksum(row),
                         column});
}

Result<void> replace_tick(Database& database, const TickRow& row, ByteView data) {
    STELE_TRY(drop_ticks(database, {row.tick, row.tick + 1}));
    return write_tick(database, row, data);
}

Result<void> drop_ticks(Database& database, TickRange ticks) {
    STELE_TRY(drop_pieces(database, "SELECT tick, inputs FROM ticks WHERE tick >= ? AND tick < ?",
                          ticks));
    STELE_TRY(drop_pieces(
        database,
        "SELECT tick, data FROM ticks WHERE tick >= ? AND tick < ? AND length(data) < 600", ticks));
    return database.run("DELETE FROM ticks WHERE tick >= ? AND tick < ?", {ticks.first, ticks.end});
}

} // namespace stele::detail
