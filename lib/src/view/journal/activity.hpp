// What a served page's timeline shows of a journal without reading its worlds.
#pragma once

#include "view/journal/question.hpp"

#include <stele/journal.hpp>

namespace stele::detail {

/// It looks at the last tick before each multiple of `every`, from `first` to `end`. The answer has
/// that `end`, and `lines` of `[tick, number]`: first the ticks at which two runs' hashes differ,
/// and then for each run the sizes of its deltas, and the worlds that it stores if it is an input
/// journal. Damaged ticks are left out.
Result<Value> sample_activity(std::span<const Journal> journals, const Question& question);

/// A tick from `tick` on, before which the journals have no world to show.
Result<Value> next_stored_world(std::span<const Journal> journals, const Question& question);

} // namespace stele::detail
