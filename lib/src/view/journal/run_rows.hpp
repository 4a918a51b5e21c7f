// For the questions that go through the rows of one or two runs, and pass over what is not there.
#pragma once

#include "journal/read/reader.hpp"

namespace stele::detail {

/// The first tick from `tick` on that any of the runs holds.
std::optional<Tick> first_in_any(std::span<const Extent> runs, Tick tick);

/// Nothing if the journal lacks the tick, or if its row is damaged.
Result<std::optional<TickRow>> sound_row(JournalReader& reader, Tick tick);

} // namespace stele::detail
