// What the commands for git, and `serve`, share with `diff` and `merge`.
#pragma once

#include "inputs.hpp"

#include <stele/merge.hpp>

namespace cli {

/// The flags that decide which changes a diff has.
struct CompareArguments {
    std::vector<std::string> keys;
    std::vector<std::string> entities;
    stele::DiffFilter filter;
};

/// Tells the reader of a page which of them were given, for a comparison or for one subject.
std::string filter_note(const CompareArguments& arguments, bool compared);

stele::Diff compare_worlds(const stele::Snapshot& before, const stele::Snapshot& after,
                           const CompareArguments& arguments);

std::optional<stele::Side> preferred_side(SideArguments sides);
/// None if the file is not there.
stele::Decisions read_choices(const std::string& file, const stele::Limits& limits);

} // namespace cli
