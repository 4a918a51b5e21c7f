#include "snapshot/pages/column.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

std::size_t place_of(const RowsToCut& rows, std::size_t row) {
    return rows.keying == Keying::dense ? row : load_as<Entity>(rows.row(row)).index() % page_rows;
}

/// True for one target in 512.
bool starts_page(const std::byte* pair) {
    return (load_as<Entity>(pair + sizeof(Entity)).index() * 0x9E37'79B1U) >> 23 == 0;
}

void halve(const RowsToCut& rows, std::size_t first, std::size_t end, std::size_t first_place,
           std::size_t places, std::vector<std::size_t>& ends) {
    if (first == end) return;
    if (end - first == 1 || rows.bytes_before(end) - rows.bytes_before(first) <= max_page_bytes) {
        ends.push_back(end);
    } else if (places == 1) {
        auto uncut = std::ranges::lower_bound(rows.uncut, first, {}, &RowsToCut::Stretch::first);
        for (std::size_t row = first; row < end;) {
            if (row != first && starts_page(rows.row(row))) ends.push_back(row);
            row = uncut != rows.uncut.end() && uncut->first == row ? (uncut++)->end : row + 1;
        }
        ends.push_back(end);
    } else {
        const std::size_t half = places / 2;
        std::size_t middle = first;
        for (std::size_t high = end; middle < high;) {
            const std::size_t row = middle + (high - middle) / 2;
            place_of(rows, row) < first_place + half ? middle = row + 1 : high = row;
        }
        halve(rows, first, middle, first_place, half, ends);
        halve(rows, middle, end, first_place + half, half, ends);
    }
}

} // namespace

std::vector<std::size_t> cut(const RowsToCut& rows) {
    std::vector<std::size_t> ends;
    halve(rows, 0, rows.count, 0, page_rows, ends);
    return ends;
}

} // namespace stele::detail
