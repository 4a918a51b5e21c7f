#include "fuzz/sqlite.hpp"
#include "tool/files.hpp"

namespace test::tool {

/// Ticks 0 to 19. The goblin loses two points in each. A bat lives from 4 to 6, and two rats at 8
/// and at 11.
struct Questions : Files {
    Questions() { record("cave", {}); }

    void record(const std::string& name, stele::JournalOptions options) const {
        stele::World world(game_schema());
        world.restore(small_world()).value();
        options.commit_every = 0;
        stele::Journal journal = *stele::Journal::open(*this / name, options);
        journal.record(world.snapshot()).value();
        stele::Entity guest;
        for (stele::Tick tick = 1; tick < 20; ++tick) {
            stele::Step step(world);
            if (tick == 4) guest = world.spawn(Name{"Bat"}, Health{false, 3});
            if (tick == 8 || tick == 11) guest = world.spawn(Name{"Rat"});
            if (tick == 7 || tick == 9 || tick == 12) world.despawn(guest);
            step.add(Input{1, 0}).checkpoint("nest");
            world.edit<Health>({2, 0})->hp -= 2;
            step.checkpoint("fight");
            journal.record(world.snapshot(), step).value();
            if (tick == 11) journal.mark("low").value();
        }
        journal.close().value();
    }
};

TEST_CASE_METHOD(Questions, "when prints the first tick and its entities", "[tool][questions]") {
    CHECK(output("stele when cave 'Health.hp<10'") == "tick 4\n  4v0 \"Bat\"\n");
    CHECK(output("stele when cave 'Health.hp<10' --entity Goblin") ==
          "tick 11\n  2v0 \"Goblin\"\n");
    CHECK(output("stele when cave 'Health.hp<10' --all --to 15") ==
          "ticks 4 to 6\n  4v0 \"Bat\"\nticks 11 to 15\n  2v0 \"Goblin\"\n");
    CHECK(output("stele when cave 'Health.hp<10' --entity Bat --json") ==
          R"({"tick": 4, "entities": ["4v0"], "stretches": [
  {"first_tick": 4, "last_tick": 4, "entities": ["4v0"]}
], "unseen": {"gaps": [], "without_world": [], "unreadable": []}}
)");
    CHECK(output("stele when cave 'Health.hp>30'", 1) == "it never holds\n");
    CHECK_THAT(output("stele when cave 'Health.hp>30' --json", 1), mentions(R"({"tick": null)"));
    CHECK_THAT(trouble("stele when cave 'Helth.hp<10' --json"), mentions("Health"));
    CHECK_THAT(trouble("stele when cave Health --entity 9v0"), mentions("9v0 was not found"));
    CHECK(trouble("stele when cave Health --entity Bat --from 9") ==
          "stele: cave: 4v0 is not alive then, but at ticks 4 to 6\n");
}

TEST_CASE_METHOD(Questions, "when and blame are in trouble if they cannot read what matters",
                 "[tool][questions]") {
    record("small", {.inputs_only = true, .keyframe_every = 10});
    CHECK_THAT(output("stele when small 'Health.hp=3'", 2),
               mentions("looked at") && !mentions("never"));
    CHECK_THAT(output("stele when small 'Health.hp<11'"),
               mentions("tick 10\n") && mentions("no stored world: ticks 1 to 9\n"));
    CHECK_THAT(trouble("stele blame small@5 Goblin"), mentions("stele::expand"));
    CHECK_THAT(trouble("stele history small Bat"), mentions("only the stored worlds were read"));

    fuzz::Sqlite(*this / "cave").run("UPDATE ticks SET hash = 0 WHERE tick = 3");
    CHECK_THAT(output("stele when cave 'Health.hp=3'", 2), mentions("ticks 3 to "));
    CHECK_THAT(output("stele when cave 'Health.hp=3' --json", 2),
               mentions(R"("unreadable": [{"first_tick": 3, )"));
    CHECK_THAT(trouble("stele history cave Bat"), mentions("cannot be read"));
}

TEST_CASE_METHOD(Questions, "blame prints what last changed each field", "[tool][questions]") {
    CHECK(output("stele blame cave@low Goblin Health") == R"(2v0 "Goblin" at tick 11
== tick 11  Input {dx: 1, dy: 0}
    Health.hp      10 -> 8  (by "fight")
== unchanged since tick 0, the start of the recording
    Health.hurt    false
)");
    CHECK(output("stele blame cave@11 2v0 Health --from 5 --json") ==
          R"({"tick": 11, "entity": "2v0", "name": "Goblin", "fields": [
  {"component": "Health", "field": "hurt", "value": false, "tick": null},
  {"component": "Health", "field": "hp", "value": 8, "tick": 11, "since": 10, "op": "set", "old": 10, "new": 8, "inputs": [{"type": "Input", "value": {"dx": 1, "dy": 0}, "player": 0}], "system": "fight", "writes": [{"system": "fight", "old": 10, "new": 8}]}
], "earliest": 4, "from_start": false, "unseen": {"gaps": [], "without_world": [], "unreadable": []}}
)");
    CHECK(output("stele blame cave Bat") ==
          "4v0 at tick 19\n== tick 7  Input {dx: 1, dy: 0}\n  - 4v0  (despawned by \"nest\")\n");
    CHECK_THAT(output("stele blame cave resources"), mentions("Clock.turn     7"));
    CHECK_THAT(output("stele blame run Goblin"), mentions("takes checkpoints with worlds"));
    CHECK_THAT(trouble("stele blame cave@2 Bat"), mentions("not alive then, but at ticks 4 to 6"));
    CHECK_THAT(trouble("stele blame cave@20 Goblin"), mentions("there is no tick 20"));
    CHECK_THAT(trouble("stele blame cave Goblin Clock"), mentions("not part of an entity"));
}

TEST_CASE_METHOD(Questions, "a name is found wherever it lived, unless several had it",
                 "[tool][questions]") {
    CHECK(output("stele history cave Bat") == output("stele history cave 4v0"));
    for (const std::string command :
         {"history cave Rat", "when cave Name --entity Rat", "blame cave Rat"}) {
        CHECK(trouble("stele " + command) ==
              "stele: cave: several entities are called \"Rat\": 4v1 "
              "at tick 8, 4v2 at tick 11; give one's id\n");
    }
    CHECK_THAT(output("stele history cave Rat --to 10"), mentions("+ 4v1 \"Rat\""));
    CHECK_THAT(output("stele blame cave@11 Rat"), mentions("4v2 \"Rat\" at tick 11"));
    CHECK_THAT(trouble("stele history cave ''"), mentions("is not an entity"));
}

TEST_CASE_METHOD(Questions, "diverge ends with the command that opens its finding",
                 "[tool][questions]") {
    const auto last_line = [&](const std::string& words) {
        return output("stele diverge " + words + " | tail -n 1");
    };
    CHECK(last_line("cave run") == "stele serve cave run\n");
    CHECK(last_line("cave cave") == "the worlds do not differ\n");
    CHECK(last_line(
              "cave run --ignore 'Bag.things[0]' --tolerance .5 --last 19 --limit max_types=99") ==
          "stele serve cave run --ignore 'Bag.things[0]' --tolerance 0.5 --last 19 --limit "
          "'max_types=99'\n");
    const std::string name = GENERATE("-x", "it's $(a) b", "new\nline\x1b\xff'");
    write(name, read("run"));
    write("name", name);
    const std::string line = last_line("-- cave \"$(cat name)\"");
    CHECK(line.find('\x1b') == std::string::npos);
    write("script", "stele() { printf %s \"$3\"; }\n" + line);
    CHECK(output("bash script") == (name == "-x" ? "./-x" : name));
}

} // namespace test::tool
