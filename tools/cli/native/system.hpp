// What the tool needs of the operating system. All text is UTF-8: on Windows, utf8.manifest makes
// that so for arguments and for the narrow functions of the system and of C.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cli {

/// While one exists, the standard streams pass bytes as they are, and a failed write is an error
/// and not the end of the process.
class StandardStreams {
  public:
    StandardStreams();
    StandardStreams(const StandardStreams&) = delete;
    StandardStreams& operator=(const StandardStreams&) = delete;
    ~StandardStreams(); // NOLINT(performance-trivially-destructible): not on Windows

  private:
    /// What a Windows console had before.
    [[maybe_unused]] unsigned code_page_ = 0;
    [[maybe_unused]] std::optional<unsigned long> mode_;
};

bool is_terminal(std::FILE* stream);

/// Runs a program of the PATH, with no shell between. What it printed; nothing if it failed.
/// `input` is a file for it to read in place of our standard input.
std::optional<std::string> output_of(const std::string& program,
                                     const std::vector<std::string>& words,
                                     const std::filesystem::path& input = {});

/// Runs the user's command line in `folder`, through sh or cmd, with `file` as one more word. It
/// has no input, and prints to standard error. Returns its exit status; nothing if it did not exit.
std::optional<int> run_in_shell(const std::string& command, const std::filesystem::path& file,
                                const std::filesystem::path& folder);

/// Has the desktop show an HTML file in the user's browser, which outlives the tool. Whether that
/// worked. It may not return until the browser is closed.
bool open_in_browser(const std::string& file);

/// For the programs that are run from now on.
void set_environment(const char* name, const std::string& value);

/// Makes a new folder in `parent` that only this user can open. Empty if it could not.
std::filesystem::path make_private_folder(const std::filesystem::path& parent);

/// Fills at most 256 bytes from the system's source of secrets. False if it could not.
[[nodiscard]] bool fill_with_random(std::span<std::byte> bytes);

/// What changes when a file is written to, or another takes its name.
struct FileStamp {
    std::uint64_t device = 0;
    std::uint64_t number = 0;
    std::uint64_t size = 0;
    /// When its content or its attributes last changed, in a unit of the system's.
    std::int64_t changed = 0;

    friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

/// Nothing unless it is a regular file, or a link to one.
std::optional<FileStamp> stamp_of(const std::filesystem::path& file);

} // namespace cli
