// Words for the values of a conflict, which may be too long to show.
#pragma once

#include "transform/merge/conflict_log.hpp"

namespace stele::detail {

/// The side's value. If that is long, it is its start and the places where it differs from the
/// base, or from the other side if there is no base.
std::string side_text(const Type& type, const Conflict& conflict, Side side);

} // namespace stele::detail
