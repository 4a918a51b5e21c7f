#include "journal/rows/tables.hpp"

#include "base/attempt.hpp"
#include "format/binary/wire.hpp"
#include "snapshot/pages/hash.hpp"

#include <array>

namespace stele::detail {

namespace {

/// No delta starts so.
constexpr std::array header_copy_tag{std::byte{1}, std::byte{0}};

/// The copy, which is empty if there is none, and the delta.
std::pair<ByteView, ByteView> split_header_copy(ByteView data) {
    WireReader in(data);
    if (!std::ranges::equal(in.bytes(header_copy_tag.size()), header_copy_tag)) return {{}, data};
    const ByteView copy = in.bytes(in.count());
    return {copy, in.bytes(in.left())};
}

Result<Bytes> read_header_copy(Database& database, const TickRow& row, const Limits& limits) {
    Bytes header;
    STELE_LET(const Extent extent, read_extent(database));
    STELE_LET(const TickRow keyframe, read_tick(database, extent, row.keyframe));
    if (keyframe.header != row.header) return header;
    STELE_TRY(with_tick_data(database, keyframe, [&](ByteView data) -> Result<void> {
        STELE_LET(Unpacked copy, read_blocks(blocks_in(split_header_copy(data).first), limits, {}));
        header = std::move(copy.directory);
        return {};
    }));
    return header;
}

} // namespace

Result<std::uint64_t> header_checksum(Database& database, std::uint64_t id) {
    return database.number("SELECT checksum FROM headers WHERE id = ?", {id});
}

Result<void> with_header_data(Database& database, std::uint64_t id, UseBytes use) {
    Result<void> used = damaged("its schema is missing or fails its checksum");
    STELE_TRY(database.query("SELECT data, checksum FROM headers WHERE id = ?", {id},
                             [&](const SqlRow& row) {
                                 if (hash_bytes(row.bytes(0), id) != row.number(1)) return;
                                 used = within_memory([&] { return use(row.bytes(0)); });
                             }));
    return used;
}

Result<void> with_header_of(Database& database, const TickRow& row, const Limits& limits,
                            UseBytes use) {
    bool sound = false;
    Result<void> used = with_header_data(database, row.header, [&](ByteView data) {
        sound = true;
        return use(data);
    });
    if (sound || !failed_with(used, ErrorCode::damaged)) return used;
    const Result<Bytes> copy = read_header_copy(database, row, limits);
    if (!failed_with(copy, ErrorCode::damaged)) STELE_TRY(copy);
    return copy && !copy->empty() ? within_memory([&] { return use(*copy); }) : used;
}

Result<void> write_header_row(Database& database, std::uint64_t id, ByteView data) {
    return database.run("INSERT INTO headers (id, checksum, data) VALUES (?, ?, ?)",
                        {id, hash_bytes(data, id), data});
}

Result<Bytes> pack_keyframe(const Snapshot& world, const Limits& limits) {
    STELE_TRY(check_metadata(world.metadata()));
    STELE_LET(const Bytes delta, pack_delta({}, world, limits));
    const Bytes copy =
        join_blocks(write_blocks({write_header({state_of(world).schema, world.metadata()}), {}}));
    Bytes data(header_copy_tag.begin(), header_copy_tag.end());
    put_sized(data, copy);
    append(data, delta);
    STELE_TRY(check_tick_size(data.size(), limits));
    return data;
}

ByteView without_header_copy(ByteView data) { return split_header_copy(data).second; }

} // namespace stele::detail
