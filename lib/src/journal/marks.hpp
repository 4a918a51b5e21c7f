// The rows of marks. Whatever changes them changes `Extent::marks`, which the caller then writes.
#pragma once

#include "journal/extent.hpp"

#include <stele/journal.hpp>

namespace stele::detail {

Result<void> check_mark_name(std::string_view name);

Result<std::vector<TickMark>> read_marks(Database& database, const Extent& extent);
/// After an error too, `marks` has those that are sound.
Result<void> salvage_marks(Database& database, const Extent& extent, std::vector<TickMark>& marks);
Result<Tick> find_mark(std::span<const TickMark> marks, std::string_view name);

/// Only the latest are looked at, so that marking stays quick however many there are.
Result<bool> has_mark(Database& database, const TickMark& mark);
Result<void> add_mark(Database& database, Extent& extent, const TickMark& mark);
/// Those outside the extent's span.
Result<void> drop_marks(Database& database, Extent& extent);

} // namespace stele::detail
