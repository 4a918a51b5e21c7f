#pragma once

#include "snapshot/row_writer.hpp"

namespace stele::detail {

/// The keys of a map or set, written once and put in the format's order.
class SortedKeys {
  public:
    SortedKeys(const Type& key, std::size_t count, WriteRow write);

    /// Returns the index of a key that was given twice, if any was.
    std::optional<std::size_t> sort();

    /// Which of the keys, as they were given, goes at `place`.
    [[nodiscard]] std::size_t index(std::size_t place) const { return order_[place]; }
    [[nodiscard]] Cell cell(std::size_t index) const { return cells_[index]; }

  private:
    const Type& key_;
    Packed packed_;
    std::vector<Cell> cells_;
    std::vector<std::size_t> order_;
};

} // namespace stele::detail
