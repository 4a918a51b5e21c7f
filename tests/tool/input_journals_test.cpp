// The commands on journals that have few of their worlds.
#include "tool/files.hpp"

namespace test::tool {

struct InputJournals : Files {
    InputJournals() { record("good"); }

    /// Ticks 0 to 13, with worlds at 0, 5 and 10, as a crash leaves them. The goblin loses a point
    /// in each, and at the tick `bug` the hero slips.
    void record(const std::string& name, stele::Tick bug = 0, bool inputs_only = true) const {
        stele::World world(game_schema());
        world.restore(small_world()).value();
        stele::Journal journal = *stele::Journal::open(
            *this / (name + ".all"),
            {.commit_every = 0, .inputs_only = inputs_only, .keyframe_every = 5});
        journal.record(world.snapshot()).value();
        for (stele::Tick tick = 1; tick < 16; ++tick) {
            stele::Step step(world);
            --world.edit<Health>({2, 0})->hp;
            if (tick == bug) world.edit<Position>({1, 0})->x += 1;
            step.add(Input{1, 0}).checkpoint("fight");
            journal.record(world.snapshot(), step).value();
        }
        journal.copy({0, 14}, *this / name).value();
    }
};

TEST_CASE_METHOD(InputJournals, "log and info say what kind of journal it is", "[tool]") {
    CHECK_THAT(output("stele log good --from 4 --to 5"),
               mentions("  inputs  ") && mentions("  keyframe  ") && mentions("Input {dx: 1"));
    CHECK_THAT(output("stele log good --last 1 --json"), mentions(R"("kind": "inputs")"));
    CHECK_THAT(output("stele info good --json"),
               mentions(R"("inputs_only": true, "world_of_tick": 10, "hash": ")" +
                        output("stele hash good@10").substr(0, 16)));
    CHECK_THAT(output("stele info good.all"), mentions("world_of_tick   15"));
    CHECK_THAT(output("stele info run"), !mentions("inputs_only"));
}

TEST_CASE_METHOD(InputJournals, "a tick without a world is an error that says how to get it",
                 "[tool]") {
    for (const std::string command :
         {"show good@7", "hash good", "show good@7:fight", "diff good@5 good@6",
          "sql good@7 'SELECT 1'", "replay good --from 6 --to 9", "history good Goblin --last 2",
          "view good --last 3 -o page.html"}) {
        CHECK_THAT(trouble("stele " + command), mentions("stele::expand"));
    }
}

TEST_CASE_METHOD(InputJournals, "commands go over the stored worlds, and say so", "[tool]") {
    const std::string note = "-- only the stored worlds were read; for the 11 ticks without one";
    CHECK_THAT(output("stele replay good"),
               mentions("-- 4 ticks without a stored world\n== tick 10") && mentions("25 -> 20") &&
                   mentions(note));
    CHECK_THAT(output("stele history good Goblin"), mentions("30 -> 25") && mentions(note));
    CHECK_THAT(trouble("stele history good 9v0"), mentions("not alive in any stored world"));
    for (const std::string command :
         {"replay good", "history good 2v0", "export good -o out.csv"}) {
        CHECK_THAT(output("stele " + command + " --json"),
                   Catch::Matchers::Matches(R"([^]*\], "ticks_without_world": 11[,}][^]*)"));
    }
    CHECK_THAT(output("stele export good -o out.db"),
               mentions(note) && Catch::Matchers::Matches("[^]*ticks +14\n[^]*inputs +13\n[^]*"));
    const Outcome asked =
        run("stele sql good \"SELECT hp FROM Health WHERE entity = '2v0'\" --csv");
    CHECK_THAT(asked.out, mentions("20"));
    CHECK_THAT(asked.err, mentions("this is tick 10, the last stored world; for ticks 11 to 13"));
}

TEST_CASE_METHOD(InputJournals, "diverge goes by hashes, and exits 2 if it cannot judge one",
                 "[tool]") {
    record("off", 7, GENERATE(false, true));
    CHECK(output("stele diverge good off.all", 1) == R"(compared ticks 0 to 13
only the second has ticks 14 to 15
the inputs are the same up to the difference
first difference: tick 7, at the checkpoint "fight"
only its hash was kept; the next tick at which both have a world is 10, with these changes
~ 1v0 "Hero"
    Position.x     1 -> 2
to see both runs there:
stele serve good off.all
)");
    CHECK_THAT(output("stele diverge off.all good --json", 1),
               mentions(R"("only_old": [{"first_tick": 14, "last_tick": 15}], "only_new": [], )"
                        R"("changes_at": 10)"));
    CHECK_THAT(output("stele diverge good off --ignore Position", 2),
               mentions("not judged: ticks 7 to 13") && !mentions("do not differ"));
    CHECK_THAT(output("stele diverge good off --ignore Position --json", 2),
               mentions(R"("unjudged": [{"first_tick": 7, "last_tick": 13}])"));
    CHECK_THAT(output("stele diverge good off --ignore Position --to 6"),
               mentions("do not differ"));
}

} // namespace test::tool
