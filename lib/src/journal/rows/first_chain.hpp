// A trim or a copy can start in the middle of a chain of deltas. Each delta is predicted from those
// before it, so all that are left of that chain have to be coded again.
#pragma once

#include "journal/rows/player.hpp"

namespace stele::detail {

struct StoredTick {
    TickRow row;
    Bytes data;
};

/// The ticks of `all` in `wanted`, of which there must be one. If the first has no world, they
/// reach back to its keyframe, from which it can be played.
Result<Extent> ticks_to_keep(Database& database, const Extent& all, TickRange wanted);

/// The first ticks of `kept` that have to be stored otherwise at the start of a journal; none if
/// the first is a keyframe. They stop short of any damage after the first.
Result<std::vector<StoredTick>> first_chain(Database& database, Player& player, const Extent& all,
                                            const Extent& kept);

} // namespace stele::detail
