#include "journal/rows/pieces.hpp"

#include "format/binary/wire.hpp"

#include <algorithm>

namespace stele::detail {

namespace {

/// Eight rows of this size fill a page.
constexpr std::size_t least_piece = 494;
/// SQLite puts each further multiple of this into an overflow page, which it fills.
constexpr std::size_t overflow_bytes = journal_page_size - 4;
constexpr std::size_t most_overflow_pages = 256;

/// A damaged stub can claim any size.
constexpr std::uint64_t most_reserved = std::uint64_t{64} << 20;

struct Stub {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    /// Of the pieces.
    std::uint64_t size = 0;
    ByteView rest{};
};

std::optional<Stub> stub_in(ByteView column) {
    if (column.empty() || column[0] != std::byte{0}) return std::nullopt;
    WireReader in(column.subspan(1));
    Stub stub;
    stub.first = in.number(INT64_MAX / 2);
    stub.count = in.number(INT64_MAX / 2);
    stub.size = in.number(INT64_MAX / 2);
    stub.rest = in.bytes(in.left());
    return stub;
}

} // namespace

Result<Bytes> write_pieces(Database& database, Tick tick, ByteView value) {
    if (value.size() < least_piece) return Bytes(value.begin(), value.end());
    Stub stub{.rest = value};
    STELE_LET(stub.first, database.number("SELECT coalesce(max(id), 0) + 1 FROM pieces"));
    const auto add_piece = [&](ByteView piece) {
        return database.run("INSERT INTO pieces (id, tick, data) VALUES (?, ?, ?)",
                            {stub.first + stub.count++, tick, piece});
    };
    while (stub.rest.size() >= least_piece) {
        const std::size_t pages =
            std::min((stub.rest.size() - least_piece) / overflow_bytes, most_overflow_pages);
        const ByteView piece = stub.rest.first(least_piece + pages * overflow_bytes);
        STELE_TRY(add_piece(piece));
        stub.rest = stub.rest.subspan(piece.size());
    }
    // SQLite moves a table's rows to the end of the file when they outgrow its first page, which
    // could be long after they were written. A file that is cut short would then lose its first
    // ticks. So the first value has a piece of padding, which fills that page at once.
    if (stub.first == 1) STELE_TRY(add_piece(Bytes(journal_page_size - least_piece)));
    Bytes column{std::byte{0}};
    put_number(column, stub.first);
    put_number(column, stub.count);
    put_number(column, value.size() - stub.rest.size());
    append(column, stub.rest);
    return column;
}

Result<void> join_pieces(Database& database, ByteView column, UseBytes use) {
    const std::optional<Stub> stub = stub_in(column);
    if (!stub) return use(column);
    Bytes value;
    value.reserve(static_cast<std::size_t>(std::min(stub->size, most_reserved)) +
                  stub->rest.size());
    STELE_TRY(database.query("SELECT data FROM pieces WHERE id >= ? AND id < ?",
                             {stub->first, stub->first + stub->count}, [&](const SqlRow& row) {
                                 if (value.size() < stub->size) append(value, row.bytes(0));
                             }));
    append(value, stub->rest);
    return use(value);
}

std::uint64_t joined_size(ByteView column, std::uint64_t column_size) {
    const std::optional<Stub> stub = stub_in(column);
    return stub ? stub->size + stub->rest.size() : column_size;
}

Result<std::uint64_t> count_pieces(Database& database, Tick tick, ByteView column) {
    const std::optional<Stub> stub = stub_in(column);
    if (!stub) return std::uint64_t{0};
    return database.number("SELECT count(*) FROM pieces WHERE id >= ? AND id < ? AND tick = ?",
                           {stub->first, stub->first + stub->count, tick});
}

Result<void> drop_pieces(Database& database, std::string_view sql, TickRange ticks) {
    Result<void> dropped;
    STELE_TRY(database.query(sql, {ticks.first, ticks.end}, [&](const SqlRow& row) {
        const std::optional<Stub> stub = stub_in(row.bytes(1));
        if (!stub || !dropped) return;
        // The tick keeps a damaged stub from taking the pieces of another.
        dropped = database.run("DELETE FROM pieces WHERE id >= ? AND id < ? AND tick = ?",
                               {stub->first, stub->first + stub->count, row.number(0)});
    }));
    return dropped;
}

} // namespace stele::detail
