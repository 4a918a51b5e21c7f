#pragma once

#include <stele/diff.hpp>
#include <stele/limits.hpp>

namespace stele {

struct PatchOptions {
    /// Undoes the changes.
    bool reverse = false;
    Limits limits{};
};

/// `world` with the changes of a `Diff`, or of `changes_from_json`, and with its own metadata.
///
/// Applied to the world that the diff started from, it gives the other's hash and schema. Any other
/// world must have every `before` value, or the error is `ErrorCode::conflict`; of layout, it gets
/// what fits.
Result<Snapshot> patch(const Snapshot& world, std::span<const Change> changes,
                       const PatchOptions& options = {});

} // namespace stele
