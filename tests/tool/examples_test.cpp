#include "support/catch.hpp"
#include "support/folder.hpp"

namespace test {

TEST_CASE("hunt, saved at tick 500 and resumed in a new process, ends as the unbroken run does",
          "[tool]") {
    const Folder folder;
    const std::string unbroken = folder.run("hunt --until 1000").out;
    // The hash pins the page format too: it may change only when the game or the format does.
    CHECK(unbroken == "tick 1000, 3286 caught, hash c41bcee6b9957958\n");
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

} // namespace test
