// How a command says what it takes. Only grammar.cpp sees CLI11, which is slow to compile.
#pragma once

#include <stele/diff.hpp>
#include <stele/limits.hpp>

#include <functional>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace cli {

inline constexpr int success = 0;
inline constexpr int different = 1;
inline constexpr int trouble = 2;

/// What was on the command line; each command reads its own part.
struct Arguments {
    /// How the tool itself was called.
    std::string program;
    std::string first;
    std::string second;
    std::string third;
    std::vector<std::string> rest;
    std::string output;

    std::optional<std::string> from;
    std::optional<std::string> to;
    std::optional<std::string> last;
    std::optional<std::string> mark;
    std::optional<std::string> at;
    std::optional<std::string> color;
    std::optional<std::string> conflicts;
    std::vector<std::string> keys;
    std::vector<std::string> entities;
    std::optional<std::string> recording;
    stele::DiffFilter filter;
    stele::Limits limits;
    bool json = false;
    bool csv = false;
    bool stat = false;
    bool checkpoints = false;
    bool marks_only = false;
    bool reverse = false;
    bool ours = false;
    bool theirs = false;
    bool follow = false;
    std::optional<std::string> html;
    std::optional<std::string> max_page;
};

/// Declares one command's words and flags. `help` comes last.
class Command {
  public:
    Command(CLI::App& app, Arguments& arguments) : app_(&app), arguments_(arguments) {}

    Command& word(const char* name, std::string& into, const char* help);
    Command& words(const char* name, const char* help, bool required = true);
    Command& option(const char* name, std::optional<std::string>& into, const char* value,
                    const char* help);
    /// One that can be given several times.
    Command& options(const char* name, std::vector<std::string>& into, const char* value,
                     const char* help);
    Command& flag(const char* name, bool& into, const char* help);
    /// Two that have been declared cannot be given together.
    Command& either(const char* one, const char* other);

    Command& output(const char* help);
    Command& json();
    Command& stat();
    Command& color();
    Command& keys();
    Command& sides();
    Command& only();
    Command& range();
    Command& filter(bool layout = true);
    void help(const std::string& details, const std::string& example, bool takes_worlds = true);

  private:
    CLI::App* app_;
    Arguments& arguments_;
};

class Grammar {
  public:
    /// Returns the exit status, or throws `Trouble`.
    using Run = std::function<int(const Arguments&)>;

    Grammar();
    ~Grammar();

    Command operator()(const char* name, const char* summary, Run work);
    Arguments& arguments() { return arguments_; }

    /// The flags of a command, or with any other word the commands: each with what it does.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>>
    choices(const std::string& command) const;

    /// Runs the command that the words choose, and returns its exit status.
    int run(int argc, char** argv);

  private:
    std::unique_ptr<CLI::App> app_;
    Arguments arguments_;
    int status_ = trouble;
};

} // namespace cli
