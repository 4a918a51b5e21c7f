#include "journal/sqlite/raw_pages.hpp"

#include "format/signatures.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace stele::detail {
namespace {

constexpr std::uint64_t ticks_page = 4;
constexpr std::byte inner_page{5};
constexpr std::byte leaf_page{13};

/// At most `size`.
ByteView take(ByteView& bytes, std::uint64_t size) {
    const ByteView taken =
        bytes.first(static_cast<std::size_t>(std::min<std::uint64_t>(size, bytes.size())));
    bytes = bytes.subspan(taken.size());
    return taken;
}

std::uint64_t take_varint(ByteView& bytes) {
    std::uint64_t number = 0;
    for (int count = 0; count < 8; ++count) {
        const std::uint64_t byte = big_endian(take(bytes, 1));
        number = number << 7 | (byte & 0x7F);
        if (byte < 0x80) return number;
    }
    return number << 8 | big_endian(take(bytes, 1));
}

/// Each from its start to the end of the page.
std::vector<ByteView> cells_of(ByteView page) {
    ByteView rest = page;
    const ByteView header = take(rest, page[0] == leaf_page ? 8 : 12);
    std::vector<ByteView> cells(static_cast<std::size_t>(big_endian(header.subspan(3, 2))));
    for (ByteView& cell : cells) {
        cell = page;
        take(cell, big_endian(take(rest, 2)));
    }
    return cells;
}

std::uint64_t child_with(ByteView page, std::uint64_t row) {
    for (ByteView cell : cells_of(page)) {
        const std::uint64_t child = big_endian(take(cell, 4));
        if (row <= take_varint(cell)) return child;
    }
    return big_endian(page.subspan(8, 4));
}

/// That column and those before it must be integers or null.
std::optional<std::uint64_t> number_in(ByteView record, std::size_t column) {
    constexpr std::array<std::size_t, 10> sizes{0, 1, 2, 3, 4, 6, 8, 8, 0, 0};
    ByteView types = record;
    take(record, take_varint(types));
    for (std::size_t at = 0; !types.empty(); ++at) {
        const std::uint64_t type = take_varint(types);
        if (type >= sizes.size()) break;
        const ByteView value = take(record, sizes[static_cast<std::size_t>(type)]);
        if (at == column) return type == 9 ? 1 : big_endian(value);
    }
    return std::nullopt;
}

} // namespace

std::uint64_t big_endian(ByteView bytes) {
    std::uint64_t number = 0;
    for (const std::byte byte : bytes) number = number << 8 | static_cast<std::uint64_t>(byte);
    return number;
}

bool is_page_size(std::uint64_t size) {
    return size >= 512 && size <= 65536 && std::has_single_bit(size);
}

FileHeader file_header_in(ByteView start) {
    if (start.size() < sqlite_header_size) return {};
    const auto stored = static_cast<std::size_t>(big_endian(start.subspan(16, 2)));
    const std::size_t page_size = stored == 1 ? 65536 : stored;
    return {text_of(start).starts_with(sqlite_signature) &&
                text_of(start.subspan(68)).starts_with(journal_signature) &&
                is_page_size(page_size),
            start[19] == std::byte{2},
            page_size,
            big_endian(start.subspan(24, 4)),
            big_endian(start.subspan(28, 4)),
            big_endian(start.subspan(60, 4))};
}

Result<FileHeader> read_file_header(Database& database) {
    STELE_LET(const Bytes start, read_page(database, sqlite_header_size, 1));
    return file_header_in(start);
}

Result<Bytes> read_page(Database& database, std::size_t page_size, std::uint64_t number) {
    STELE_LET(const std::uint64_t size, database.file_size());
    if (number == 0 || number > size / page_size) return Bytes();
    return database.file_bytes((number - 1) * page_size, page_size);
}

ByteView record_in(ByteView page, std::uint64_t row) {
    if (page.empty() || page[0] != leaf_page) return {};
    for (ByteView cell : cells_of(page)) {
        const std::uint64_t size = take_varint(cell);
        if (take_varint(cell) == row) return take(cell, size);
    }
    return {};
}

Result<std::optional<TickRange>> raw_span(PageSource pages) {
    STELE_LET(const Bytes page, pages(extent_page));
    std::optional<TickRange> span;
    if (!page.empty() && page[0] == leaf_page && cells_of(page).empty()) span.emplace();
    const ByteView record = record_in(page, 1);
    const auto first = number_in(record, 1);
    const auto end = number_in(record, 2);
    if (first && end && *first < *end) span = TickRange{*first, *end};
    return span;
}

Result<std::optional<std::uint64_t>> raw_hash(PageSource pages, Tick tick) {
    constexpr int deepest_tree = 20;
    STELE_LET(Bytes page, pages(ticks_page));
    for (int depth = 0; depth < deepest_tree && !page.empty() && page[0] == inner_page; ++depth) {
        STELE_LET(page, pages(child_with(page, tick)));
    }
    return number_in(record_in(page, tick), 3);
}

} // namespace stele::detail
