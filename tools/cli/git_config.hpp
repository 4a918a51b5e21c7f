// What stele writes in a clone's own configuration.
#pragma once

#include <string>

namespace cli {

void set_setting(const std::string& name, const std::string& value);
void unset_setting(const std::string& name);

/// How git is to call this program, which was itself called as `program` from the current folder.
std::string tool_command(const std::string& program);

void set_diff_drivers(const std::string& tool);
void set_merge_drivers(const std::string& tool);

/// Replaces the merge drivers if stele 1 set them, and says so. With those, git takes too old a
/// base for branches that have several common ancestors.
void repair_merge_drivers(const std::string& tool);

} // namespace cli
