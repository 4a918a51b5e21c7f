// The commands, each declared beside its code.
#pragma once

#include "grammar.hpp"

namespace cli {

void declare_world_commands(Grammar& command);
void declare_diff_commands(Grammar& command);
void declare_git_setup(Grammar& command);
void declare_git_commands(Grammar& command);
void declare_record_commands(Grammar& command);
void declare_replay_commands(Grammar& command);
void declare_sql_commands(Grammar& command);
void declare_view_command(Grammar& command);
void declare_complete_command(Grammar& command);

} // namespace cli
