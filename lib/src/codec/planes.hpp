// Rows to byte planes and back: byte `b` of row `r` lies at `b * plane_size + r`.
#pragma once

#include <cstddef>

namespace stele::detail {

struct RowLayout {
    std::size_t count;
    std::size_t stride;
    /// At least `count`.
    std::size_t plane_size;
};

void to_planes(std::byte* planes, const std::byte* rows, RowLayout layout);
void from_planes(std::byte* rows, const std::byte* planes, RowLayout layout);

} // namespace stele::detail
