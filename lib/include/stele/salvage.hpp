/// @file
/// Recovering the readable part of a damaged journal.
#pragma once

#include <stele/journal.hpp>

namespace stele {

/// What `salvage` recovered, and what it could not.
struct SalvageReport {
    /// The ranges of ticks that the new journal has.
    std::vector<TickRange> saved;
    /// The ticks that were left out. Any other damage to the file follows, in entries with no
    /// ticks.
    std::vector<Damage> lost;
    /// Ticks that were saved without their checkpoints, or with only the checkpoints' hashes.
    std::vector<Damage> lost_checkpoints;

    [[nodiscard]] bool found_damage() const { return !lost.empty() || !lost_checkpoints.empty(); }
};

/// Copies every readable tick in `range` to a new, undamaged journal, in which the lost ticks are
/// gaps. Open `journal` with `JournalOptions::read_only`, which also accepts a file that is
/// truncated or has lost its first page.
///
/// Like `Journal::copy`, it writes the whole file or nothing, and never replaces an existing file.
/// Fails with `ErrorCode::damaged` if no tick can be read.
Result<SalvageReport> salvage(const Journal& journal, const std::filesystem::path& to,
                              TickRange range = {0, UINT64_MAX}, const Progress& progress = {});

} // namespace stele
