#include "tool/files.hpp"

namespace test::tool::merging {

/// With the worlds of `examples/cellar`.
struct Cellar : Files {
    Cellar() { CHECK(run("cp '" STELE_TESTS "'/../examples/cellar/* .").status == 0); }

    /// Everything that it printed.
    std::string said(const std::string& command, int status = 0) const {
        const Outcome outcome =
            run("export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1; " + command);
        CAPTURE(command, outcome.out, outcome.err);
        CHECK(outcome.status == status);
        return outcome.out + outcome.err;
    }
};

TEST_CASE_METHOD(Cellar, "patch keeps the form and metadata of its world, or writes nothing",
                 "[tool]") {
    write("fix", output("stele diff a.stele b.stele --json", 1));
    CHECK(output("stele patch a.stele fix -o out --json") ==
          R"({"applied": true, "hash": ")" + hash_b + "\"}\n");
    CHECK_THAT(output("stele info out"), mentions("binary") && mentions("title = \"Cave\""));
    CHECK(
        output("stele convert b.stele - | stele patch - fix --reverse -o out && stele hash out") ==
        hash_a + '\n');
    CHECK(read("out").starts_with('{'));
    CHECK_THAT(output("stele patch out - -o new.stele < fix && stele info new.stele"),
               mentions("binary"));
    CHECK_THAT(output("stele patch run@0 fix -o -"), mentions(R"("hp": 22)"));

    CHECK_THAT(said("stele patch b.stele fix -o none", 1),
               mentions("fix does not apply to b.stele: Health.hp of 2v0 is 22"));
    CHECK(!std::filesystem::exists(*this / "none"));
    CHECK_THAT(trouble("stele patch a.stele fix -o run"), mentions("will not replace a journal"));
    CHECK_THAT(trouble("stele patch a.stele b.stele -o none"),
               mentions("b.stele: not a stele diff"));
    CHECK_THAT(trouble("stele patch a.stele lost -o none"), mentions("lost: no such file"));
}

TEST_CASE_METHOD(Cellar, "conflicts are decided one by one in a file", "[tool]") {
    const std::string merge = "stele merge base.json ours.json theirs.json -o out --conflicts open";
    CHECK_THAT(said(merge + " --json", 1),
               mentions(R"("kind": "despawn_edit")") && mentions(R"("from": "6v0", "to": "7v0")"));
    said(R"(sed -i '0,/"choice": null/s//"choice": "theirs"/' open)");
    CHECK_THAT(said(merge, 1), mentions("decided: ours despawned") && mentions("conflict: 3v0"));
    CHECK(!std::filesystem::exists(*this / "out"));
    said(R"(sed -i 's/"choice": null/"choice": {"value": 35}/' open && )" + merge);
    CHECK_THAT(output("stele show out Goblin 'Gold key' Cellar"),
               mentions("{hp: 35}") && mentions("[0, 1, 1, 1, 0, 0, 2, 2]"));
    CHECK(read("out").starts_with('{'));
    CHECK_THAT(
        said("stele merge base.json ours.json theirs.json --theirs -o - | stele show - Goblin"),
        mentions("{hp: 45}"));

    const std::string before = read("base.json");
    CHECK_THAT(trouble("stele merge base.json ours.json theirs.json -o out --conflicts base.json"),
               mentions("not a stele merge"));
    CHECK(read("base.json") == before);
}

TEST_CASE_METHOD(Cellar,
                 "diff has colour only when asked or on a terminal, and filters by type and entity",
                 "[tool]") {
    const std::string diff = "stele diff base.json ours.json ";
    CHECK_THAT(output(diff, 1), !mentions("\x1b"));
    CHECK_THAT(output(diff + "--color always", 1), mentions("\x1b[31m30\x1b[0m"));
    const std::string on_terminal =
        R"(TERM=xterm python3 -c 'import pty; pty.spawn("stele diff base.json ours.json".split())' </dev/null)";
    CHECK_THAT(output("NO_COLOR= " + on_terminal), mentions("\x1b[31m30"));
    CHECK_THAT(output("NO_COLOR=1 " + on_terminal), mentions("30 -> 22"));
    CHECK(output(diff + "--entity Hall").empty());
    CHECK_THAT(output(diff + "--entity 2v0 --incoming", 1), mentions(R"(+ ChildOf -> 2v0 "Hall")"));
    CHECK_THAT(output(diff + "--type Floor --key Name.text", 1),
               mentions("Floor.cells") && !mentions("Health"));
    CHECK_THAT(trouble(diff + "--entity Troll"), mentions("\"Troll\" is not an entity"));
}

TEST_CASE_METHOD(Cellar,
                 "after git-setup, git compares and merges worlds, and other JSON as before",
                 "[tool]") {
    CHECK_THAT(said("GIT_CEILING_DIRECTORIES=$PWD/.. stele git-setup", 2),
               mentions("in a repository"));
    write(".gitattributes", "*.png binary");
    said("git init -q -b main && git config user.name t && git config user.email t@example.invalid "
         "&& stele git-setup && stele git-setup");
    CHECK(read(".gitattributes") ==
          "*.json diff=stele-json merge=stele\n*.png binary\n*.stele -text diff=stele merge=stele\n"
          "/base.json diff=stele merge=stele\n/ours.json diff=stele merge=stele\n/theirs.json "
          "diff=stele merge=stele\n");
    const auto commit = [&](const std::string& world, const std::string& notes) {
        write("notes.json", notes);
        said("stele convert " + world + ".json \"it's a.stele\" && cp " + world +
             ".json level.json && git add . && git commit -qm " + world);
    };
    commit("base", "[1,\n2,\n3,\n4]\n");
    said("git checkout -qb other");
    commit("theirs", "[1,\n2,\n3,\n9]\n");
    said("git checkout -q main");
    commit("ours", "[0,\n2,\n3,\n4]\n");

    CHECK_THAT(said("git diff HEAD~"),
               mentions("diff --stele a/it's a.stele") && mentions("Health.hp      30 -> 22") &&
                   mentions("+    Health         {hp: 22}") && mentions("-[1,\n+[0,\n"));
    CHECK_THAT(said("git log -p -- '*.stele'"),
               mentions("-    Health         {hp: 30}") && mentions("+5v0 \"Key\""));

    CHECK_THAT(said("git merge other", 1), mentions("both sides changed Health.hp") &&
                                               mentions("stele git-resolve level.json"));
    CHECK(read("notes.json") == "[0,\n2,\n3,\n9]\n");
    CHECK_THAT(output("stele show level.json Goblin Torch"), mentions("{hp: 22}"));
    CHECK_THAT(said("stele git-resolve level.json", 1), mentions("conflict: "));
    CHECK_THAT(said("cp base.json level.json && stele git-resolve level.json --ours", 2),
               mentions("edited since the merge"));
    said(
        R"(git checkout --ours level.json && sed -i 's/"choice": null/"choice": "theirs"/' level.json.conflicts)");
    said("stele git-resolve level.json && stele git-resolve it*.stele --theirs && git commit -qm "
         "merged");
    CHECK(said("git status --short").empty());
    CHECK_THAT(said("stele git-resolve level.json", 2), mentions("no unmerged versions"));
    said("stele merge base.json ours.json theirs.json --theirs -o want && stele diff want "
         "level.json && stele diff want it*");
    CHECK_THAT(output("stele info it*"), mentions("binary"));

    // Each branch merges the other and keeps its own value, so the next merge has two ancestors.
    said("git checkout -qb x && sed -i 's/: 45}/: 1}/' level.json && git commit -qam x && git "
         "checkout -qb y HEAD~");
    said("sed -i 's/: 45}/: 2}/' level.json && git commit -qam y && git merge -qs ours -m y x && "
         "git checkout -q x");
    CHECK_THAT(said("git merge -qs ours -m x y~ && git merge --no-edit y", 1),
               mentions("both sides changed Health.hp"));
    said("stele git-resolve level.json --ours && git commit -qm crossed");

    // Neither a damaged world nor one without a base is merged, or stops the log.
    said("git checkout -qb third && cp ours.json new.json && head -c 99 a.stele > b.stele && git "
         "add . && git commit -qm 3");
    said("git checkout -q main && cp theirs.json new.json && cp a.stele b.stele && git add . && "
         "git commit -qm 4");
    CHECK_THAT(said("git merge third", 1), mentions("new.json: both branches added it") &&
                                               mentions("b.stele (theirs): damaged"));
    CHECK_THAT(said("git log -p third"), mentions("+damaged"));
}

} // namespace test::tool::merging
