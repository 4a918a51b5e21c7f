// A game whose motion calls for every way of predicting a delta.
#pragma once

#include <stele/stele.hpp>

namespace test::swarm {

/// The ticks 0 to 8. The files of v2/journals are of this run, so it must go on playing as it does.
void write_journal(const std::filesystem::path& path, bool inputs_only);

/// The ticks 0 and 1. The worlds of the checkpoints are long enough to be stored in pieces.
void write_long_checkpoints(const std::filesystem::path& path);

} // namespace test::swarm
