#include "tool/repository.hpp"

namespace test::tool::upgrade {

/// With a game whose version 2 multiplies each `x` by ten.
struct Game : Repository {
    Game() {
        write("the game.sh", R"(set -e
stele convert "$1" - | sed -E '/"schema"/,$ s/"version": 1/"version": 2/; s/("x": [0-9]+)/\10/' >"$1.json"
stele convert "$1.json" "$1"
echo upgraded)");
    }

    const std::string option = R"( --upgrade 'sh "the game.sh"')";
    const std::string base = props({1, 1}, 1);
    const std::string ours = props({20, 10}, 2);
    const std::string theirs = props({1, 3}, 1);
};

TEST_CASE_METHOD(Game, "merge runs the upgrade command on a temporary file", "[tool]") {
    write("base", base);
    write("ours", ours);
    write("theirs", theirs);
    const std::string merge =
        R"(mkdir -p "it's \$tmp" && TMPDIR="it's \$tmp" stele merge base ours theirs -o )";
    CHECK_THAT(said(merge + level + " --upgrade 'exit 3;'", 2), mentions("exited with status 3"));
    CHECK_THAT(said(merge + level + " --upgrade rm", 2), mentions("after the upgrade command"));
    CHECK_THAT(said(merge + level + " --upgrade true", 2), mentions("version 1"));
    CHECK(!has(level));

    // What the command prints stays out of the world.
    said(merge + '-' + option + " >" + level);
    CHECK(places() == "20 30");
    CHECK(read("theirs") == theirs);
    CHECK(std::filesystem::is_empty(*this / "it's $tmp"));
}

TEST_CASE_METHOD(Game, "git upgrades with the clone's command, also in a merge that has stopped",
                 "[tool]") {
    said("stele git-setup");
    diverge(base, ours, theirs);
    CHECK_THAT(said("git merge other", 1), mentions("stele git-setup --upgrade COMMAND"));
    CHECK(places() == "20 10");
    said("stele git-setup" + option + " && mkdir below && cd below && stele git-resolve ../" +
         level);
    CHECK(places() == "20 30");

    said("git merge --abort && stele git-setup && git merge other");
    CHECK(places() == "20 30");
    said("git reset -q --hard HEAD~ && stele git-setup --upgrade ''");
    said("git merge other", 1);
}

TEST_CASE_METHOD(Game, "no committed file can name the upgrade command", "[tool]") {
    write("shared.config", "[stele]\nupgrade = touch ran\n");
    said("git config include.path ../shared.config && stele git-setup" + option);
    CHECK_THAT(read(".gitattributes"), !mentions("game"));
    said("stele git-setup --upgrade ''");
    diverge(base, ours, theirs);
    said("git merge other", 1);
    CHECK(!has("ran"));
}

TEST_CASE_METHOD(Game, "common ancestors of different versions need the upgrade too", "[tool]") {
    said("stele git-setup");
    diverge(props({1, 1, 1, 1}, 1), props({10, 10, 10, 10}, 2), props({3, 1, 1, 1}, 1));
    // Ours takes back the edit of the older ancestor, and the sides conflict over two more props.
    cross(props({10, 40, 10, 40}, 2), props({30, 50, 10, 50}, 2));
    CHECK_THAT(said("git merge other", 1), mentions("--upgrade"));
    said("stele git-setup" + option + " && stele git-resolve --theirs " + level);
    CHECK(places() == "10 50 10 50");
}

} // namespace test::tool::upgrade
