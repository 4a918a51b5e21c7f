#pragma once

#include "format/delta/row_sources.hpp"

namespace stele::detail {

/// Finds where rows were in the base: an entity's in any table of its aspect, and a pair or a free
/// slot in its own section. It reads only the ranges whose first column has changed.
class RowFollower {
  public:
    RowFollower(const State& base, const State& state) : base_(base), state_(state) {}

    /// For a range of `after`, which is the base's section number `section`.
    std::vector<RowRun> follow(std::size_t section, const Section& after, std::uint32_t range);

  private:
    struct Moved {
        std::uint64_t key = 0;
        RowPlace place;
    };

    void list_moved();
    std::optional<RowPlace> find(std::uint64_t key);

    const State& base_;
    const State& state_;
    /// The base's rows that no longer are where they were, by key.
    std::optional<std::vector<Moved>> moved_;
};

} // namespace stele::detail
