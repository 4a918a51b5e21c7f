// Getting the worlds of an input journal back, and making one from a full journal.
#include "journal/playback.hpp"

#include <random>

namespace test::playback::input_journals {

using Ticks = std::vector<Tick>;

struct InputJournal {
    Folder folder;
    World world{game_schema()};
    int plays = 0;
    /// Where the game goes wrong; 0 for nowhere.
    std::uint32_t bug = 0;
    stele::Play play = [this](World& now, Step& step) {
        ++plays;
        const std::uint32_t turn = ++now.edit_resource<Clock>().turn;
        if (turn % 7 == 0) now.spawn(Position{});
        step.checkpoint("spawn");
        const float by = step.input<Input>()->dx + (turn == bug ? 1.F : 0);
        now.query<Position>().each([&](Position& at) { at.x += by; });
        step.checkpoint("move");
    };
    Journal full = record("full", {});
    /// With worlds at 0, 20, 25, 45, 55, 75 and 79.
    Journal small = record("small", {.inputs_only = true, .keyframe_every = 20});

    /// Ticks 0 to 79 but for 50 to 54, with a mark at 25 and other metadata from 30 on.
    Journal record(const std::string& name, stele::JournalOptions options) {
        options.commit_every = 0;
        Journal journal = *Journal::open(folder / name, options);
        World game(game_schema());
        game.spawn(Position{});
        for (Tick tick = 0; tick < 80; ++tick) {
            Step step(game);
            if (tick != 0) play(game, step.add(Input{static_cast<float>(tick % 5), 0}));
            if (tick >= 50 && tick < 55) continue;
            if (tick == 55) journal.resume(tick).value();
            journal.record(game.snapshot().with_metadata({{"level", tick < 30 ? "a" : "b"}}), step)
                .value();
            if (tick == 25) journal.mark("boss").value();
        }
        journal.mark("end").value();
        journal.close().value();
        return open(name);
    }

    [[nodiscard]] Journal open(const std::string& name) const {
        return *Journal::open(folder / name, {.read_only = true});
    }

    JournalCursor playing() {
        JournalCursor cursor = *small.cursor();
        cursor.play_with(world, play);
        return cursor;
    }

    void check(const Snapshot& got, Tick tick) const {
        const Snapshot wanted = *full.at(tick);
        CAPTURE(tick);
        CHECK(got.hash() == wanted.hash());
        CHECK(got.metadata() == wanted.metadata());
    }

    static Ticks stored_ticks(const Journal& journal) {
        Ticks ticks;
        replay(journal, [&](const auto& tick) { ticks.push_back(tick.info.tick); }).value();
        return ticks;
    }
};

TEST_CASE_METHOD(InputJournal, "without the game, a cursor and a replay go over the stored worlds",
                 "[journal]") {
    JournalCursor cursor = *small.cursor();
    Ticks ticks{0};
    Ticks skipped;
    while (*cursor.next()) {
        check(cursor.snapshot(), ticks.emplace_back(cursor.tick()));
        skipped.push_back(cursor.info().skipped);
    }
    CHECK(ticks == Ticks{0, 20, 25, 45, 55, 75, 79});
    CHECK(skipped == Ticks{19, 4, 19, 4, 19, 3});
    CHECK(stored_ticks(small) == ticks);
    CHECK((*cursor.previous() && *cursor.previous() && *cursor.previous() && cursor.tick() == 45));
    CHECK(code_of(cursor.seek(30)) == ErrorCode::not_stored);
    CHECK(cursor.tick() == 45);

    const auto visit = [&](const stele::ReplayedTick& tick) {
        check(tick.changes.before(), 25);
        CHECK((tick.info.tick == 45 && tick.info.skipped == 19));
    };
    CHECK(replay(small, visit, {.ticks = {30, 50}}));
    CHECK(code_of(replay(small, visit, {.ticks = {30, 45}})) == ErrorCode::not_stored);
}

TEST_CASE_METHOD(InputJournal, "with the game, a cursor gives what a full journal does",
                 "[journal]") {
    JournalCursor cursor = playing();
    JournalCursor model = *full.cursor();
    std::minstd_rand random(20);
    for (int move = 0; move < 300; ++move) {
        const auto choice = random() % 8;
        const Tick tick = random() % 82;
        if (choice == 0) {
            REQUIRE(cursor.seek(tick).has_value() == model.seek(tick).has_value());
        } else if (choice == 1) {
            world.spawn(Velocity{});
        } else {
            REQUIRE((choice < 5 ? *cursor.next() == *model.next()
                                : *cursor.previous() == *model.previous()));
        }
        REQUIRE(cursor.tick() == model.tick());
        check(cursor.snapshot(), model.tick());
        CHECK(cursor.info().inputs == model.info().inputs);
    }
}

TEST_CASE_METHOD(InputJournal, "a step through an input journal plays few ticks, either way",
                 "[journal]") {
    Journal journal = *Journal::open(folder / "long", {.commit_every = 0, .inputs_only = true});
    journal.record(world.snapshot()).value();
    for (int tick = 1; tick < 600; ++tick) {
        Step step(world, Checkpoints::off);
        play(world, step.add(Input{1, 0}));
        journal.record(world.snapshot(), step).value();
    }
    JournalCursor cursor = *journal.cursor();
    CHECK_FALSE(*cursor.next());
    cursor.play_with(world, play);
    plays = 0;
    while (*cursor.next()) continue;
    CHECK((cursor.tick() == 599 && std::exchange(plays, 0) == 599));
    while (*cursor.previous()) continue;
    CHECK(cursor.tick() == 0);
    CHECK(plays < 5 * 599);
}

TEST_CASE_METHOD(InputJournal, "a game that plays differently gets an error, and no world",
                 "[journal]") {
    JournalCursor cursor = playing();
    bug = 33;
    cursor.seek(32).value();
    const auto place = mentions(R"(small: the game does not play as recorded at tick 33, at the )"
                                R"(checkpoint "move", after "spawn")");
    CHECK_THAT(failure(cursor.next()), place);
    CHECK(code_of(cursor.seek(40)) == ErrorCode::conflict);
    check(cursor.snapshot(), 32);
    CHECK_THAT(failure(expand(small, world, play, folder / "out", {.ticks = {40, 42}})), place);
    CHECK_FALSE(exists(folder / "out"));
    cursor.seek(47).value();
    bug = 0;
    cursor.seek(40).value();
    check(cursor.snapshot(), 40);
}

TEST_CASE_METHOD(InputJournal, "a playing cursor takes nothing from a run that was rewound",
                 "[journal]") {
    Journal journal = *Journal::open(folder / "small", {.inputs_only = true});
    JournalCursor cursor = playing();
    cursor.seek(30).value();
    world.restore(*journal.rewind(25)).value();
    for (int tick = 26; tick < 35; ++tick) {
        Step step(world);
        play(world, step.add(Input{9, 0}));
        journal.record(world.snapshot(), step).value();
    }
    journal.flush().value();
    CHECK(code_of(cursor.next()) == ErrorCode::stale);
    cursor.seek(31).value();
    CHECK(cursor.snapshot().hash() == journal.info(31)->hash);
}

TEST_CASE_METHOD(InputJournal, "an expanded range is that of the full journal", "[journal]") {
    const TickRange range = GENERATE(TickRange{0, 99}, TickRange{25, 27}, TickRange{28, 58});
    expand(small, world, play, folder / "out", {.ticks = range}).value();
    const Journal out = open("out");
    CHECK(out.verify());
    const stele::Comparison found = *diverge(full, out, {.ticks = range});
    CHECK((found.agree() && !found.inputs && found.only_first.empty()));
    CHECK(*out.ranges() == found.compared);
    CHECK(out.marks()->size() == (range.contains(25) ? 1U : 0U) + (range.contains(79) ? 1U : 0U));
    for (const Tick tick : stored_ticks(out)) {
        check(*out.at(tick), tick);
        // No tick leads to the first after a gap.
        if (tick == 0 || tick == 55) continue;
        CHECK(out.checkpoints(tick)->at(0).world.value().hash() ==
              full.info(tick)->checkpoints.at(0).hash);
    }
    CHECK_THAT(failure(expand(small, world, play, folder / "out")), mentions("there already"));
    CHECK(code_of(expand(small, world, play, folder / "none", {.ticks = {50, 55}})) ==
          ErrorCode::not_found);
}

TEST_CASE_METHOD(InputJournal, "expanding keeps as much of the checkpoints as it is asked to",
                 "[journal]") {
    expand(small, world, play, folder / "off", {.checkpoints = Checkpoints::off}).value();
    expand(small, world, play, folder / "hashes", {.checkpoints = Checkpoints::hashes}).value();
    CHECK(open("off").checkpoints(3)->empty());
    CHECK_FALSE(open("hashes").checkpoints(3)->at(1).world);
}

TEST_CASE_METHOD(InputJournal, "a thinned journal is the one that the game would have recorded",
                 "[journal]") {
    thin(GENERATE(false, true) ? full : small, folder / "out", {.keyframe_every = 20}).value();
    const Journal out = open("out");
    CHECK(out.verify());
    CHECK(stored_ticks(out) == stored_ticks(small));
    CHECK((*out.ranges() == *full.ranges() && *out.marks() == *full.marks()));
    const stele::Comparison found = *diverge(full, out);
    CHECK((found.agree() && !found.inputs));
    CHECK(out.info(33)->checkpoints.size() == 2);
    JournalCursor cursor = *out.cursor();
    cursor.play_with(world, play);
    while (*cursor.next()) check(cursor.snapshot(), cursor.tick());
}

TEST_CASE_METHOD(InputJournal, "a thinned range starts with a world", "[journal]") {
    thin(full, folder / "a", {.ticks = {22, 48}}).value();
    CHECK(stored_ticks(open("a")) == Ticks{22, 25, 47});
    thin(small, folder / "b", {.ticks = {22, 48}}).value();
    CHECK(stored_ticks(open("b")) == Ticks{20, 25});
    CHECK(*open("b").ticks() == TickRange{20, 48});
}

TEST_CASE_METHOD(InputJournal, "damage to an input is an error for all that needs it",
                 "[journal]") {
    sql(folder / "small", "UPDATE ticks SET inputs = x'' WHERE tick = 30");
    CHECK(code_of(playing().seek(31)) == ErrorCode::damaged);
    CHECK(playing().seek(29));
    CHECK(playing().seek(46));
    CHECK(code_of(expand(small, world, play, folder / "out")) == ErrorCode::damaged);
    CHECK(code_of(thin(small, folder / "out")) == ErrorCode::damaged);
    CHECK(code_of(resimulate(small, world, play)) == ErrorCode::damaged);
    CHECK(code_of(diverge(full, small)) == ErrorCode::damaged);
    CHECK_FALSE(exists(folder / "out"));
}

TEST_CASE("an input journal stores its last world also after a trim", "[journal]") {
    const Folder folder;
    Journal journal = *Journal::open(folder / "run", {.inputs_only = true, .keyframe_every = 10});
    for (std::uint32_t turn = 0; turn < 26; ++turn) journal.record(at_turn(turn)).value();
    journal.trim_to_last(8).value();
    if (GENERATE(true, false)) {
        journal.mark("bug").value();
        CHECK(told(journal.at(25)) == "turn 25");
    }
    journal.close().value();
    const Journal closed = *Journal::open(folder / "run", {.read_only = true});
    CHECK(told(closed.at(25)) == "turn 25");
    CHECK(closed.verify());
}

} // namespace test::playback::input_journals
