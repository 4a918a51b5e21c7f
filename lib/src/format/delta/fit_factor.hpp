#pragma once

#include "format/delta/predictor.hpp"

namespace stele::detail {

/// The bits of a factor with which `now = last + other * factor` holds for most rows, if there
/// seems to be one. Nothing depends on its being right but the size of a delta.
std::optional<std::uint64_t> fit_factor(const Numbers& now, const Numbers& last,
                                        const Numbers& other, NumberKind kind);

} // namespace stele::detail
