#include "tool/repository.hpp"

namespace test::tool::git_merge {

struct Branches : Repository {
    Branches() { said("stele git-setup"); }

    void keep_in_lfs() const { said("git lfs install --local && git lfs track " + level); }
    [[nodiscard]] bool is_in_lfs() const {
        return said("git cat-file blob :" + level).starts_with("version https://git-lfs");
    }
};

TEST_CASE_METHOD(Branches, "an edit that was taken back stays so after a criss-cross", "[tool]") {
    level = GENERATE("level.stele", "level.json");
    diverge(props({1, 1, 1}), props({2, 1, 1}), props({1, 2, 1}));
    cross(props({1, 2, 1}), props({2, 2, 3}));
    said("git merge other");
    CHECK(places() == "1 2 3");
}

TEST_CASE_METHOD(Branches,
                 "a conflict of the ancestors returns if the sides decided it differently",
                 "[tool]") {
    // The base has 1 and the ancestors 2 and 3, or one of them has despawned the prop.
    const int second = GENERATE(3, -1);
    const auto [ours, theirs] =
        GENERATE_COPY(table<int, int>({{2, second}, {second, 2}, {1, 2}, {second, 1}, {2, 4}}));
    CAPTURE(second, ours, theirs);
    diverge(props({1, 1, 1}), props({2, 1, 1}), props({second, 1, 1}));
    cross(props({ours, 5, 1}), props({theirs, 1, 6}));
    const auto with = [](int x) { return (x < 0 ? "" : std::to_string(x) + ' ') + "5 6"; };
    said("git merge other", 1);
    CHECK(places() == with(ours));
    said(R"(sed -i 's/"choice": null/"choice": "theirs"/' level.stele.conflicts)");
    said("stele git-resolve level.stele");
    CHECK(places() == with(theirs));
}

TEST_CASE_METHOD(Branches, "it does not return if they decided it alike", "[tool]") {
    const int second = GENERATE(3, -1);
    const int both = GENERATE_COPY(1, 2, second, 4);
    CAPTURE(second, both);
    diverge(props({1, 1, 1}), props({2, 1, 1}), props({second, 1, 1}));
    cross(props({both, 5, 1}), props({both, 1, 6}));
    said("git merge other");
    CHECK(places() == (both < 0 ? "" : std::to_string(both) + ' ') + "5 6");
}

TEST_CASE_METHOD(Branches,
                 "it returns for inserts into a list, and a choice gives that side's list",
                 "[tool]") {
    const auto palette = [](const std::string& items) {
        return R"({"format": "stele-world", "version": 1, "schema": {"components": {"Map": )"
               R"({"fields": [{"name": "palette", "type": {"list": "u8"}}]}}}, "entities": )"
               R"([{"id": "1v0", "components": {"Map": {"palette": [)" +
               items + "]}}}]}";
    };
    const auto [ours, theirs] = GENERATE(table<std::string, std::string>({{"1, 2", "1, 3"},
                                                                          {"1, 3", "1, 2, 3"},
                                                                          {"1, 2, 3", "1, 3, 2"},
                                                                          {"1, 2, 3", "1, 2"},
                                                                          {"1", "1, 3"}}));
    CAPTURE(ours, theirs);
    diverge(palette("1"), palette("1, 2"), palette("1, 3"));
    cross(palette(ours), palette(theirs));
    said("git merge other", 1);
    CHECK_THAT(said("stele show level.stele"), mentions('[' + ours + ']'));
    said("stele git-resolve level.stele --theirs");
    CHECK_THAT(said("stele show level.stele"), mentions('[' + theirs + ']'));
}

TEST_CASE_METHOD(Branches, "it returns after a second criss-cross too", "[tool]") {
    diverge(props({1, 1}), props({2, 1}), props({3, 1}));
    cross(props({2, 1}), props({3, 1}));
    cross(props({1, 1}), props({3, 6}));
    said("git merge other", 1);
    CHECK(places() == "1 6");
}

TEST_CASE_METHOD(Branches, "it returns in JSON that is no world", "[tool]") {
    level = "new.json";
    // Git takes text with a zero byte, such as UTF-16, for binary.
    const std::string end = GENERATE(std::string("\n"), std::string("\n\0", 2));
    const std::string ours = GENERATE("[1]", "[2]", "[3]");
    diverge("[1]" + end, "[2]" + end, "[3]" + end);
    cross(ours + end, "[4]" + end);
    said("git merge other", 1);
}

TEST_CASE_METHOD(Branches, "worlds in Git LFS are compared, merged and resolved", "[tool]") {
    level = GENERATE("level.stele", "level.json");
    keep_in_lfs();
    write(level, props({}));
    said("stele git-setup");
    diverge(props({1, 1}), props({2, 1}), props({1, 2}));
    CHECK_THAT(said("git diff HEAD~"), mentions("1 -> 2"));
    CHECK_THAT(said("git show"), mentions("{kind: 1, x: 2}"));
    said("git merge other");
    CHECK(places() == "2 2");
    CHECK(is_in_lfs());

    diverge(props({1, 1}), props({2, 1}), props({3, 1}));
    cross(props({2, 5}), props({3, 1}));
    said("git merge other", 1);
    CHECK(places() == "2 5");
    said("stele git-resolve --theirs " + level + " && git commit -qm merged");
    CHECK(places() == "3 5");
    CHECK(is_in_lfs());
    CHECK(said("git status --short").empty());
}

TEST_CASE_METHOD(Branches, "a world that Git LFS cannot get is an error", "[tool]") {
    said("git lfs install --local && git lfs track '*.stele'");
    diverge(props({1, 1}), props({2, 1}), props({1, 2}));
    said("rm $(find .git/lfs/objects -name $(git cat-file blob other:level.stele | "
         "sed -n 's/^oid sha256://p'))");
    CHECK_THAT(said("git merge other", 1), mentions("kept in Git LFS, which could not get it"));
    CHECK(places() == "2 1");
}

TEST_CASE_METHOD(Branches, "only a merge into the work tree touches FILE.conflicts", "[tool]") {
    const std::string file = "level.stele.conflicts";
    const std::string look = "git log --remerge-diff && git merge-tree --write-tree HEAD^ HEAD^2";
    diverge(props({1}), props({2}), props({3}));
    said("git merge other; stele git-resolve level.stele --ours && git commit -qm merged");
    said(look, 1);
    CHECK(!has(file));
    said("GIT_EDITOR='env -u GIT_INDEX_FILE git log --remerge-diff && true' git commit -a --amend");
    CHECK(!has(file));

    said("git tag merged");
    diverge(props({4}), props({5}), props({6}));
    said("git merge other", 1);
    said(R"(sed -i 's/"choice": null/"choice": "theirs"/' )" + file);
    const std::string choices = read(file);
    said("git log --remerge-diff && git merge-tree --write-tree merged^ merged^2", 1);
    CHECK(read(file) == choices);

    // The choices of a merge that was given up do not outlast the next.
    said("git merge --abort");
    diverge(props({1, 1}), props({2, 1}), props({1, 2}));
    said("git merge-tree --write-tree main other");
    CHECK(read(file) == choices);
    said("git merge other");
    CHECK(!has(file));
}

TEST_CASE_METHOD(Branches, "each of git's ways to merge writes FILE.conflicts", "[tool]") {
    const std::string command =
        GENERATE("git rebase other", "git rebase --apply other", "git cherry-pick other",
                 "git revert other", "git merge --squash other", "git merge -s recursive other",
                 "git checkout other level.stele && git stash && git reset --hard HEAD~ && "
                 "git stash pop",
                 "git format-patch -1 --stdout other | git am -3",
                 "git checkout -q --detach && git worktree add ../second main && cd ../second && "
                 "git merge other");
    diverge(props({1}), props({2}), props({3}));
    said(command + "; test -f level.stele.conflicts && stele git-resolve level.stele --theirs");
}

TEST_CASE_METHOD(Branches, "a file of the user's that is called FILE.conflicts stays", "[tool]") {
    write("level.stele.conflicts", "my notes");
    diverge(props({1, 1}), props({2, 1}), props({1, 2}));
    said("git merge other");
    diverge(props({1}), props({2}), props({3}));
    said("git merge other", 1);
    CHECK(read("level.stele.conflicts") == "my notes");
}

} // namespace test::tool::git_merge
