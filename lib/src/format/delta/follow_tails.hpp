#pragma once

#include "format/delta/row_sources.hpp"

#include <unordered_map>

namespace stele::detail {

/// Lines each row's tail up with the one that it had, so that a string or list which moves, or
/// grows, does not shift those after it.
class TailFollower {
  public:
    explicit TailFollower(const State& base) : base_(base) {}

    /// For each page of `after`, runs of bytes in the tails of the base's ranges.
    std::vector<std::vector<RowRun>> follow(const RowSources& sources, std::size_t column,
                                            const Range& after);

  private:
    /// Where each row's tail starts among those of its range, and where the last ends.
    const std::vector<std::size_t>& starts_in(const Range& range, const Type& row);

    const State& base_;
    std::unordered_map<const Range*, std::vector<std::size_t>> starts_;
};

} // namespace stele::detail
