#ifndef _WIN32

#include "system.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

extern char** environ; // NOLINT(readability-redundant-declaration): not every unistd.h has it

namespace cli {
namespace {

/// In place of an output: the program prints nowhere, and the terminal's Ctrl-C does not reach it.
constexpr int detached = -1;

/// Starts a program that writes to `output`, and reads `input` unless that is empty. 0 on failure.
pid_t start_program(const std::string& program, const std::vector<std::string>& words,
                    const std::filesystem::path& input, int output) {
    std::vector<char*> arguments{const_cast<char*>(program.c_str())};
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    if (output == detached) {
        ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
        ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    } else {
        ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    }
    if (!input.empty()) {
        ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
    }
    pid_t child = 0;
    const bool started = ::posix_spawnp(&child, program.c_str(), &actions, &attributes,
                                        arguments.data(), environ) == 0;
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    return started ? child : 0;
}

std::optional<int> exit_status_of(pid_t child) {
    int status = 0;
    if (child == 0 || ::waitpid(child, &status, 0) != child || !WIFEXITED(status)) {
        return std::nullopt;
    }
    return WEXITSTATUS(status);
}

} // namespace

StandardStreams::StandardStreams() {
    // A file past the size limit is then an error like a full disk, and nothing is left half made.
    std::signal(SIGXFSZ, SIG_IGN);
}

StandardStreams::~StandardStreams() = default;

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0; }

std::optional<std::string> output_of(const std::string& program,
                                     const std::vector<std::string>& words,
                                     const std::filesystem::path& input) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) return std::nullopt;
    ::fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    const pid_t child = start_program(program, words, input, ends[1]);
    ::close(ends[1]);

    std::string output;
    std::array<char, 4096> piece{};
    ssize_t size = 0;
    while ((size = ::read(ends[0], piece.data(), piece.size())) > 0) {
        output.append(piece.data(), static_cast<std::size_t>(size));
    }
    ::close(ends[0]);
    if (exit_status_of(child) != 0 || size < 0) return std::nullopt;
    return output;
}

std::optional<int> run_in_shell(const std::string& command, const std::filesystem::path& file,
                                const std::filesystem::path& folder) {
    const std::string script = "cd \"$1\" || exit; shift; " + command + " \"$@\"";
    return exit_status_of(start_program("/bin/sh",
                                        {"-c", script, "sh", folder.string(), file.string()},
                                        "/dev/null", STDERR_FILENO));
}

bool open_in_browser(const std::string& file) {
#ifdef __APPLE__
    const char* opener = "open";
#else
    const char* opener = "xdg-open";
#endif
    return exit_status_of(start_program(opener, {file}, "/dev/null", detached)) == 0;
}

void set_environment(const char* name, const std::string& value) {
    ::setenv(name, value.c_str(), 1);
}

std::filesystem::path make_private_folder(const std::filesystem::path& parent) {
    std::string name = (parent / "stele-XXXXXX").string();
    return ::mkdtemp(name.data()) == nullptr ? "" : name;
}

bool fill_with_random(std::span<std::byte> bytes) {
    return ::getentropy(bytes.data(), bytes.size()) == 0;
}

std::optional<FileStamp> stamp_of(const std::filesystem::path& file) {
    struct stat status {};
    if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
#ifdef __APPLE__
    const timespec changed = status.st_ctimespec;
#else
    const timespec changed = status.st_ctim;
#endif
    return FileStamp{static_cast<std::uint64_t>(status.st_dev), status.st_ino,
                     static_cast<std::uint64_t>(status.st_size),
                     std::int64_t{changed.tv_sec} * 1'000'000'000 + changed.tv_nsec};
}

} // namespace cli

#endif
