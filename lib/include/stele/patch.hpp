/// @file
/// Applying a diff to a world.
#pragma once

#include <stele/diff.hpp>
#include <stele/limits.hpp>

namespace stele {

/// Settings for `patch`.
struct PatchOptions {
    /// Undoes the changes instead of applying them.
    bool reverse = false;
    Limits limits{};
};

/// Returns a copy of `world` with the changes applied. The changes come from a `Diff` or from
/// `changes_from_json`. The result keeps the metadata of `world`.
///
/// If `world` is the world that the diff started from, the result has the hash and schema of the
/// world that the diff ended at. Any other world must have the `before` value of every change, or
/// the call fails with `ErrorCode::conflict`. Such a world gets only the layout changes that fit
/// it.
Result<Snapshot> patch(const Snapshot& world, std::span<const Change> changes,
                       const PatchOptions& options = {});

} // namespace stele
