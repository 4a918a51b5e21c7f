#include "merge/sketch.hpp"

namespace test::diff_text {

std::string told(const std::string& before, const std::string& after) {
    return apart(sketch(before), sketch(after));
}

std::string by_key(const std::string& before, const std::string& after,
                   const std::string& key = "Name.value") {
    const auto changes = stele::diff_by_key(sketch(before), sketch(after), {key});
    return changes ? to_text(*changes) : failure(changes);
}

TEST_CASE("a new parent is one move, with its place", "[diff]") {
    CHECK(told("1v0 Room | 2v0 Hall | 3v0 Cat in>1v0 | 4v0 Dog in>2v0",
               "1v0 Room | 2v0 Hall | 3v0 Cat in>2v0 | 4v0 Dog in>2v0") == R"(~ 3v0 "Cat"
    in             moved from 1v0 "Room" -> 2v0 "Hall" (place 1 of 2 there)
)");
    const std::string kids = " | 2v0 A in>1v0 | 3v0 B in>1v0 | 4v0 C in>1v0";
    CHECK(told("1v0 Room" + kids, "1v0 Room in<4v0" + kids) ==
          "~ 1v0 \"Room\"\n    in <- 4v0 \"C\"  now in place 1 of 3\n");
}

TEST_CASE("a cascade is grouped under its root", "[diff]") {
    CHECK(told(R"(1v0 Flea in>4v0 | 2v0 Spy aim="3v0" | 3v0 Room | 4v0 Dog in>3v0)",
               R"(2v0 Spy aim="2v0")") == R"(~ 2v0 "Spy"
    aim.value      3v0 "Room" -> 2v0 "Spy"
- 3v0 "Room", and 2 by cascade
    Name           {value: "Room"}
  - 1v0 "Flea"
      Name           {value: "Flea"}
      in -> 4v0 "Dog"
  - 4v0 "Dog"
      Name           {value: "Dog"}
      in -> 3v0 "Room"
)");
}

TEST_CASE("neighbouring cells are a range, and a long list is told by what changed", "[diff]") {
    CHECK(told("1v0 G cells=[0,0,0,0,3,4,0,0]", "1v0 G cells=[1,1,1,0,4,3,0,9]") == R"(~ 1v0 "G"
    cells.value[0..2]  all 0 -> all 1
    cells.value[4..5]  [3, 4] -> [4, 3]
    cells.value[7]  0 -> 9
)");
    CHECK(told("1v0 G cells=[10,11,12,13,14,15,16,17,18,19,20,21]",
               "1v0 G cells=[10,12,13,14,15,16,1,2,17,18,19,20,21]") == R"(~ 1v0 "G"
    cells.value    12 -> 13 elements
  - cells.value[1]  11
  + cells.value[6..7]  [1, 2]
)");
}

TEST_CASE("colour is only ever stele's own", "[diff]") {
    CHECK(to_text(stele::diff(sketch(R"(1v0 \u001b[2J hp=1)"), sketch(R"(1v0 \u001b[2J hp=2)")),
                  {.color = true}) == "\x1b[33m~ 1v0 \"\\u001b[2J\"\x1b[0m\n    hp.value       "
                                      "\x1b[31m1\x1b[0m -> \x1b[32m2\x1b[0m\n");
}

TEST_CASE("with a key, links and handles are compared through the match", "[diff]") {
    const std::string before =
        R"(1v0 Room in<3v0 | 2v0 Cat in>1v0 aim="3v0" | 3v0 Dog in>1v0 aim="9v0")";
    CHECK(by_key(before, R"(3v0 Room | 5v2 Cat in>3v0 aim="4v0" | 4v0 Dog in>3v0 aim="1v0")")
              .empty());
    CHECK(by_key(before,
                 R"(3v0 Room | 5v2 Cat in>3v0 aim="2v0" | 4v0 Dog in>3v0 aim="1v0" | 2v0 Rat)") ==
          R"(~ 2v0 "Cat"
    aim.value      3v0 "Dog" -> 6v0 "Rat"
+ 6v0 "Rat"
    Name           {value: "Rat"}
)");
}

TEST_CASE("with a key, a spawn does not take an id that the old world has as dead", "[diff]") {
    CHECK_THAT(by_key(R"(1v0 Cat aim="2v0")", R"(1v0 Cat aim="2v0" | 2v0 Rat)"),
               mentions(R"(2v0 (dead) -> 3v0 "Rat")"));
}

TEST_CASE("an entity without a key matches by its types, name and parent, or else by id",
          "[diff]") {
    CHECK(by_key("1v0 A hp=1 | 2v0 B hp=2 | 3v0 Floor in>1v0 | 4v0 Floor in>2v0 | 5v0 X",
                 "4v0 A hp=1 | 3v0 B hp=2 | 1v0 Floor in>3v0 | 2v0 Floor in>4v0 | 5v0 Y",
                 "hp.value") == "~ 5v0 \"Y\"\n    Name.value     \"X\" -> \"Y\"\n");
}

TEST_CASE("a key that is unknown, or that two entities share, is an error", "[diff]") {
    CHECK(
        by_key("1v0 Cat", "1v0 Cat | 2v0 Cat") ==
        R"(the key Name.value does not tell 1v0 "Cat" from 2v0 "Cat" in the new world: both have "Cat")");
    CHECK_THAT(by_key("", "", "Nmae.value"), mentions(R"(did you mean "Name"?)"));
    CHECK_THAT(by_key("", "", "Name.text"), mentions(R"(there is no "text")"));
}

} // namespace test::diff_text
