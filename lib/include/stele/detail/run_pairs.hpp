#pragma once

#include <stele/detail/filter.hpp>

namespace stele::detail {

/// Lists the pairs that `each_pair` visits in each run, a few at a time. A loop over such a list
/// overlaps its look-ups of the targets, and needs little inline code.
class RunPairs {
  public:
    struct Listed {
        Entity target;
        std::byte* payload;
        /// The source's, within the run.
        std::size_t row;
    };

    RunPairs(const Filter& filter, const TypeData& relation);
    RunPairs(const RunPairs&) = delete;
    RunPairs& operator=(const RunPairs&) = delete;

    /// Valid until the next call, which must be for the same run if there are `more`.
    std::span<const Listed> next(const Run& run);
    [[nodiscard]] bool more() const { return more_; }

  private:
    const TypeData& relation_;
    std::array<Entity, 4> room_;
    /// The targets that the filter names. If there are any, only their pairs are listed.
    std::span<const Entity> named_;
    // Where the next call starts.
    std::size_t row_ = 0;
    std::size_t position_ = 0;
    bool more_ = false;
    std::array<Listed, 64> listed_;
};

} // namespace stele::detail
