#include "merge/case.hpp"

namespace test::merging {

TEST_CASE("edits follow an entity that a merge of stele 1 renumbered", "[merge]") {
    const std::string merged = "1v0 Rat hp=1 | 2v0 Torch hp=1";
    Case again("1v0 Torch hp=1", merged, "1v0 Torch hp=9 | 2v0 Moth sees>1v0");
    again.options.follow_renumbered = true;
    again.gives("1v0 Rat hp=1 | 2v0 Torch hp=9 | 3v0 Moth sees>2v0");
    CHECK(again.merged().renumbered ==
          std::vector<stele::Renumbered>{{Side::theirs, {1, 0}, {2, 0}},
                                         {Side::theirs, {2, 0}, {3, 0}}});
    // The next commit of a rebase, and then the same with the sides the other way round.
    again.base = std::exchange(again.theirs, sketch("1v0 Torch hp=8 | 2v0 Moth hp=2 sees>1v0"));
    again.ours = sketch("1v0 Rat hp=1 | 2v0 Torch hp=9 | 3v0 Moth sees>2v0");
    again.gives("1v0 Rat hp=1 | 2v0 Torch hp=8 | 3v0 Moth hp=2 sees>2v0");
    std::swap(again.ours, again.theirs);
    again.gives("1v0 Torch hp=8 | 2v0 Moth hp=2 sees>1v0 | 4v0 Rat hp=1");

    Case nameless("1v0 X hp=1", "1v0 X hp=5 | 2v0 X hp=1", "1v0 X hp=1 cells=[7]");
    nameless.options.follow_renumbered = true;
    nameless.conflicts(Kind::identity, "1v0 X hp=5 | 2v0 X hp=1 cells=[7]",
                       "1v0 X hp=5 cells=[7] | 2v0 X hp=1");
}

TEST_CASE("spawns that both sides have under other ids are not doubled", "[merge]") {
    const auto following = [](Case sides) {
        sides.options.follow_renumbered = true;
        return sides;
    };
    const std::string ours = "1v0 Rat hp=1 | 2v0 Torch hp=1 in>1v0";
    following({"", ours, "1v0 Torch hp=1 in>2v0 | 2v0 Rat hp=1"}).gives(ours);
    following({"", "1v0 Rat | 2v0 Torch", "1v0 Torch | 2v0 Moth"})
        .gives("1v0 Rat | 2v0 Torch | 3v0 Moth");
    following({"", "1v0 Rat | 2v0 Torch", "1v0 Torch hp=1"})
        .conflicts(Kind::identity, "1v0 Rat | 2v0 Torch hp=1",
                   "1v0 Rat | 2v0 Torch | 3v0 Torch hp=1");
    following({"1v0 Torch | 2v0 Rat", "1v0 Rat | 2v0 Torch", "1v0 Torch hp=7 | 2v0 Rat"})
        .conflicts(Kind::identity, "1v0 Rat | 2v0 Torch hp=7", "1v0 Rat hp=7 | 2v0 Torch");
}

} // namespace test::merging
