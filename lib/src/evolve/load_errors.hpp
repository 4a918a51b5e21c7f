// The errors of a load that tell the game what to declare.
#pragma once

#include "evolve/sheets.hpp"

namespace stele::detail {

/// For values of a type that the schema does not save.
Error lost_type(const Sheets& sheets, const Sheet& sheet);
/// Adds which version's migration has to mend a problem with this type.
Error needs_migration(const Sheets& sheets, const Declaration& type, const std::string& problem);

} // namespace stele::detail
