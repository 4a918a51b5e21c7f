#include "fuzz/sqlite.hpp"
#include "tool/files.hpp"

namespace test::tool {

/// Journals of a goblin that is hurt at tick 12 and likes a sword from tick 14.
struct Runs : Files {
    using Twist = std::function<void(stele::World&, stele::Step&, stele::Tick)>;

    Runs() { record("good", {}); }

    /// Ticks 10 to 19, with a keyframe at 17. `twist` runs before the checkpoint "think".
    void record(const std::string& name, const Twist& twist, stele::Tick first = 10) const {
        stele::World world(game_schema());
        world.restore(small_world()).value();
        stele::Journal journal = *stele::Journal::open(*this / name, {.first_tick = first});
        for (stele::Tick tick = first; tick < first + 10; ++tick) {
            if (tick == first + 7) journal.resume().value();
            stele::Step step(world);
            step.add(Input{1, 0}, 2);
            ++world.edit_resource<Clock>().turn;
            if (tick == 12) world.edit<Health>({2, 0})->hp = 22;
            if (tick == 14) world.relation<Likes>().add({2, 0}, {3, 0}, {1});
            step.checkpoint("fight");
            if (twist) twist(world, step, tick);
            step.checkpoint("think");
            journal.record(world.snapshot(), step).value();
            if (tick == 12) journal.mark("a hit @ last").value();
        }
        journal.close().value();
    }

    /// The hero is a little off at ticks 15 and 16.
    static void nudge(stele::World& world, stele::Step&, stele::Tick tick) {
        world.edit<Position>({1, 0})->x = tick == 15 || tick == 16 ? 1.25F : 1;
    }

    void spoil(const std::string& name, stele::Tick tick) const {
        fuzz::Sqlite(*this / name)
            .run("UPDATE ticks SET data = zeroblob(length(data)) WHERE tick = ?", {tick});
    }
};

TEST_CASE_METHOD(Runs, "a mark or a checkpoint names a world", "[tool]") {
    CHECK(output("stele hash 'good@a hit @ last'") == output("stele hash good@12"));
    CHECK(trouble("stele hash 'good@a hit @ lats'") ==
          "stele: good: there is no mark \"a hit @ lats\"; did you mean \"a hit @ last\"?\n");
    record("off", nudge);
    CHECK(output("stele diff off@15:fight off@15:think", 1) ==
          "~ 1v0 \"Hero\"\n    Position.x     1 -> 1.25\n");
    CHECK(output("stele diff 'good@a hit @ last:think' good@12").empty());
    CHECK_THAT(trouble("stele log good@12"), mentions("takes a whole journal"));
    CHECK_THAT(trouble("stele hash good@15:move"), mentions("it has fight, think"));

    CHECK(output("stele mark good '[end]' && stele mark good \"it's\" --at 11") ==
          "marked tick 19\nmarked tick 11\n");
    CHECK(output("stele diff 'good@[end]' good && stele diff \"good@it's\" good@11").empty());
    CHECK_THAT(trouble("stele mark good 17"), mentions("taken for a tick's number"));
    CHECK_THAT(trouble("stele mark good x --at 3"), mentions("it holds ticks 10 to 19"));
    CHECK(trouble("stele mark missing x") == "stele: missing: no such file\n");
    CHECK(output("stele record good a.stele --mark new && stele hash good@new") ==
          "recorded tick 20\n" + hash_a + '\n');
    CHECK_THAT(trouble("stele record good a.stele --mark ''"), mentions("cannot be a mark"));
    CHECK(output("stele verify good") == "good: ok, 11 ticks\n");
}

TEST_CASE_METHOD(Runs, "log and replay show marks, players, checkpoints and gaps", "[tool]") {
    stele::Journal journal = *stele::Journal::open(*this / "good");
    REQUIRE(journal.resume(25));
    REQUIRE(journal.record(small_world()));
    CHECK_THAT(trouble("stele record good a.stele"), mentions("open for writing already"));
    REQUIRE(journal.close());

    const std::string marked = output("stele log good --marks --checkpoints");
    CHECK_THAT(marked, mentions("  @a hit @ last  Input {dx: 1, dy: 0} of player 2\n") &&
                           mentions("  :think\n"));
    CHECK(std::ranges::count(marked, '\n') == 4);
    CHECK_THAT(
        output("stele log good --json --from 'a hit @ last' --to 12"),
        mentions(R"("player": 2}], "marks": ["a hit @ last"], "checkpoints": [{"label": "fight")"));
    for (const std::string command : {"log", "replay"}) {
        CHECK_THAT(output("stele " + command + " good --last 2"),
                   mentions("19  ") && !mentions("18  ") &&
                       mentions("-- gap: ticks 20 to 24 not recorded\n"));
        CHECK_THAT(output("stele " + command + " good --json --from 25"), mentions(R"("gap": 5)"));
    }
    CHECK_THAT(output("stele replay good --from 12 --to 12 --ignore Clock"),
               mentions("Health.hp") && !mentions("Clock"));
    CHECK(output("stele verify good") == "good: ok, 11 ticks (ticks 20 to 24 not recorded)\n");
    CHECK_THAT(output("stele info good --json"),
               mentions(R"("gaps": [{"first_tick": 20, "last_tick": 24}])"));
}

TEST_CASE_METHOD(Runs, "history lists the ticks at which an entity changed", "[tool]") {
    CHECK(output("stele history good 2v0 --from 11") == R"(== tick 12
~ 2v0 "Goblin"
    Health.hp      30 -> 22
== tick 14
~ 2v0 "Goblin"
  + Likes -> 3v0 "Sword"  {amount: 1}
)");
    CHECK_THAT(output("stele history good 2v0 Health.hp"),
               mentions("== at the start\n") && mentions("hp: 30}") && mentions("== tick 12") &&
                   !mentions("Likes"));
    CHECK(output("stele history good Goblin") == output("stele history good 2v0"));
    CHECK(output("stele history good 2v0 Health.hurt --from 11").empty());
    CHECK(output("stele history good 3v0 --from 11 --json") ==
          "{\"start\": null, \"ticks\": []}\n");
    CHECK_THAT(output("stele history good 3v0 --incoming --json"),
               mentions(R"({"tick": 14, "gap": 0, "changes": [{"op": "link", "entity": "2v0")"));
    CHECK(output("stele history good resources Clock.turn --last 1") ==
          "== tick 19\n~ resources\n    Clock.turn     16 -> 17\n");
    CHECK(trouble("stele history good 9v0 --json") ==
          "stele: good: 9v0 is not alive at any tick\n");
    CHECK_THAT(trouble("stele history good 2v0 Helth"), mentions("did you mean \"Health\"?"));
    CHECK_THAT(trouble("stele history good 2v0 Health.pv"), mentions("there is no \"pv\""));
    CHECK_THAT(trouble("stele history good 2v0 Clock"),
               mentions("the resource Clock is not part of an entity"));
    CHECK_THAT(trouble("stele history good goblin"), mentions("is not an entity"));
}

TEST_CASE_METHOD(Runs, "diverge finds a difference that heals, unless told to overlook it",
                 "[tool]") {
    record("off", nudge);
    CHECK(output("stele diverge good off", 1) == R"(compared ticks 10 to 19
the inputs are the same up to the difference
first difference: tick 15, at the checkpoint "think", after "fight"
~ 1v0 "Hero"
    Position.x     1 -> 1.25
they agree again at the end of tick 17
to see both runs there:
stele serve good off
)");
    CHECK_THAT(output("stele diverge good off --json", 1),
               mentions(R"({"tick": 15, "compared": [{"first_tick": 10, "last_tick": 19}])") &&
                   mentions(R"("field": "x", "old": 1, "new": 1.25)"));
    for (const std::string flags : {"--ignore Position", "--ignore Name --ignore Position.x",
                                    "--tolerance 0.25", "--to 14", "--last 2"}) {
        CHECK_THAT(output("stele diverge " + flags + " good off --json"),
                   mentions(R"("tick": null)"));
    }
    for (const std::string flags : {"--ignore Position.y", "--tolerance 0.2", "--from 0 --to 99"}) {
        CHECK_THAT(output("stele diverge good off " + flags, 1), mentions("tick 15"));
    }
    CHECK(output("stele diff good@15 off@15 --tolerance 1").empty());
    for (const std::string command : {"diverge", "diff"}) {
        CHECK_THAT(trouble("stele " + command + " good good --ignore Positoin"),
                   mentions("did you mean \"Position\"?"));
        CHECK_THAT(trouble("stele " + command + " good off --tolerance nan"),
                   mentions("from 0 up"));
    }
}

TEST_CASE_METHOD(Runs, "diverge says when the cause may be before the ticks that it compared",
                 "[tool]") {
    record("off", nudge);
    CHECK_THAT(output("stele diverge good off --from 16", 1),
               mentions("the cause may be earlier") && !mentions("inputs are the same"));
    CHECK_THAT(output("stele diverge good off --from 16 --json", 1),
               mentions(R"("may_be_earlier": true)"));
    CHECK_THAT(output("stele diverge good off --from 15", 1), !mentions("earlier"));
}

TEST_CASE_METHOD(Runs, "a damaged mark is trouble, but keeps no command from the ticks", "[tool]") {
    REQUIRE(run("stele mark good sound && stele mark good sound").status == 0);
    fuzz::Sqlite(*this / "good").run("UPDATE marks SET name = 'x' WHERE tick = 12");
    for (const std::string command : {"log good", "replay good", "copy good -o saved"}) {
        const Outcome outcome = run("stele " + command);
        CHECK(outcome.status == 2);
        CHECK_THAT(outcome.err, mentions("its marks fail their checksum"));
        CHECK_THAT(outcome.out, mentions("19"));
    }
    CHECK_THAT(output("stele log saved --marks --json"),
               mentions(R"("marks": ["sound"])") && !mentions("\"tick\": 12"));
}

TEST_CASE_METHOD(Runs, "a file size limit is an error that names it, and leaves nothing behind",
                 "[tool]") {
    const std::vector<std::string> before = names();
    CHECK_THAT(trouble("ulimit -f 20; stele copy good -o other"), mentions("File too large"));
    CHECK_THAT(trouble("ulimit -f 20; stele record other a.stele"), mentions("File too large"));
    CHECK(names() == before);
}

TEST_CASE_METHOD(Runs, "diverge says when the inputs differed first", "[tool]") {
    record("off", [](stele::World& world, stele::Step& step, stele::Tick tick) {
        if (tick == 13) step.add(Input{0, 5});
        nudge(world, step, tick);
    });
    CHECK_THAT(
        output("stele diverge good off", 1),
        mentions("the inputs differ first, at tick 13:\n  - Input {dx: 1, dy: 0} of player 2\n"
                 "  + Input {dx: 0, dy: 5}, Input {dx: 1, dy: 0} of player 2\n"));
    CHECK_THAT(output("stele diverge good off --json", 1), mentions(R"("inputs": {"tick": 13)"));
    CHECK_THAT(output("stele diverge good off --ignore Input", 1), mentions("inputs are the same"));
}

TEST_CASE_METHOD(Runs, "no overlap, or a stretch that cannot be read, is never an all-clear",
                 "[tool]") {
    record("later", {}, 20);
    CHECK(trouble("stele diverge good later") ==
          "stele: the journals have no tick in common; good: holds ticks 10 to 19; later: holds "
          "ticks 20 to 29\n");
    record("bad", {});
    spoil("bad", 11);
    CHECK_THAT(trouble("stele diverge good bad"), mentions("bad: ticks 11 to 1"));
    CHECK_THAT(trouble("stele diverge bad good --from 12"), mentions("cannot be read"));
    const Outcome verified = run("stele verify bad --json");
    CHECK(verified.status == 2);
    CHECK_THAT(verified.out, mentions(R"("unreadable": [{"first_tick": 11, "last_tick": 1)"));
    CHECK_THAT(verified.err, mentions("bad: ticks 11 to 1") && mentions("checksum"));
}

TEST_CASE_METHOD(Runs, "the commands work from the keyframe after a damaged stretch", "[tool]") {
    spoil("good", 11);
    const std::string next = std::to_string(
        stele::Journal::open(*this / "good", {.read_only = true})->damage()->at(0).ticks.end);
    CHECK_THAT(output("stele replay good --from " + next),
               mentions("starts with 3 entities") && mentions("== tick 19"));
    CHECK_THAT(output("stele history good 2v0 Health --from " + next), mentions("hp: 22"));
    CHECK_THAT(output("stele trim good --from " + next + " && stele verify good"), mentions("ok"));
}

TEST_CASE_METHOD(Runs, "copy and trim keep the ticks' numbers and marks", "[tool]") {
    CHECK(output("stele copy good --from 'a hit @ last' --to 15 -o part") ==
          "copied ticks 12 to 15\n");
    CHECK(output("stele diverge good part && stele diff 'part@a hit @ last' good@12") ==
          "compared ticks 12 to 15\nonly the first has ticks 10 to 11, 16 to 19\nthe worlds do not "
          "differ\n");
    const std::string part = read("part");
    CHECK_THAT(trouble("stele copy good -o part"), mentions("part: it is there already"));
    CHECK_THAT(trouble("stele copy good --to 20 -o other"), mentions("no tick 20"));
    CHECK((read("part") == part));

    CHECK_THAT(trouble("stele trim good"), mentions("say which ticks to keep"));
    CHECK_THAT(trouble("stele trim good --last 0"), mentions("from 1 up"));
    CHECK(output("stele trim good --last 7 --json") == "{\"first_tick\": 13, \"last_tick\": 19}\n");
    CHECK(output("stele trim good --to 15 && stele verify good") ==
          "kept ticks 13 to 15\ngood: ok, 3 ticks\n");
    CHECK(output("stele diff good part").empty());
    CHECK(names() == std::vector<std::string>{"a.stele", "b.stele", "good", "part", "run"});
}

TEST_CASE_METHOD(Runs, "copy --salvage saves what can be read, and lists what was lost", "[tool]") {
    CHECK(output("stele copy --salvage good -o whole") == "saved ticks 10 to 19\n");
    spoil("good", 11);
    fuzz::Sqlite(*this / "good").run("DELETE FROM checkpoints WHERE tick = 19");
    const stele::TickRange lost =
        stele::Journal::open(*this / "good", {.read_only = true})->damage()->at(0).ticks;
    const std::string next = std::to_string(lost.end);
    CHECK_THAT(trouble("stele copy good -o saved"), mentions("`stele copy --salvage`"));
    CHECK_THAT(output("stele copy --salvage good -o saved", 2),
               mentions("saved ticks 10, " + next + " to 19\nlost " + to_string(lost) + ": ") &&
                   mentions("\nlost the checkpoints of tick 19: "));
    CHECK_THAT(output("stele verify saved"), mentions(to_string(lost) + " not recorded"));
    CHECK(output("stele diff saved whole").empty());
    CHECK_THAT(output("stele copy --salvage good --from 11 -o part --json", 2),
               mentions(R"({"saved": [{"first_tick": )" + next) &&
                   mentions(R"("lost": [{"first_tick": 11, )") &&
                   mentions(R"("lost_checkpoints": [{"first_tick": 19, )"));
    CHECK(output("stele copy --salvage good --to 10 -o start") == "saved tick 10\n");
    CHECK_THAT(trouble("stele copy --salvage good --from 11 --to 11 -o none"),
               mentions("no tick can be saved"));
    CHECK_THAT(trouble("stele copy --salvage a.stele -o none"), mentions("it is a .stele file"));
    CHECK_FALSE(std::filesystem::exists(*this / "none"));
}

TEST_CASE_METHOD(Runs, "a journal without its first page is read, but not written", "[tool]") {
    const std::string bytes = read("good").replace(0, 4096, 4096, GENERATE('\0', '{'));
    write("bad", bytes);
    const auto compared = run("stele diff bad@15 good@15");
    CHECK((compared.status == 0 && compared.out.empty()));
    CHECK_THAT(compared.err, mentions("its first page"));
    CHECK_THAT(trouble("stele verify bad"), mentions("its first page"));
    for (const std::string command :
         {"record bad a.stele", "mark bad x", "trim bad --last 1", "copy bad -o saved"}) {
        CHECK_THAT(trouble("stele " + command), mentions("`stele copy --salvage`"));
    }
    CHECK((read("bad") == bytes));
    CHECK_THAT(output("stele copy --salvage bad -o saved", 2), mentions("saved ticks 10 to 19\n"));
    CHECK(output("stele log saved --checkpoints") == output("stele log good --checkpoints"));
}

TEST_CASE_METHOD(Runs, "copy thins a journal, which record and trim then take", "[tool]") {
    CHECK(output("stele copy good --inputs-only --keyframe-every 5 -o thin") ==
          "copied ticks 10 to 19\n");
    CHECK(output("stele diff thin@17 good@17").empty());
    CHECK_THAT(trouble("stele hash thin@16"), mentions("only its inputs"));
    CHECK(output("stele record thin a.stele b.stele && stele diff thin@20 a.stele") ==
          "recorded ticks 20 to 21\n");
    CHECK(output("stele trim thin --from 14 && stele verify thin") ==
          "kept ticks 12 to 21\nthin: ok, 10 ticks\n");
    CHECK_THAT(trouble("stele copy good --keyframe-every 5 -o x"), mentions("--inputs-only"));
    CHECK_THAT(trouble("stele copy good --inputs-only --keyframe-every 0 -o x"),
               mentions("from 1 up"));
    CHECK_THAT(trouble("stele copy good --inputs-only --salvage -o x"), mentions("--salvage"));
}

TEST_CASE_METHOD(Runs, "long work shows progress on a terminal, and only there", "[tool]") {
    stele::Journal journal = *stele::Journal::open(*this / "long", {.commit_every = 0});
    const stele::Snapshot world = small_world();
    for (int tick = 0; tick < 3000; ++tick) journal.record(world).value();
    REQUIRE(journal.close());
    // The command's output fills its pipe, and waits there for longer than progress is held back.
    const std::string slowly = "stele log long | (read -r line; sleep 0.4; cat >/dev/null)";
    CHECK(output(slowly).empty());
    const std::string shown =
        output(R"(python3 -c 'import pty; pty.spawn(["sh", "-c", ")" + slowly + "\"])' </dev/null");
    CHECK_THAT(shown, mentions("\rlisting ticks: ") && mentions(" of 3000 ("));
    CHECK(shown.ends_with(" \r"));
}

} // namespace test::tool
