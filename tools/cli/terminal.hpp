// Colour, and the line of progress on standard error.
#pragma once

#include <stele/diff.hpp>
#include <stele/journal.hpp>

namespace cli {

/// For standard output, by the value of `--color`.
stele::TextStyle text_style(const std::optional<std::string>& when);

/// Shows nothing unless standard error is a terminal, nor for work that is over at once. It ends
/// the work after an interrupt.
stele::Progress progress_of(std::string work);

/// Before anything else is written to the terminal.
void clear_progress();
/// The same, if standard output is one too.
void clear_progress_for_output();

} // namespace cli
