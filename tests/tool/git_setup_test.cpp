#include "tool/repository.hpp"

namespace test::tool::git_setup {

struct Setup : Repository {
    /// The file's diff driver and merge driver.
    [[nodiscard]] std::string drivers(const std::string& path) const {
        write("../path", path + '\0');
        return said("git check-attr -z --stdin diff merge <../path | "
                    "sed -zn '3p;6p' | xargs -0 echo");
    }

    /// What `git-setup --key Prop.kind` of stele 1.0 did.
    void set_up_as_1_0() const {
        write(".gitattributes",
              "*.json diff=stele-json merge=stele\n*.stele -text diff=stele merge=stele\n");
        said("git config diff.stele-json.textconv 'stele git-driver text --' && "
             "git config merge.stele.driver 'stele git-driver merge -- %O %A %B %L %P' && "
             "git config merge.stele.recursive binary && git config stele.key Prop.kind");
    }
};

const std::string of_stele = "stele stele\n";
const std::string of_git = "unspecified unspecified\n";

TEST_CASE_METHOD(Setup, "ordinary JSON is left to git", "[tool]") {
    level = "level.json";
    write("package.json", "[1]\n");
    write(level, props({1, 1}));
    said("stele git-setup");
    CHECK(drivers("package.json") == of_git);
    CHECK(drivers(level) == of_stele);

    commit(props({1, 1}));
    write("package.json", "[2]\n");
    write(level, props({1, 2}));
    said("git diff >../patch && git checkout -q . && git apply ../patch && git checkout -qb other");
    commit(props({1, 2}));
    said("git checkout -q main && echo '[3]' >package.json");
    commit(props({2, 1}));
    said("git merge -X theirs other");
    CHECK(read("package.json") == "[2]\n");
    CHECK(places() == "2 2");
}

TEST_CASE_METHOD(Setup, "JSON that is added after git-setup is merged by what it holds", "[tool]") {
    level = "level.json";
    said("stele git-setup && echo '[1]' >new.json");
    diverge(props({1, 1}), props({2, 1}), props({1, 2}));
    said("echo '[2]' >new.json && git commit -qam 2 && git checkout -q other");
    said("echo '[3]' >new.json && git commit -qam 3");
    CHECK_THAT(said("git merge main", 1), mentions("new.json is not a world"));
    CHECK(places() == "2 2");
    CHECK_THAT(read("new.json"), mentions("[3]\n=======\n[2]"));

    said("git merge --abort && stele git-setup");
    CHECK(drivers("new.json") == of_git);
    // A file can turn from one kind into the other.
    said("mv level.json x && mv new.json level.json && mv x new.json && stele git-setup");
    CHECK(drivers("new.json") == of_stele);
    CHECK(drivers("level.json") == of_git);
}

TEST_CASE_METHOD(Setup, "any name of a file stays a name in .gitattributes", "[tool]") {
    const std::string name = GENERATE("a b", "#a", "!a", "a\"b", "a\\b", "a\nb", "a\tb", "[ab]",
                                      "*", "h\xC3\xB6hle", "-a", "$(a)'");
    CAPTURE(name);
    write(name + ".json", props({1}));
    write(name + "2.json", "{}");
    write("a.json", "{}");
    said("stele git-setup");
    CHECK(drivers(name + ".json") == of_stele);
    CHECK(drivers(name + "2.json") == of_git);
    CHECK(drivers("a.json") == of_git);
    CHECK(said("stele git-setup") == "This clone is set up.\n");
}

TEST_CASE_METHOD(Setup, "a pattern that git cannot match is corrected", "[tool]") {
    const std::string command =
        GENERATE("stele git-setup levels/", "stele git-setup levels", "stele git-setup 'lev*/'",
                 "stele git-setup './levels/*/*.json'", "stele git-setup \"$(pwd -P)/levels\"",
                 "cd levels && stele git-setup .");
    said("mkdir -p levels/deep && touch levels/deep/a.json && " + command);
    CAPTURE(command);
    CHECK(drivers("levels/deep/later.json") == of_stele);
    CHECK(drivers("levels/deep/a.png") == of_git);
    CHECK(drivers("package.json") == of_git);
    // Another clone does not bring in the rule for all JSON.
    CHECK(said("stele git-setup") == "This clone is set up.\n");
}

TEST_CASE_METHOD(Setup, "any other such pattern is refused, and nothing changes", "[tool]") {
    const std::string pattern = GENERATE("''", "'!a.json'", "'{a,b}.json'", "'[a.json'",
                                         "'levels\\*.json'", "../a.json", "levels", "'a\nb.json'");
    CHECK_THAT(said("stele git-setup " + pattern, 2), mentions("cannot be a pattern"));
    CHECK(!has(".gitattributes"));
    said("git config merge.stele.driver", 1);
}

TEST_CASE_METHOD(Setup, "git-setup keeps the user's attributes and their line ends", "[tool]") {
    write(".gitattributes", "\xEF\xBB\xBF# Ours\r\nlock.json merge=union\r\nbaked.json -merge");
    write("lock.json", "{}");
    write("baked.json", props({1}));
    said("stele git-setup");
    CHECK_THAT(read(".gitattributes"), mentions("\r\n# Ours\r\nlock.json merge=union\r\n"));
    CHECK(drivers("lock.json") == "unspecified union\n");
    CHECK(drivers("baked.json") == "stele-json unset\n");
    CHECK(drivers("later.json") == "stele-json stele\n");
}

TEST_CASE_METHOD(Setup, "a second clone has the key", "[tool]") {
    said("stele git-setup --key Prop.kind --key 'Not, 100% there.x' && git add . && "
         "git commit -qm key");
    CHECK_THAT(read(".gitattributes"),
               mentions("* stele-key=Prop.kind,Not%2C%20100%25%20there.x\n"));
    said("stele git-setup --key Prop.kind");
    diverge(props({1, 1}), props({2, 1}, 0, 2), props({1, 2}, 0, 5));
    CHECK_THAT(said("git clone -q . ../clone && cd ../clone && stele git-setup && "
                    "git diff origin/other~ origin/other"),
               mentions("1 -> 2") && !mentions("Commit"));
    said("cd ../clone && git merge origin/other && cp level.stele \"$OLDPWD\"");
    CHECK(places() == "2 2");
    CHECK_THAT(said("git diff --no-index level.stele ../world", 1),
               mentions("2 -> 1") && !mentions("fatal"));
}

TEST_CASE_METHOD(Setup, "git-setup repairs a clone that stele 1.0 set up", "[tool]") {
    set_up_as_1_0();
    write("package.json", "{}");
    write("level.json", props({1}));
    said("stele git-setup");
    CHECK(drivers("package.json") == of_git);
    CHECK(drivers("level.json") == of_stele);
    CHECK_THAT(read(".gitattributes"), mentions("* stele-key=Prop.kind\n"));
    CHECK_THAT(said("git config --list"), !mentions("=binary"));
}

TEST_CASE_METHOD(Setup, "such a clone merges by its key, and its first merge repairs the drivers",
                 "[tool]") {
    set_up_as_1_0();
    diverge(props({1, 1}), props({2, 1}, 0, 2), props({1, 2}, 0, 5));
    CHECK_THAT(said("git merge-tree --write-tree main other"), !mentions("stele 1"));
    CHECK_THAT(said("git merge other"), mentions("merge settings were from stele 1"));
    CHECK(places() == "2 2");
    CHECK_THAT(said("git config --list"), !mentions("=binary"));
}

} // namespace test::tool::git_setup
