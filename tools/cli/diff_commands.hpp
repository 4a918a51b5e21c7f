// What the commands for git share with `diff` and `merge`.
#pragma once

#include "inputs.hpp"

namespace cli {

/// With the keys and filters of the command line.
stele::Diff compare_worlds(const stele::Snapshot& before, const stele::Snapshot& after,
                           const Arguments& arguments);

/// Writes `output`, or else any file of `conflicts`, and reports. Returns whether it merged.
bool merge_worlds(const stele::Snapshot& base, const Source& ours, const stele::Snapshot& theirs,
                  const Arguments& arguments);

} // namespace cli
