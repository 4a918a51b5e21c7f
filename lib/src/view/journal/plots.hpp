// The values of one number over time, for a served page's plot.
//
// A question names the number as `Probe` in viewer/types.d.ts does: by `entity`, `role`, `type`,
// `target` and `field`. An answer has a line of `[tick, value]` for each run. The value is null
// where the run has no such number, no such tick, or no sound world for it.
#pragma once

#include "view/journal/question.hpp"

#include <stele/journal.hpp>

namespace stele::detail {

/// The `lines` of every tick from `first`, and the `end` that they reach. That is the question's,
/// unless it would take long.
Result<Value> plot_values(std::span<const Journal> journals, const Question& question);

/// The lines of the keyframes that `ticks` are read from. Those ascend, with spaces between them.
Result<Value> plot_samples(std::span<const Journal> journals, const Question& question);

} // namespace stele::detail
