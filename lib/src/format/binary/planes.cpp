#include "format/binary/group.hpp"

#include "base/support.hpp"
#include "base/vectors.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

#ifdef STELE_VECTORS

constexpr std::size_t lanes = 16;
using Lanes [[gnu::vector_size(lanes)]] = unsigned char;
struct Square {
    Lanes rows[lanes];
};

/// Planes are often a power of two apart, and would evict one another from the cache. So a stretch
/// of each goes through here.
constexpr std::size_t tile_rows = 128;
using Tile = std::array<std::array<std::byte, tile_rows>, lanes>;

template <std::size_t... I>
STELE_DETAIL_INLINE Square interleaved(const Square& in, std::index_sequence<I...>) {
    return {
        {(I % 2 == 0 ? __builtin_shufflevector(in.rows[I / 2], in.rows[I / 2 + 8], 0, 16, 1, 17, 2,
                                               18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
                     : __builtin_shufflevector(in.rows[I / 2], in.rows[I / 2 + 8], 8, 24, 9, 25, 10,
                                               26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31))...}};
}

/// Transposes the rows that `load` gives, and hands the first `Stored` to `store`. The compiler
/// drops the work that only the others need.
template <std::size_t Stored, class Load, class Store, std::size_t... I>
STELE_DETAIL_INLINE void transpose(const Load& load, const Store& store,
                                   std::index_sequence<I...> all) {
    const Square out =
        interleaved(interleaved(interleaved(interleaved({{load(I)...}}, all), all), all), all);
    ((I < Stored ? store(I, out.rows[I]) : void()), ...);
}

/// A band is up to `Width` neighbouring bytes of each row.
struct Band {
    std::size_t rows;
    std::size_t width;
    RowLayout layout;
};

template <std::size_t Width>
void band_to_planes(std::byte* planes, const std::byte* rows, Band band) {
    alignas(64) Tile tile;
    const std::size_t stride = band.layout.stride;
    for (std::size_t r = 0; r < band.rows; r += lanes) {
        transpose<Width>([&](std::size_t i) { return load_as<Lanes>(rows + (r + i) * stride); },
                         [&](std::size_t b, Lanes bytes) { store_as(&tile[b][r], bytes); },
                         std::make_index_sequence<lanes>());
    }
    for (std::size_t b = 0; b < band.width; ++b) {
        std::byte* plane = planes + b * band.layout.plane_size;
        band.rows == tile_rows ? store_as(plane, tile[b])
                               : copy_bytes(plane, tile[b].data(), band.rows);
    }
}

/// It writes `Width` bytes of each row, in ascending order.
template <std::size_t Width>
void band_from_planes(std::byte* rows, const std::byte* planes, Band band) {
    alignas(64) Tile tile;
    const std::size_t stride = band.layout.stride;
    for (std::size_t b = 0; b < Width; ++b) {
        const std::byte* plane = planes + std::min(b, band.width - 1) * band.layout.plane_size;
        band.rows == tile_rows ? void(std::memcpy(tile[b].data(), plane, tile_rows))
                               : copy_bytes(tile[b].data(), plane, band.rows);
    }
    for (std::size_t r = 0; r < band.rows; r += lanes) {
        transpose<lanes>(
            [&](std::size_t b) { return b < Width ? load_as<Lanes>(&tile[b][r]) : Lanes{}; },
            [&](std::size_t i, Lanes bytes) {
                std::memcpy(rows + (r + i) * stride, &bytes, Width);
            },
            std::make_index_sequence<lanes>());
    }
}

/// Calls `visit(width, first row, first byte, band)`, and returns how many rows that covered. A
/// band reaches past the end of a row, so the last rows are left, and a row's last band goes first:
/// what it spills is written over.
template <class Visit> std::size_t each_band(RowLayout layout, const Visit& visit) {
    const std::size_t spare = (lanes + layout.stride - 1) / layout.stride;
    const std::size_t covered = (layout.count - std::min(layout.count, spare)) / lanes * lanes;
    for (std::size_t row = 0; row < covered; row += tile_rows) {
        for (std::size_t end = layout.stride; end != 0;) {
            const std::size_t first = (end - 1) / lanes * lanes;
            const Band band{std::min(tile_rows, covered - row), end - first, layout};
            if (band.width <= 4) {
                visit(std::integral_constant<std::size_t, 4>(), row, first, band);
            } else if (band.width <= 8) {
                visit(std::integral_constant<std::size_t, 8>(), row, first, band);
            } else {
                visit(std::integral_constant<std::size_t, lanes>(), row, first, band);
            }
            end = first;
        }
    }
    return covered;
}

#endif

} // namespace

void to_planes(std::byte* planes, const std::byte* rows, RowLayout layout) {
    std::size_t done = 0;
#ifdef STELE_VECTORS
    done = each_band(layout, [&](auto width, std::size_t row, std::size_t byte, Band band) {
        band_to_planes<width>(planes + byte * layout.plane_size + row,
                              rows + row * layout.stride + byte, band);
    });
#endif
    for (std::size_t b = 0; b < layout.stride; ++b) {
        for (std::size_t r = done; r < layout.count; ++r) {
            planes[b * layout.plane_size + r] = rows[r * layout.stride + b];
        }
    }
}

void from_planes(std::byte* rows, const std::byte* planes, RowLayout layout) {
    std::size_t done = 0;
#ifdef STELE_VECTORS
    done = each_band(layout, [&](auto width, std::size_t row, std::size_t byte, Band band) {
        band_from_planes<width>(rows + row * layout.stride + byte,
                                planes + byte * layout.plane_size + row, band);
    });
#endif
    for (std::size_t b = 0; b < layout.stride; ++b) {
        for (std::size_t r = done; r < layout.count; ++r) {
            rows[r * layout.stride + b] = planes[b * layout.plane_size + r];
        }
    }
}

} // namespace stele::detail
