#include "snapshot/pages/row_writer.hpp"

#include <algorithm>
#include <numeric>

namespace stele::detail {

SortedKeys::SortedKeys(const Type& key, std::size_t count, WriteRow write)
    : key_(key), order_(count) {
    RowWriter out(packed_);
    const std::size_t rows = out.append(count * row_size(key));
    std::vector<std::pair<std::size_t, std::size_t>> tails;
    tails.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        tails.emplace_back(packed_.bytes.size(), packed_.large.size());
        write(out, i, rows + i * row_size(key));
    }
    cells_.reserve(count);
    for (const auto& [heap, large] : tails) {
        cells_.push_back({out.at(rows + cells_.size() * row_size(key)),
                          {out.at(heap), packed_.large.data() + large}});
    }
    std::iota(order_.begin(), order_.end(), std::size_t{0});
}

std::optional<std::size_t> SortedKeys::sort() {
    std::ranges::sort(order_, [&](std::size_t a, std::size_t b) {
        return std::is_lt(compare(key_, cells_[a], cells_[b]));
    });
    const auto twice = std::ranges::adjacent_find(order_, [&](std::size_t a, std::size_t b) {
        return same_value(key_, cells_[a], cells_[b]);
    });
    return twice == order_.end() ? std::nullopt : std::optional(*twice);
}

} // namespace stele::detail
