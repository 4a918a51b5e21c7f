#include "commands.hpp"
#include "console.hpp"
#include "native/system.hpp"

int main(int argc, char** argv) {
    const cli::StandardStreams streams;
    try {
        cli::Grammar grammar;
        declare_world_commands(grammar);
        declare_diff_commands(grammar);
        declare_git_setup(grammar);
        declare_git_commands(grammar);
        declare_record_commands(grammar);
        declare_copy_command(grammar);
        declare_log_command(grammar);
        declare_replay_command(grammar);
        declare_history_command(grammar);
        declare_when_command(grammar);
        declare_blame_command(grammar);
        declare_diverge_command(grammar);
        declare_sql_commands(grammar);
        declare_view_command(grammar);
        declare_serve_command(grammar);
        declare_complete_command(grammar);
        const int status = grammar.run(argc, argv);
        cli::finish_output();
        return status;
    } catch (const std::bad_alloc&) {
        cli::complain("out of memory");
    } catch (const std::exception& failure) {
        cli::complain(failure.what());
    }
    return cli::trouble;
}
