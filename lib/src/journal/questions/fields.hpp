// The fields that `blame` tells of, and whether one differs between two worlds.
#pragma once

#include <stele/questions.hpp>

namespace stele::detail {

/// With their values. `only` must have been checked against the world's schema.
std::vector<BlamedField> fields_to_blame(const Snapshot& world, Entity entity,
                                         std::span<const std::string> only);

/// What became of a field, with only `op`, `target`, `before` and `after` set; or nothing. The diff
/// must cover the field. A relation without a target stands for whichever pair comes first.
std::optional<Change> change_to(const BlamedField& field, Entity entity, const Diff& changes);

} // namespace stele::detail
