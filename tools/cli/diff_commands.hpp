// What the commands for git share with `diff` and `merge`.
#pragma once

#include "inputs.hpp"

#include <stele/merge.hpp>

namespace cli {

/// With the keys and filters of the command line.
stele::Diff compare_worlds(const stele::Snapshot& before, const stele::Snapshot& after,
                           const Arguments& arguments);

/// As the command line has them, without any choices.
stele::MergeOptions merge_options(const Arguments& arguments);
/// None if the file is not there.
stele::Decisions read_choices(const std::string& file, const stele::Limits& limits);

} // namespace cli
