// What the words on the command line name.
#pragma once

#include "commands.hpp"

#include <stele/journal.hpp>

namespace cli {

/// Whether `name` is a whole journal, and not one tick of one.
bool is_journal(const std::string& name);
stele::Journal read_journal(const std::string& name, const stele::Limits& limits);

/// A file of either form, `-`, a journal's last tick, or `JOURNAL@` and a tick, a mark or
/// `TICK:CHECKPOINT`.
stele::Snapshot read_world(const std::string& name, const stele::Limits& limits);

/// Standard input can be only one of them.
void check_standard_input(const std::vector<std::string>& names);

/// The file of `JOURNAL@...`, unless the whole name is a file's.
std::optional<std::string> journal_before_at(const std::string& name);

/// Nothing unless it is all digits and fits.
std::optional<std::uint64_t> parse_number(std::string_view text);
/// A number, which the journal need not hold, or a mark.
stele::Tick find_tick(const stele::Journal& journal, std::string_view text);
/// What `--from`, `--to` and `--last` choose. A tick that they name must be there if `strict`.
stele::TickRange chosen_ticks(const stele::Journal& journal, const Arguments& arguments,
                              bool strict = true);

/// Damage to them does not stop a command, but makes its exit status 2.
std::optional<std::vector<stele::TickMark>> marks_or_complaint(const stele::Journal& journal);

double parse_tolerance(std::string_view text);
stele::Entity parse_entity(const std::string& text);

} // namespace cli
