// How a command says what it takes. Only grammar.cpp sees CLI11, which is slow to compile.
#pragma once

#include <stele/diff.hpp>
#include <stele/limits.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace cli {

inline constexpr int success = 0;
inline constexpr int different = 1;
inline constexpr int trouble = 2;

class Grammar;

/// What every command takes. Each command derives a struct of its own arguments from this.
struct CommonArguments {
    /// What parsed them.
    const Grammar* grammar = nullptr;
    stele::Limits limits;
};

/// `--from`, `--to` and `--last`.
struct RangeArguments {
    std::optional<std::string> from;
    std::optional<std::string> to;
    std::optional<std::string> last;

    [[nodiscard]] bool given() const { return from || to || last; }
};

/// `--ours` and `--theirs`.
struct SideArguments {
    bool ours = false;
    bool theirs = false;
};

/// Declares one command's words and flags. `help` comes last.
class Command {
  public:
    explicit Command(CLI::App& app) : app_(&app) {}

    Command& word(const char* name, std::string& into, const char* help);
    /// One that can be left out.
    Command& word(const char* name, std::optional<std::string>& into, const char* help);
    Command& words(const char* name, std::vector<std::string>& into, const char* help,
                   bool required = true);
    Command& option(const char* name, std::optional<std::string>& into, const char* value,
                    const char* help);
    /// One that can be given several times.
    Command& options(const char* name, std::vector<std::string>& into, const char* value,
                     const char* help);
    Command& flag(const char* name, bool& into, const char* help);
    /// Two that have been declared cannot be given together.
    Command& either(const char* one, const char* other);

    Command& output(std::string& into, const char* help);
    Command& json(bool& into);
    Command& stat(bool& into);
    Command& color(std::optional<std::string>& into);
    Command& keys(std::vector<std::string>& into);
    Command& sides(SideArguments& into);
    Command& only(stele::DiffFilter& into);
    Command& ignore(stele::DiffFilter& into);
    Command& entities(std::vector<std::string>& into);
    Command& range(RangeArguments& into);
    Command& filter(stele::DiffFilter& into, bool layout = true);
    void help(const std::string& details, const std::string& example, bool takes_worlds = true);

  private:
    CLI::App* app_;
};

class Grammar {
  public:
    Grammar();
    ~Grammar();

    /// Adds a command. `Arguments::declare(Command&)` binds its words and flags to members. `work`
    /// returns the exit status, or throws `Trouble`.
    template <class Arguments>
    void add(const char* name, const char* summary, int (*work)(const Arguments&)) {
        const auto arguments = std::make_shared<Arguments>();
        Command command = add_command(name, summary, *arguments, [=] { return work(*arguments); });
        arguments->declare(command);
    }

    /// How the tool itself was called.
    [[nodiscard]] const std::string& program() const { return program_; }

    /// The flags of a command, or with any other word the commands: each with what it does.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>>
    choices(const std::string& command) const;

    /// Runs the command that the words choose, and returns its exit status.
    int run(int argc, char** argv);

  private:
    Command add_command(const char* name, const char* summary, CommonArguments& common,
                        std::function<int()> work);

    std::unique_ptr<CLI::App> app_;
    std::string program_;
    int status_ = trouble;
};

} // namespace cli
