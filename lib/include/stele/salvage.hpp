// Saving what is left of a damaged journal.
#pragma once

#include <stele/journal.hpp>

namespace stele {

struct SalvageReport {
    /// The ticks of the new journal, without its gaps.
    std::vector<TickRange> saved;
    /// The ticks that were left out; then, with no ticks, whatever else was wrong with the file.
    std::vector<Damage> lost;
    /// Ticks that were saved without their checkpoints, or with only the hashes of those.
    std::vector<Damage> lost_checkpoints;

    [[nodiscard]] bool found_damage() const { return !lost.empty() || !lost_checkpoints.empty(); }
};

/// Writes all that can be read of a range as a sound journal, in which lost ticks are gaps. Open
/// `journal` with `read_only`, which also takes a file that is cut short or has lost its first
/// page. Like `Journal::copy` it works whole or not at all, and replaces no file. The error is
/// `damaged` if no tick can be read.
Result<SalvageReport> salvage(const Journal& journal, const std::filesystem::path& to,
                              TickRange range = {0, UINT64_MAX}, const Progress& progress = {});

} // namespace stele
