#include "merge/case.hpp"

namespace test::merging {

TEST_CASE("different spawns in one slot both stay, one renumbered with every reference to it",
          "[merge]") {
    const Case both("1v0 Room", R"(1v0 Room | 2v0 Cat in>1v0)",
                    R"(1v0 Room aim="2v0" sees>2v0 | 2v0 Dog in>1v0 aim="2v0" | 3v0 Flea in>2v0)");
    both.gives(
        R"(1v0 Room aim="4v0" sees>4v0 | 2v0 Cat in>1v0 | 4v0 Dog in>1v0 aim="4v0" | 3v0 Flea in>4v0)");
    CHECK(both.merged().renumbered ==
          std::vector<stele::Renumbered>{{Side::theirs, {2, 0}, {4, 0}}});
    CHECK(to_text(both.merged()) == "note: 2v0 \"Dog\" of theirs is now 4v0, since ours spawned "
                                    "2v0 \"Cat\" in the same slot\n");
}

TEST_CASE("a spawn whose id the other side mentions as dead is renumbered, on either side",
          "[merge]") {
    const std::string haunted = R"(1v0 Room aim="2v0")";
    const std::string spawned = "1v0 Room sees>2v0 | 2v0 Cat";
    Case("1v0 Room", haunted, spawned).gives(R"(1v0 Room aim="2v0" sees>3v0 | 3v0 Cat)");
    Case("1v0 Room", spawned, haunted).gives(R"(1v0 Room aim="2v0" sees>3v0 | 3v0 Cat)");
}

TEST_CASE("identical spawns in one slot are kept once, unless they point at different things",
          "[merge]") {
    const Case twins("", "1v0 Cat sees>2v0 | 2v0 Dog sees>1v0",
                     "1v0 Cat sees>2v0 | 2v0 Dog sees>1v0 | 3v0 Flea in>2v0");
    twins.gives("1v0 Cat sees>2v0 | 2v0 Dog sees>1v0 | 3v0 Flea in>2v0");
    CHECK_THAT(to_text(twins.merged()),
               mentions(R"(both sides spawned the same 1v0 "Cat", which is kept once)"));
    Case("", "1v0 Cat sees>2v0 | 2v0 Dog", "1v0 Cat sees>2v0 | 2v0 Rat")
        .gives("1v0 Cat sees>2v0 | 2v0 Dog | 3v0 Cat sees>4v0 | 4v0 Rat");
}

TEST_CASE("a field changed in two ways is a conflict, which a third value can decide", "[merge]") {
    Case hp("1v0 Room | 2v0 Cat in>1v0 hp=9", "1v0 Room | 2v0 Cat in>1v0 hp=5",
            "1v0 Hall | 2v0 Cat in>1v0 hp=7");
    CHECK(hp.conflicts(Kind::value, "1v0 Hall | 2v0 Cat in>1v0 hp=5",
                       "1v0 Hall | 2v0 Cat in>1v0 hp=7") ==
          R"(conflict: 2v0 "Cat" in 1v0 "Room": both sides changed hp.value, which was 9
    ours:   it becomes 5
    theirs: it becomes 7
)");
    hp.options.decisions.begin()->second = stele::Value(6);
    hp.gives("1v0 Hall | 2v0 Cat in>1v0 hp=6");
    hp.options.decisions.begin()->second = stele::Value("six");
    CHECK_THAT(failure(stele::merge(hp.base, hp.ours, hp.theirs, hp.options)),
               mentions("hp.value of 2v0: expected an integer"));
    Case("1v0 Cat hp=9", "1v0 Cat", "1v0 Cat hp=7")
        .conflicts(Kind::value, "1v0 Cat", "1v0 Cat hp=7");
}

TEST_CASE("a despawn against an edit is one conflict for the whole cascade", "[merge]") {
    const std::string room = "1v0 Room | 2v0 Cat in>1v0 | 4v0 Spy sees>2v0 | 3v0 Dog in>1v0 hp=";
    CHECK(
        Case(room + "1", "4v0 Spy", room + "2")
            .conflicts(Kind::despawn_edit, "4v0 Spy", room + "2") ==
        R"(conflict: ours despawned 1v0 "Room", and 2 more by cascade, but theirs changed hp.value of 3v0 "Dog"
    ours:   all 3 are despawned, in spite of that
    theirs: all 3 stay, as theirs has them
)");
    Case(room + "1", room + "2", "4v0 Spy").conflicts(Kind::despawn_edit, room + "2", "4v0 Spy");
    // The one that stays needs its slot back.
    Case("1v0 Cat hp=1", "1v1 Dog", "1v0 Cat hp=2")
        .conflicts(Kind::despawn_edit, "1v1 Dog", "1v0 Cat hp=2 | 2v0 Dog");
    Case("1v0 Cat sees>2v0 | 2v0 Dog", "1v0 Cat", "2v0 Dog").gives("");
}

TEST_CASE("a despawn against a new link or handle is a conflict", "[merge]") {
    const std::string base = "1v0 Room | 2v0 Hall | 3v0 Cat in>2v0";
    const std::string gone = "2v0 Hall | 3v0 Cat in>2v0";
    for (const std::string more :
         {"1v0 Room | 2v0 Hall | 3v0 Cat in>1v0", "1v0 Room | 2v0 Hall sees>1v0 | 3v0 Cat in>2v0",
          "1v0 Room | 2v0 Hall | 3v0 Cat in>2v0 | 4v0 Dog in>1v0 | 5v0 Flea in>4v0"}) {
        Case(base, gone, more).conflicts(Kind::despawn_reference, gone, more);
    }
    CHECK_THAT(
        Case(base, gone, base + R"( aim="1v0")")
            .conflicts(Kind::despawn_reference, gone + R"( aim="1v0")", base + R"( aim="1v0")"),
        mentions(R"(theirs made aim of 3v0 "Cat" point at 1v0 "Room")"));
    // A handle that the base had already is no news.
    Case(base + R"( aim="1v0")", gone + R"( aim="1v0")", base + R"( aim="1v0" hp=1)")
        .gives(gone + R"( aim="1v0" hp=1)");
}

TEST_CASE("two parents are a conflict, and so is a cycle that neither side had", "[merge]") {
    const std::string rooms = "1v0 Room | 2v0 Hall | 3v0 Yard | 4v0 Cat in>";
    Case(rooms + "1v0", rooms + "2v0", rooms + "3v0")
        .conflicts(Kind::exclusive, rooms + "2v0", rooms + "3v0");
    Case(rooms + "1v0", rooms + "2v0", "1v0 Room | 2v0 Hall | 3v0 Yard | 4v0 Cat")
        .conflicts(Kind::exclusive, rooms + "2v0", "1v0 Room | 2v0 Hall | 3v0 Yard | 4v0 Cat");
    const std::string one = "1v0 Box in>2v0 | 2v0 Bag in>3v0 | 3v0 Room";
    const std::string other = "1v0 Box in>3v0 | 2v0 Bag in>1v0 | 3v0 Room";
    CHECK_THAT(Case("1v0 Box in>3v0 | 2v0 Bag in>3v0 | 3v0 Room", one, other)
                   .conflicts(Kind::cycle, one, other),
               mentions(R"(a cycle of in through 1v0 "Box", 2v0 "Bag")"));
    Case("1v0 Box | 2v0 Bag", "1v0 Box hp=1 | 2v0 Bag", "1v0 Box in>2v0 | 2v0 Bag in>1v0")
        .gives("1v0 Box hp=1 in>2v0 | 2v0 Bag in>1v0");
}

TEST_CASE("inserts by both sides into an ordered relation keep both, and so do separate moves",
          "[merge]") {
    const std::string kids = " | 2v0 A in>1v0 | 3v0 B in>1v0 | 4v0 C in>1v0 | 5v0 D in>1v0";
    const auto room = [&](const std::string& order, const std::string& more = "") {
        std::string text = "1v0 Room";
        for (const char digit : order) text += std::string(" in<") + digit + "v0";
        return text + kids + more;
    };
    Case(room("2345"), room("26345", "| 6v0 X in>1v0"),
         room("726345", "| 6v0 Y in>1v0 | 7v0 Z in>1v0"))
        .gives(room("7268345", "| 6v0 X in>1v0 | 8v0 Y in>1v0 | 7v0 Z in>1v0"));
    Case(room("2345"), room("3245"), room("2354")).gives(room("3254"));
    Case(room("2345"), room("5234"), room("23456", "| 6v0 X in>1v0"))
        .gives(room("52346", "| 6v0 X in>1v0"));
    Case(room("2345"), room("3245"), room("2435"))
        .conflicts(Kind::order, room("3245"), room("2435"));
}

TEST_CASE("maps merge by key, and lists by cell or by what was inserted", "[merge]") {
    const auto lists = [](const char* base, const char* ours, const char* theirs) {
        const std::string grid = "1v0 Grid cells=";
        return Case(grid + base, grid + ours, grid + theirs);
    };
    Case(R"(1v0 A bag=[["a",1],["b",1]])", R"(1v0 A bag=[["a",2],["b",1],["c",1]])",
         R"(1v0 A bag=[["a",1],["d",1]])")
        .gives(R"(1v0 A bag=[["a",2],["c",1],["d",1]])");
    lists("[0,0,0]", "[1,0,0]", "[0,0,2]").gives("1v0 Grid cells=[1,0,2]");
    lists("[1,2,3]", "[1,7,2,3]", "[1,8,2,3,9]")
        .choose(stele::Both{})
        .gives("1v0 Grid cells=[1,7,8,2,3,9]");
    lists("[1,2,3]", "[2,3]", "[1,2,5]").gives("1v0 Grid cells=[2,5]");
    lists("[0,0,0]", "[0,0,0,0,0]", "[0,1,0]").gives("1v0 Grid cells=[0,1,0,0,0]");
    CHECK_THAT(lists("[0,0,0,0]", "[1,1,0,0]", "[2,2,0,2]")
                   .conflicts(Kind::value, "1v0 Grid cells=[1,1,0,2]", "1v0 Grid cells=[2,2,0,2]"),
               mentions("cells.value[0..1]"));
    lists("[1,2,3]", "[1,3]", "[1,5,3]")
        .conflicts(Kind::value, "1v0 Grid cells=[1,3]", "1v0 Grid cells=[1,5,3]");
    lists("[1,2,3]", "[2,3,4]", "[1,3,4]").gives("1v0 Grid cells=[3,4]");
    lists("[1,2]", "[1,2,8,9]", "[1,2,9]").choose(stele::Both{}).gives("1v0 Grid cells=[1,2,8,9]");
    // An edit stays with its element, and a move neither doubles one nor brings it back.
    lists("[1,2,3]", "[2,3,4]", "[1,5,3]").gives("1v0 Grid cells=[5,3,4]");
    lists("[1,2,3]", "[2,3,1]", "[2,3]")
        .conflicts(Kind::value, "1v0 Grid cells=[2,3,1]", "1v0 Grid cells=[2,3]");
    lists("[1,2,3,4,5]", "[2,3,1,4,5,9]", "[2,3,4,5,1]")
        .conflicts(Kind::value, "1v0 Grid cells=[2,3,1,4,5,9]", "1v0 Grid cells=[2,3,4,5,1]");
    lists("[0,0,1,1]", "[0,0,0,1,1,0]", "[0,0,1,1,2,2]")
        .conflicts(Kind::value, "1v0 Grid cells=[0,0,0,1,1,0]", "1v0 Grid cells=[0,0,1,1,2,2]");
    // A grid that grew a column no longer has its cells where they were painted.
    lists("[1,0,1,0]", "[1,0,0,1,0,0]", "[1,0,1,5]")
        .conflicts(Kind::value, "1v0 Grid cells=[1,0,0,1,0,0]", "1v0 Grid cells=[1,0,1,5]");
}

TEST_CASE("changes of schema merge by field, and conflict if they would lose the other's work",
          "[merge]") {
    const auto with = [](const std::vector<stele::Field>& fields, const std::string& value) {
        return sketch("1v0 Cat S=" + value,
                      sketch_schema().component("S", Type::structure(fields)));
    };
    const stele::Field a{"a", TypeKind::u8};
    const stele::Field b{"b", TypeKind::u8};
    Case sides("", "", "");
    sides.base = with({a, b}, R"({"a":1,"b":1})");
    sides.ours = with({a, b, {"c", TypeKind::u8}}, R"({"a":2,"b":1,"c":3})");
    sides.theirs = with({{"a", TypeKind::f32}, {"d", TypeKind::u8}}, R"({"a":1,"d":4})");
    sides.gives(R"(1v0 Cat S={"a":2,"c":3,"d":4})");
    sides.ours = with({a, b}, R"({"a":2,"b":9})");
    CHECK_THAT(
        sides.conflicts(Kind::schema, R"(1v0 Cat S={"a":2,"b":9})", R"(1v0 Cat S={"a":2,"d":4})"),
        mentions(R"(no place for what ours did: S.b = 9 of 1v0 "Cat")"));
}

TEST_CASE("with a key, separately built worlds merge into the ids of ours", "[merge]") {
    Case keyed("7v0 Room | 8v0 Cat in>7v0 hp=1 | 1v0 Rat",
               "1v0 Room | 2v0 Cat in>1v0 hp=2 | 3v0 Rat | 4v0 Owl hp=1",
               R"(2v0 Room | 1v0 Cat in>2v0 hp=1 aim="4v0" | 4v0 Dog in>2v0 | 9v0 Owl hp=5)");
    keyed.options.keys = {"Name.value"};
    const std::string merged =
        R"(1v0 Room | 2v0 Cat in>1v0 hp=2 aim="5v0" | 5v0 Dog in>1v0 | 4v0 Owl hp=)";
    keyed.conflicts(Kind::value, merged + "1", merged + "5");
}

TEST_CASE("with a key, those that have none are matched to the base and not across the sides",
          "[merge]") {
    Case torches("1v0 Room hp=1 | 2v0 Torch | 3v0 Torch", "1v0 Room hp=1 | 3v0 Torch",
                 "1v0 Room hp=1 | 2v0 Torch");
    torches.options.keys = {"hp.value"};
    torches.gives("1v0 Room hp=1");
    Case dead(R"(1v0 Room aim="9v0")", R"(1v0 Room aim="5v0")", R"(1v0 Room aim="7v0")");
    dead.options.keys = {"Name.value"};
    dead.gives(R"(1v0 Room aim="5v0")");
}

TEST_CASE("a handle is new if its field lacked it, and a relation's options can leave no place for "
          "a pair",
          "[merge]") {
    const auto handles = sketch_schema().component(
        "S", Type::structure({{"a", TypeKind::entity}, {"b", TypeKind::entity}}));
    Case sides("", "", "");
    sides.base = sketch(R"(1v0 Cat S={"a":"2v0"} | 2v0 Rat)", handles);
    sides.ours = sketch("1v0 Cat S={}", handles);
    sides.theirs = sketch(R"(1v0 Cat S={"a":"2v0","b":"2v0"} | 2v0 Rat)", handles);
    sides.conflicts(Kind::despawn_reference, R"(1v0 Cat S={"b":"2v0"})",
                    R"(1v0 Cat S={"b":"2v0"} | 2v0 Rat)");

    const auto loose = sketch_schema().relation("R", {}, {.allow_self = true});
    sides = {"", "", ""};
    sides.base = sketch("1v0 Cat", loose);
    sides.ours = sketch("1v0 Cat", sketch_schema().relation("R"));
    sides.theirs = sketch("1v0 Cat R>1v0", loose);
    sides.conflicts(Kind::schema, "1v0 Cat", "1v0 Cat R>1v0");
}

TEST_CASE("a choice that is no choice is refused with its place", "[merge]") {
    CHECK_THAT(
        failure(stele::decisions_from_json(
            R"({"format": "stele-merge", "version": 1, "conflicts": [{"id": "1", "choice": "mine"}]})")),
        mentions(R"((conflicts[0].choice): choice: expected "ours", "theirs")"));
}

} // namespace test::merging
