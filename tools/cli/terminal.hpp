// The line of progress on standard error.
#pragma once

#include <stele/journal.hpp>

namespace cli {

/// Shows nothing unless standard error is a terminal, nor for work that is over at once.
stele::Progress progress_of(std::string work);

/// Before anything else is written to the terminal.
void clear_progress();
/// The same, if standard output is one too.
void clear_progress_for_output();

} // namespace cli
