// Where a range is cut into pages. Page boundaries reach the hash, so this is part of the format.
#pragma once

#include "snapshot/column.hpp"

namespace stele::detail {

inline constexpr std::size_t max_page_bytes = 32768;

/// What a range's 1,024 places are.
enum class Keying : std::uint8_t {
    /// Row numbers.
    dense,
    /// The index of the entity that each row starts with; several rows may share it.
    by_slot,
};

struct RowsToCut {
    Keying keying;
    std::size_t count;
    FunctionRef<const std::byte*(std::size_t row)> row;
    /// Of the rows before this one, with their heap.
    FunctionRef<std::size_t(std::size_t row)> bytes_before;
};

/// The row at which each page ends. The places are halved while they hold too many bytes. One
/// source's pairs, if still too many, are cut where a target's index says so: adding or removing a
/// pair then moves no other boundary.
std::vector<std::size_t> cut(const RowsToCut& rows);

} // namespace stele::detail
