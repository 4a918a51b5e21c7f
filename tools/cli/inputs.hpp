// What the words on the command line name.
#pragma once

#include <stele/journal.hpp>

namespace cli {

/// Whether `name` is a whole journal, and not one tick of one.
bool is_journal(const std::string& name);
stele::Journal read_journal(const std::string& name, const stele::Limits& limits);

/// A file of either form, `-`, a journal's last tick, or `JOURNAL@TICK`.
stele::Snapshot read_world(const std::string& name, const stele::Limits& limits);

/// Standard input can be only one of them.
void check_standard_input(const std::vector<std::string>& names);

stele::Tick parse_tick(const std::string& journal, std::string_view text);

} // namespace cli
