#pragma once

#include "journal/reader.hpp"

namespace stele::detail {

/// For a tick that cannot be read because of `cause`: the ticks that are lost with it, up to the
/// next that can be read.
Damage stretch_from(JournalReader& reader, const Extent& extent, Tick tick, Error cause);

} // namespace stele::detail
