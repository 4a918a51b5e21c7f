#ifndef _WIN32

#include "system.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

extern char** environ; // NOLINT(readability-redundant-declaration): not every unistd.h has it

namespace cli {

StandardStreams::StandardStreams() {
    // A file past the size limit is then an error like a full disk, and nothing is left half made.
    std::signal(SIGXFSZ, SIG_IGN);
}

StandardStreams::~StandardStreams() = default;

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0; }

std::optional<std::string> output_of(const std::string& program,
                                     const std::vector<std::string>& words) {
    std::vector<char*> arguments{const_cast<char*>(program.c_str())};
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);

    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) return std::nullopt;
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addclose(&actions, ends[0]);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const bool started =
        ::posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ) == 0;
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);

    std::string output;
    std::array<char, 4096> piece{};
    ssize_t size = 0;
    while ((size = ::read(ends[0], piece.data(), piece.size())) > 0) {
        output.append(piece.data(), static_cast<std::size_t>(size));
    }
    ::close(ends[0]);
    int status = 0;
    if (!started || ::waitpid(child, &status, 0) != child || status != 0 || size < 0) {
        return std::nullopt;
    }
    return output;
}

} // namespace cli

#endif
