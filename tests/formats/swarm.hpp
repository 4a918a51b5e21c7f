// A game whose motion calls for every way of predicting a delta.
#pragma once

#include <stele/stele.hpp>

namespace test::swarm {

/// `swarm.journal`, the same run as `inputs.journal`, and `swarm.delta`, which leads from its first
/// tick to its second.
void write_files(const std::filesystem::path& folder);

} // namespace test::swarm
