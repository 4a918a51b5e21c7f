// Dropping ticks from either end, within the caller's transaction.
#pragma once

#include "journal/rows/player.hpp"

namespace stele::detail {

/// Leaves just the ticks in `keep`, and gives the space of the others back to the system.
Result<void> cut_to(Database& database, const Limits& limits, TickRange keep);

Result<void> drop_all(Database& database);

/// Drops whole chains from the start while at least `count` ticks are left. Their space is used
/// again.
Result<void> drop_old_chains(Database& database, std::uint64_t count);

} // namespace stele::detail
