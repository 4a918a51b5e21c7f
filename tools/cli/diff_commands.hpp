// What the commands for git and for pages share with `diff` and `merge`.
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

/// What the values of `--entity` name in either world. Null stands for the word `resources`.
std::vector<stele::Entity> entities_called(const std::vector<std::string>& texts,
                                           const stele::Snapshot& one,
                                           const stele::Snapshot& other);

stele::Diff compare_worlds(const stele::Snapshot& before, const stele::Snapshot& after,
                           const CompareArguments& arguments);

std::optional<stele::Side> preferred_side(SideArguments sides);
/// None if the file is not there.
stele::Decisions read_choices(const std::string& file, const stele::Limits& limits);

} // namespace cli
