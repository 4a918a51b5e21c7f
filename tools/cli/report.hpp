// What more than one command prints.
#pragma once

#include <stele/diff.hpp>

namespace cli {

/// Nothing when there are no changes.
std::string stat_text(const stele::DiffStat& stat);
stele::Value stat_value(const stele::DiffStat& stat);

} // namespace cli
