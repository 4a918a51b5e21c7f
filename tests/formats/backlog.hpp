// A game whose reader is far behind.
#pragma once

#include <stele/stele.hpp>

namespace test::backlog {

/// Its ticks read, add and take back events, some of which have tails and large values. The files
/// of v2/journals are of this run, so it must go on playing as it does.
void write_journal(const std::filesystem::path& path);

} // namespace test::backlog
