// The commands, each declared beside its code.
#pragma once

#include "grammar.hpp"

namespace cli {

void declare_world_commands(Grammar& grammar);
void declare_diff_commands(Grammar& grammar);
void declare_git_setup(Grammar& grammar);
void declare_git_commands(Grammar& grammar);
void declare_record_commands(Grammar& grammar);
void declare_copy_command(Grammar& grammar);
void declare_log_command(Grammar& grammar);
void declare_replay_command(Grammar& grammar);
void declare_history_command(Grammar& grammar);
void declare_when_command(Grammar& grammar);
void declare_blame_command(Grammar& grammar);
void declare_diverge_command(Grammar& grammar);
void declare_sql_commands(Grammar& grammar);
void declare_view_command(Grammar& grammar);
void declare_serve_command(Grammar& grammar);
void declare_complete_command(Grammar& grammar);

} // namespace cli
