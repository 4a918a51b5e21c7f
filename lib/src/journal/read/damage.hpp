#pragma once

#include "journal/read/reader.hpp"

namespace stele::detail {

struct TickDamage {
    Damage damage;
    /// It is one tick, whose inputs and world can be read.
    bool only_checkpoints = false;
};

/// Reads all of these ticks. Errors are left unnamed.
Result<std::vector<TickDamage>> find_damaged_ticks(JournalReader& reader, const Extent& ticks,
                                                   const Progress& progress);

/// What is wrong with anything else. `pages` is what `rebuild_if_broken` has said of `file`, and
/// `now` reads that at one moment. If `ticks_damaged`, whatever would only say the same in other
/// words is left out.
Result<std::vector<Damage>> find_other_damage(const JournalFile& file, JournalReader& now,
                                              const Result<void>& pages, bool ticks_damaged);

} // namespace stele::detail
