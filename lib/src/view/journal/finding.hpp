// Where two served runs first differ, kept up to date while they are recorded.
#pragma once

#include <stele/replay.hpp>
#include <stele/viewer.hpp>

namespace stele::detail {

class Finding {
  public:
    Result<void> start(std::span<const Journal> runs, const ViewerOptions& options);
    /// Compares the ticks up to `end` that are new, or all again if `rewinds` has changed.
    void catch_up(std::span<const Journal> runs, const ViewerOptions& options, Tick end,
                  std::uint64_t rewinds);

    /// Null if there is none.
    [[nodiscard]] const Mismatch* mismatch() const {
        return comparison_.mismatch ? &*comparison_.mismatch : nullptr;
    }
    /// Without the changes, which the page shows itself.
    [[nodiscard]] std::string text() const;

  private:
    Result<void> compare(std::span<const Journal> runs, const ReplayOptions& options);

    Comparison comparison_;
    /// Why the last try failed.
    std::string failure_;
    /// Of the ticks that have been tried.
    Tick end_ = 0;
    std::uint64_t rewinds_ = 0;
};

} // namespace stele::detail
