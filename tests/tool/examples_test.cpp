#include "support/catch.hpp"
#include "support/folder.hpp"

namespace test {

TEST_CASE("hunt, saved at tick 500 and resumed in a new process, ends as the unbroken run does",
          "[tool]") {
    const Folder folder;
    const std::string unbroken = folder.run("hunt --until 1000").out;
    // The hash pins the page format too: it may change only when the game or the format does.
    CHECK(unbroken == "tick 1000, 3294 caught, hash b12f9e407fcf1d8a\n");
    REQUIRE(folder.run("hunt --until 500 --save half.stele").status == 0);
    CHECK(folder.run("hunt --load half.stele --until 1000").out == unbroken);
    CHECK(folder.run("stele convert half.stele half.json && hunt --load half.json --until 1000")
              .out == unbroken);
}

TEST_CASE("hunt records its ticks and the player's input", "[tool]") {
    const Folder folder;
    REQUIRE(folder
                .run("hunt --until 20 --moves w --save a --record run && hunt --load a --until 30 "
                     "--moves a --save b --record run")
                .status == 0);
    CHECK(folder.run("stele verify run").out == "run: ok, 31 ticks\n");
    CHECK(folder.run("stele diff a run@20 && stele diff b run").status == 0);
    CHECK_THAT(folder.run("stele log run --from 20 --to 21").out,
               mentions("Input {dx: 0, dy: 1}") && mentions("Input {dx: -1, dy: 0}"));
    CHECK_THAT(folder.run("hunt --until 5 --record run").err,
               mentions("it ends with another game"));
}

TEST_CASE(
    "the sync test, re-simulation and diverge each find hunt's planted bug, as the manual says",
    "[tool]") {
    const Folder folder;
    REQUIRE(folder.run("hunt --until 270 --save near").status == 0);
    const std::string hunt = "hunt --load near --until 280 --checkpoints worlds ";
    const std::string found = "first difference: tick 276, at the checkpoint \"roam\", after "
                              "\"chase\"\n~ 372v0\n    Position.x     ";
    REQUIRE(folder.run(hunt + "--bug --record a && " + hunt + "--bug --record b").status == 0);
    for (const std::string& command : std::vector<std::string>{
             hunt + "--bug --sync-test", "hunt --bug --resimulate a", "stele diverge a b"}) {
        const Folder::Outcome ran = folder.run(command);
        CAPTURE(command);
        CHECK(ran.status == 1);
        CHECK_THAT(ran.out, mentions(found));
        CHECK(ran.out.substr(ran.out.find('\n', ran.out.find(found) + found.size()) + 1) ==
              (command.starts_with("hunt") ? "" : "to see both runs there:\nstele serve a b\n"));
    }
    CHECK_THAT(folder.run("cat '" STELE_TESTS "/../docs/replay.md'").out, mentions(found));

    REQUIRE(folder.run(hunt + "--sync-test --record c && " + hunt + "--record d").status == 0);
    CHECK(folder.run("hunt --resimulate c && stele diverge c d").out ==
          "compared ticks 271 to 280\nthe worlds do not differ\n"
          "compared ticks 270 to 280\nthe worlds do not differ\n");
}

TEST_CASE("hunt records only its inputs, and expands a range of them again", "[tool]") {
    const Folder folder;
    REQUIRE(folder.run("hunt --until 270 --save near").status == 0);
    const std::string hunt = "hunt --load near --until 280 ";
    REQUIRE(folder.run(hunt + "--inputs-only --record small && " + hunt + "--record full").status ==
            0);
    CHECK(folder.run("hunt --resimulate small && stele diverge small full").status == 0);
    REQUIRE(folder.run("hunt --expand small --from 275 --until 277 --record part").status == 0);
    CHECK(folder.run("stele verify part").out == "part: ok, 3 ticks\n");
    CHECK(folder.run("stele diverge full part && stele hash part@275:roam").status == 0);

    const Folder::Outcome refused = folder.run("hunt --bug --expand small --record wrong");
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, mentions("does not play as recorded at tick 276"));
    CHECK_FALSE(exists(folder / "wrong"));
    CHECK(folder.run("hunt --bug --resimulate small").status == 1);
    CHECK_THAT(folder.run("hunt --expand small").err, mentions("need --record"));
}

TEST_CASE("the assets example saves glm's types, and a pointer by its name", "[tool]") {
    const auto ran = Folder().run("assets");
    CHECK(ran.status == 0);
    CHECK_THAT(
        ran.out,
        mentions("{position: {x: 1, y: 2, z: 3}, rotation: {x: 0, y: 0, z: 0, w: 1}}") &&
            mentions(R"({mesh: "barrel", offset: [{x: 1, y: 0, z: 0, w: 0}, {x: 0, y: 1,)") &&
            mentions("Model.mesh of 1v0: there is no mesh barrel"));
}

TEST_CASE("the RPG's first save opens in its third release, by any way and with its mod",
          "[tool]") {
    const Folder folder;
    const auto world_after = [&](const std::string& commands) {
        const Folder::Outcome ran = folder.run(commands);
        CHECK(ran.status == 0);
        return ran.out.substr(ran.out.rfind("resources\n"));
    };
    const std::string direct = world_after("rpg 1 direct && rpg 1 direct && rpg 3 direct");
    CHECK_THAT(direct, mentions("{day: 4}") && mentions("{points: 27, most: 30}") &&
                           mentions("{level: 7}") && mentions("{x: 12, y: 8}") &&
                           mentions("{kind: elixir, count: 1}") && mentions("HeldBy -> 1v0"));
    CHECK(world_after("rpg 1 steps && rpg 2 steps && rpg 3 steps") == direct);
    CHECK(world_after("rpg 3 new && rpg 3 new && rpg 3 new") == direct);

    const std::string newest = folder.read("direct/adventure.stele");
    const Folder::Outcome older = folder.run("rpg 2 direct");
    CHECK(older.status == 1);
    CHECK_THAT(older.err, mentions("saved by version 3 of the game, but this is version 2"));
    CHECK(folder.read("direct/adventure.stele") == newest);

    REQUIRE(folder.run("rpg 1 mod --fishing && cp mod/adventure.stele original").status == 0);
    CHECK_THAT(folder.run("rpg 3 mod").out, mentions(R"(carried Angler of the module "fishing")"));
    CHECK_THAT(world_after("rpg 3 mod && rpg 3 mod && rpg 3 mod --fishing"),
               mentions("{caught: 2}"));
    CHECK(folder.run("cmp original mod/adventure.kept-*.stele").status == 0);
}

TEST_CASE("the RPG's upgrade command lets a merge join the changes of two releases", "[tool]") {
    const Folder folder;
    // Theirs plays a day of release 1 with the mod. Ours only moves to release 3, and renames.
    REQUIRE(folder
                .run("rpg 1 saves && cp saves/adventure.stele base.stele && "
                     "rpg 1 saves --fishing && cp saves/adventure.stele theirs.stele && "
                     "cp base.stele new.stele && rpg 3 --upgrade new.stele && "
                     "stele convert new.stele new.json && sed s/Hero/Heroine/ new.json >ours.json")
                .status == 0);
    const std::string merge = "stele merge base.stele ours.json theirs.stele -o merged.stele";
    const Folder::Outcome refused = folder.run(merge);
    CHECK(refused.status == 1);
    CHECK_THAT(refused.out + refused.err,
               mentions("ours has version 3 of the game, theirs has version 1 of the game"));

    CHECK(folder.run(merge + " --upgrade 'rpg 3 --upgrade'").status == 0);
    CHECK_THAT(folder.run("stele show merged.stele").out,
               mentions("Heroine") && mentions("{x: 10, y: 8}") && mentions("{caught: 1}"));
    CHECK_THAT(folder.run("rpg 2 --upgrade merged.stele").err, mentions("saved by version 3"));
}

} // namespace test
