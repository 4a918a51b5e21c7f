#include "histories/team.hpp"

#include "histories/designer.hpp"
#include "support/folder.hpp"

#include <sstream>

namespace histories {
namespace {

using Commits = std::vector<std::string>;

class Team {
  public:
    Team(std::uint32_t seed, Totals& totals)
        : designer_(seed), totals_(totals), text_(seed % 2 == 0), by_hand_(seed / 2 % 3 != 0),
          from_version_1_(seed / 6 % 2 == 1), file_(text_ ? "level.json" : "level.stele") {}

    void play() {
        run("git init -qb main");
        save(designer_.first_level(text_));
        run("stele git-setup && git add -A && git commit -qm start && git branch ann && git branch "
            "bo");
        for (std::size_t left = from_version_1_ ? 2 + designer_.pick(6) : 0; left > 0; --left) {
            switch_to(branches.at(designer_.pick(branches.size())));
            edit();
        }
        from_version_1_ = false;
        for (int step = 0; step < 30; ++step) act();
    }

    [[nodiscard]] std::string log() const { return log_; }
    void keep(const std::string& name) const {
        std::filesystem::remove_all(name);
        std::filesystem::copy(folder_ / "", name, std::filesystem::copy_options::recursive);
    }

  private:
    static constexpr std::array branches{"main", "ann", "bo"};

    test::Folder::Outcome attempt(const std::string& command) {
        // The clock is the count of commands, so that a seed always makes the same commits.
        const std::string date = "'" + std::to_string(1'700'000'000 + ++commands_) + " +0000'";
        return folder_.run(
            "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_EDITOR=true "
            "GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid "
            "GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid "
            "GIT_AUTHOR_DATE=" +
            date + " GIT_COMMITTER_DATE=" + date + "; " + command);
    }

    /// Returns whether it succeeded.
    bool logged(const std::string& command) {
        const test::Folder::Outcome outcome = attempt(command);
        log_ += "$ " + command + '\n' + outcome.out + outcome.err;
        if (outcome.out.find(" is now ") != std::string::npos) ++totals_["renumberings"];
        return outcome.status == 0;
    }

    void run(const std::string& command) {
        if (!logged(command)) throw std::runtime_error("that command failed");
    }

    Commits commits(const std::string& command) {
        std::istringstream lines(attempt(command).out);
        return {std::istream_iterator<std::string>(lines), {}};
    }

    Level level_at(const std::string& commit) {
        return level_of(world_in(attempt("git cat-file blob " + commit + ':' + file_).out));
    }
    [[nodiscard]] Level present_level() const { return level_of(world_in(folder_.read(file_))); }

    /// The base of a merge of one commit into what has been merged from others, as git makes it.
    Level base_of(const std::string& commit, const std::string& others) {
        const Commits bases = commits("git merge-base --all " + commit + ' ' + others);
        if (bases.size() > 1) ++totals_["merges of common ancestors"];
        Level level = level_at(bases.back());
        std::string merged = bases.back();
        for (auto next = bases.rbegin() + 1; next != bases.rend(); merged += ' ' + *next++) {
            level = merge_levels(base_of(*next, merged), level, level_at(*next), {}).level;
        }
        return level;
    }

    void save(const std::string& contents) const {
        folder_.write(file_, from_version_1_ ? as_version_1(contents) : contents);
    }

    void switch_to(const std::string& branch) { run("git checkout -q " + branch); }
    void commit(const std::string& message) {
        run("git commit -qa --allow-empty -m '" + message + "' && git log -1 --format=%h");
    }

    void edit() {
        const bool by_hand = by_hand_ && designer_.pick(2) == 0;
        const std::string file = folder_.read(file_);
        save(by_hand ? designer_.edit_by_hand(file) : designer_.edit_in_game(file));
        commit(by_hand ? "edit by hand" : "edit in the game");
    }

    /// Git has just merged these, and stopped if it met conflicts. Those are decided for one side.
    void check(const Level& base, const Level& ours, const Level& theirs) {
        const stele::Side side = designer_.pick(2) == 0 ? stele::Side::ours : stele::Side::theirs;
        const ModelMerge expected = merge_levels(base, ours, theirs, side);
        const bool stopped = !commits("git ls-files --unmerged").empty();
        ++totals_[stopped ? "stops at true conflicts" : "clean merges"];
        if (stopped && !expected.may_stop) throw std::runtime_error("a false conflict");
        if (!stopped && expected.must_stop) throw std::runtime_error("a conflict was missed");
        if (stopped) {
            if (folder_.read(file_ + ".conflicts").find(R"("identity")") != std::string::npos) {
                throw std::runtime_error("a question about identity");
            }
            run("stele git-resolve --" + std::string(to_string(side)) + ' ' + file_);
        }
        const std::string wrong = differences(expected.level, present_level());
        if (!wrong.empty()) throw std::runtime_error(wrong);
    }

    void merge(const std::string& other, bool squash = false) {
        const Level base = base_of(other, "HEAD");
        const Level ours = present_level();
        logged(std::string(squash ? "git merge --squash " : "git merge --no-commit --no-ff ") +
               other);
        check(base, ours, level_at(other));
        commit((squash ? "squash " : "merge ") + other);
        ++totals_[squash ? "squashes" : "merges"];
    }

    /// Applies or reverts one of the last commits in a range.
    void apply(const std::string& range, bool revert) {
        const Commits recent = commits("git rev-list -4 --min-parents=1 --max-parents=1 " + range);
        if (recent.empty()) return;
        const std::string& chosen = recent[designer_.pick(recent.size())];
        const Level ours = present_level();
        logged((revert ? "git revert -n " : "git cherry-pick -n ") + chosen);
        check(level_at(chosen + (revert ? "" : "^")), ours, level_at(chosen + (revert ? "^" : "")));
        commit((revert ? "revert " : "pick ") + chosen);
        ++totals_[revert ? "reverts" : "cherry-picks"];
    }

    /// It pauses after each commit, to have that checked.
    void rebase(const std::string& onto) {
        Level ours = level_at(onto);
        logged("GIT_SEQUENCE_EDITOR='sed -i s/^pick/edit/' git rebase -qi --no-ff --empty=keep " +
               onto);
        while (std::filesystem::exists(folder_ / ".git/rebase-merge")) {
            check(level_at("REBASE_HEAD^"), ours, level_at("REBASE_HEAD"));
            ours = present_level();
            ++totals_["rebased commits"];
            run("git diff --cached --quiet || git commit -qm rebased; git log -1 --format=%h");
            logged("git rebase --continue");
        }
    }

    void act() {
        const std::size_t at = designer_.pick(branches.size());
        const std::string own = branches.at(at);
        const std::string other = branches.at((at + 1 + designer_.pick(2)) % branches.size());
        switch_to(own);
        const std::size_t choice = designer_.pick(24);
        if (choice < 13) return edit();
        if (choice < 18) return merge(other, choice == 17);
        if (choice < 20) return apply("HEAD.." + other, false);
        if (choice == 20) return apply("HEAD", true);
        if (choice == 21) return rebase(other);
        const std::string before = commits("git rev-parse HEAD").at(0);
        merge(other);
        switch_to(other);
        merge(before);
    }

    test::Folder folder_;
    Designer designer_;
    Totals& totals_;
    bool text_;
    bool by_hand_;
    bool from_version_1_;
    std::string file_;
    std::string log_;
    int commands_ = 0;
};

} // namespace

std::string play(std::uint32_t seed, Totals& totals) {
    Team team(seed, totals);
    try {
        team.play();
        return "";
    } catch (const std::exception& error) {
        team.keep("history-" + std::to_string(seed));
        return team.log() + error.what();
    }
}

} // namespace histories
