#include "journal/sqlite/leaf_page.hpp"

#include "journal/sqlite/raw_pages.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace stele::detail {
namespace {

constexpr std::byte table_leaf_type{13};
constexpr std::size_t leaf_header_size = 8;

/// Takes one of SQLite's numbers of variable length from the start.
std::optional<std::uint64_t> next_varint(ByteView& bytes) {
    std::uint64_t number = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const auto byte = static_cast<std::uint64_t>(bytes[i]);
        number = i == 8 ? number << 8 | byte : number << 7 | (byte & 0x7F);
        if (i != 8 && byte >= 0x80) continue;
        bytes = bytes.subspan(i + 1);
        return number;
    }
    return std::nullopt;
}

/// How much of a record is not in overflow pages.
std::size_t local_size(std::uint64_t record, std::size_t page) {
    const std::size_t most = page - 35;
    const std::size_t least = (page - 12) * 32 / 255 - 23;
    if (record <= most) return static_cast<std::size_t>(record);
    const std::size_t filling = least + static_cast<std::size_t>((record - least) % (page - 4));
    return filling <= most ? filling : least;
}

struct PlacedCell {
    LeafCell cell;
    std::size_t first = 0;
    std::size_t end = 0;
    /// Whether its pointer is one of as many as the header counts.
    bool counted = true;
    bool in_free_space = false;
};

std::optional<PlacedCell> cell_at(ByteView page, std::size_t offset) {
    ByteView rest = page.subspan(std::min(offset, page.size()));
    const std::optional<std::uint64_t> size = next_varint(rest);
    const std::optional<std::uint64_t> row_id = next_varint(rest);
    if (!size || !row_id) return std::nullopt;
    const std::size_t local = local_size(*size, page.size());
    const std::size_t link = local < *size ? 4 : 0;
    if (local + link > rest.size()) return std::nullopt;
    const auto overflow = static_cast<std::uint32_t>(big_endian(rest.subspan(local, link)));
    return PlacedCell{{*row_id, *size, rest.first(local), overflow},
                      offset,
                      page.size() - rest.size() + local + link};
}

std::size_t short_at(ByteView page, std::size_t at) {
    return static_cast<std::size_t>(big_endian(page.subspan(at, 2)));
}

/// All that the page points to, by their places. The count may be too low, so it goes on for as
/// long as the pointers lead to cells.
std::vector<PlacedCell> listed_cells(ByteView page) {
    std::vector<PlacedCell> cells;
    const std::size_t counted_end = leaf_header_size + 2 * short_at(page, 3);
    for (std::size_t at = leaf_header_size; at < page.size(); at += 2) {
        const std::size_t offset = short_at(page, at);
        if (const auto cell = offset > at ? cell_at(page, offset) : std::nullopt) {
            cells.emplace_back(*cell).counted = at < counted_end;
        } else if (at >= counted_end) {
            break;
        } else if (page[0] != table_leaf_type) {
            return {};
        }
    }
    std::ranges::stable_sort(cells, {}, &PlacedCell::first);
    const auto twice = std::ranges::unique(cells, {}, &PlacedCell::first);
    cells.erase(twice.begin(), twice.end());
    return cells;
}

/// Deleted rows stay in the space before the first cell, and in a list of free blocks.
void find_cells_in_free_space(ByteView page, std::span<PlacedCell> cells) {
    std::size_t free_first = 0;
    std::size_t free_end = short_at(page, 5) == 0 ? page.size() : short_at(page, 5);
    std::size_t next = short_at(page, 1);
    for (PlacedCell& placed : cells) {
        while (free_end <= placed.first && next > free_first && next + 4 <= page.size()) {
            free_first = next;
            free_end = free_first + short_at(page, free_first + 2);
            next = short_at(page, free_first);
        }
        placed.in_free_space = placed.first >= free_first && placed.first < free_end;
    }
}

/// Of a column with this serial type, unless a journal has none such.
std::optional<std::uint64_t> column_size(std::uint64_t type) {
    constexpr std::array<std::uint8_t, 10> of_numbers{0, 1, 2, 3, 4, 6, 8, 0, 0, 0};
    if (type >= 12) return (type - 12) / 2;
    if (type == 7 || type >= of_numbers.size()) return std::nullopt;
    return of_numbers[static_cast<std::size_t>(type)];
}

/// The serial types at the start of a record, and where its values begin.
std::pair<ByteView, std::size_t> types_of_record(ByteView record) {
    ByteView rest = record;
    const std::uint64_t end = next_varint(rest).value_or(0);
    const std::size_t first = record.size() - rest.size();
    if (end < first || end > record.size()) return {};
    return {rest.first(static_cast<std::size_t>(end) - first), static_cast<std::size_t>(end)};
}

} // namespace

std::vector<LeafCell> cells_of_leaf(ByteView page) {
    std::vector<PlacedCell> listed = listed_cells(page);
    find_cells_in_free_space(page, listed);
    // One cell there is the work of a wrong pointer. Several are that of a wrong header.
    const bool wrong_header = std::ranges::count_if(listed, [](const PlacedCell& placed) {
                                  return placed.counted && placed.in_free_space;
                              }) > 1;
    const bool leaf = page[0] == table_leaf_type;
    std::vector<LeafCell> cells;
    for (const PlacedCell& placed : listed) {
        if (!placed.counted && !leaf) continue;
        if (placed.in_free_space && !(placed.counted && wrong_header)) continue;
        cells.emplace_back(placed.cell).doubtful = !leaf || !placed.counted || placed.in_free_space;
    }
    return cells;
}

bool is_whole_leaf(ByteView page) {
    if (page[0] != table_leaf_type) return false;
    return std::ranges::any_of(listed_cells(page), [&](const PlacedCell& placed) {
        return placed.counted && placed.end == page.size() && !shape_of_record(placed.cell).empty();
    });
}

std::string shape_of_record(const LeafCell& cell) {
    auto [types, values] = types_of_record(cell.start);
    std::uint64_t left = cell.size - values;
    std::string shape;
    while (!types.empty()) {
        const std::optional<std::uint64_t> type = next_varint(types);
        const std::optional<std::uint64_t> size = type ? column_size(*type) : std::nullopt;
        if (!size || *size > left) return {};
        left -= *size;
        shape += *type >= 12 ? 'b' : 'n';
    }
    return left == 0 ? shape : std::string();
}

std::vector<RecordColumn> columns_of_record(ByteView record) {
    auto [types, at] = types_of_record(record);
    std::vector<RecordColumn> columns;
    while (!types.empty()) {
        const std::uint64_t type = *next_varint(types);
        const ByteView bytes = record.subspan(at, static_cast<std::size_t>(*column_size(type)));
        at += bytes.size();
        std::uint64_t number = type == 9 ? 1 : 0;
        if (type < 12 && !bytes.empty()) {
            const std::uint64_t sign = std::uint64_t{1} << (8 * bytes.size() - 1);
            number = (big_endian(bytes) ^ sign) - sign;
        }
        columns.push_back({number, bytes});
    }
    return columns;
}

} // namespace stele::detail
