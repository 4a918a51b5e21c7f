// A recording of version 1, in metres, under a game that has moved on to centimetres.
#include "journal/playback.hpp"

namespace test::playback::old_recordings {

// clang-format off
struct Place { int x = 0; };                  STELE_FIELDS(Place, x);
struct Push { int far = 0; };                 STELE_FIELDS(Push, far);
struct Spot { int along = 0, height = 5; };   STELE_FIELDS(Spot, was(along, "x"), height);
struct Move { int by = 0, boost = 1; };       STELE_FIELDS(Move, was(by, "far"), boost);
struct Nudge { std::uint8_t far = 0; };       STELE_FIELDS(Nudge, far);
// clang-format on

stele::Schema renamed() {
    stele::Schema schema;
    return schema.component<Spot>("Spot").was("Place").input<Move>("Move").was("Push");
}

stele::Schema in_centimetres(bool inputs_too = true) {
    return renamed().set_version(2).migration(2, [=](stele::Migration& save) {
        save.each("Spot",
                  [](Entity, Value& spot) { spot["along"] = spot["along"].as_int() * 100; });
        if (!inputs_too) return;
        save.each_input("Move", [](Value& move) { move["by"] = move["by"].as_int() * 100; });
    });
}

void walk(World& world, Step& step) {
    const Move move = *step.input<Move>(2);
    world.query<Spot>().each([&](Spot& spot) { spot.along += move.by * move.boost; });
    step.checkpoint("walk");
}

/// Tick n pushes by 100 n metres.
struct OldRecording {
    Folder folder;
    Journal journal = *Journal::open(folder / "old.journal");
    Entity walker;

    OldRecording() {
        World world(stele::Schema().component<Place>("Place").input<Push>("Push").set_version(1));
        walker = world.spawn(Place{});
        for (int tick = 0; tick < 5; ++tick) {
            Step step(world, tick % 2 == 0 ? Checkpoints::hashes : Checkpoints::worlds);
            world.edit<Place>(walker)->x += tick * 100;
            step.add(Push{tick * 100}, 2).checkpoint("walk");
            journal.record(world.snapshot(), step).value();
        }
    }
};

TEST_CASE_METHOD(OldRecording, "a cursor migrates an old tick's world and inputs", "[journal]") {
    const int scale = GENERATE(1, 100);
    World world(scale == 1 ? renamed().set_version(2) : in_centimetres());
    const JournalCursor cursor = *journal.cursor(2);
    cursor.restore(world).value();
    CHECK(world.get<Spot>(walker)->along == 300 * scale);
    CHECK(world.get<Spot>(walker)->height == 5);
    const Move move = *cursor.step(world)->input<Move>(2);
    CHECK((move.by == 200 * scale && move.boost == 1));
    CHECK(to_string(cursor.info().inputs.at(0)) == "Push {far: 200} of player 2");
    CHECK(to_text(*resimulate(journal, world, walk)) ==
          "compared ticks 1 to 4\nnot judged: ticks 2, 4, where hashes differ but the worlds were "
          "not kept; the first is the checkpoint \"walk\" of tick 2\n"
          "no difference was found in what could be judged\n");
}

TEST_CASE_METHOD(OldRecording, "re-simulation runs on across a game's update", "[journal]") {
    World world(in_centimetres());
    journal.cursor(4)->restore(world).value();
    Step step(world);
    walk(world, step.add(Move{7, 3}, 2));
    journal.record(world.snapshot(), step).value();
    CHECK_FALSE(resimulate(journal, world, walk)->mismatch);
    CHECK(world.get<Spot>(walker)->along == 100'021);
}

TEST_CASE_METHOD(OldRecording, "re-simulation finds a migration that forgot the inputs",
                 "[journal]") {
    World world(in_centimetres(false));
    const stele::Mismatch found = resimulate(journal, world, walk)->mismatch.value();
    CHECK((found.tick == 1 && found.checkpoint == "walk"));
    REQUIRE(found.changes.size() == 1);
    CHECK(found.changes.begin()->field == "along");
    CHECK(found.changes.begin()->before == Value(10'000));
}

TEST_CASE_METHOD(OldRecording, "an old input that no longer fits is an error with its place",
                 "[journal]") {
    World world(stele::Schema().component<Place>("Place").input<Nudge>("Push").set_version(2));
    CHECK(journal.cursor(2)->step(world)->input<Nudge>(2)->far == 200);
    const JournalCursor cursor = *journal.cursor(3);
    cursor.restore(world).value();
    CHECK(code_of(cursor.step(world)) == ErrorCode::schema_mismatch);
    const auto place = Catch::Matchers::Matches(".*old.journal: tick 3: .*Push.far.*");
    CHECK_THAT(failure(cursor.step(world)), place);
    CHECK_THAT(failure(resimulate(journal, world, walk, {.ticks = {2, 5}})), place);
}

TEST_CASE_METHOD(OldRecording, "an input or a field of one is not left out unasked", "[journal]") {
    const stele::Schema bare = stele::Schema().component<Place>("Place").set_version(2);
    World lacking(stele::Schema(bare).input<Move>("Shove"));
    const auto lost = mentions(R"(the input "Push" is in the save, but not in the schema)");
    CHECK_THAT(failure(journal.cursor(2)->step(lacking)), lost);
    CHECK_THAT(failure(resimulate(journal, lacking, walk)), lost);

    World other(stele::Schema(bare).input<Spot>("Push"));
    CHECK_THAT(failure(journal.cursor(2)->step(other)), mentions("Push.far is in the save"));
    World misspelt(renamed().set_version(2).migration(2, [](stele::Migration& save) {
        save.each_input("Move", [](Value& move) { (void)move.find("bye"); });
    }));
    CHECK_THAT(failure(journal.cursor(2)->step(misspelt)), mentions(R"("bye" is neither)"));
}

TEST_CASE_METHOD(OldRecording,
                 "inputs that the game has dropped are left out, and a newer "
                 "game's recording is refused",
                 "[journal]") {
    const stele::Schema bare = stele::Schema().component<Place>("Place").set_version(2);
    const auto drop = [](stele::Migration& save) { save.drop("Push"); };
    for (const stele::Schema& schema :
         {stele::Schema(bare).removed("Push"), stele::Schema(bare).accept_drops(),
          stele::Schema(bare).migration(2, drop),
          stele::Schema(bare).input<Push>("Push").migration(2, drop)}) {
        World later(schema);
        journal.cursor(1)->restore(later).value();
        CHECK(journal.cursor(2)->step(later)->inputs().empty());
    }
    World earlier(renamed());
    CHECK(code_of(journal.cursor(2)->step(earlier)) == ErrorCode::newer_game);
    CHECK(code_of(resimulate(journal, earlier, walk)) == ErrorCode::newer_game);
}

/// The same, with worlds only at ticks 0, 2 and 4.
struct OldInputs : OldRecording {
    Journal inputs = thinned();

    Journal thinned() {
        thin(journal, folder / "inputs", {.keyframe_every = 2}).value();
        return *Journal::open(folder / "inputs", {.read_only = true});
    }
};

TEST_CASE_METHOD(OldInputs, "an old input journal is judged at its stored worlds", "[journal]") {
    World world(in_centimetres());
    const stele::Comparison found = *resimulate(inputs, world, walk);
    CHECK((!found.mismatch && !found.agree()));
    CHECK(found.unjudged == Ranges{{1, 5}});
    CHECK(world.get<Spot>(walker)->along == 100'000);

    World forgetful(in_centimetres(false));
    const stele::Mismatch wrong = resimulate(inputs, forgetful, walk)->mismatch.value();
    CHECK((wrong.tick == 2 && wrong.may_be_earlier));
    CHECK(wrong.changes.begin()->before == Value(30'000));
}

TEST_CASE_METHOD(OldInputs, "a world whose hash a migration changes is not handed out unchecked",
                 "[journal]") {
    World world(in_centimetres());
    JournalCursor cursor = *inputs.cursor();
    cursor.play_with(world, walk);
    CHECK(code_of(cursor.seek(1)) == ErrorCode::schema_mismatch);
    CHECK_THAT(failure(cursor.next()), mentions("tick 1") && mentions("schema has changed"));
    CHECK(cursor.seek(2));
    CHECK(code_of(expand(inputs, world, walk, folder / "full")) == ErrorCode::schema_mismatch);
    CHECK_FALSE(exists(folder / "full"));
}

TEST_CASE_METHOD(OldInputs, "an update that leaves the hashes alone plays an old input journal",
                 "[journal]") {
    World world(
        stele::Schema().component<Place>("Place").input<Move>("Move").was("Push").set_version(2));
    const stele::Play play = [](World& now, Step& step) {
        now.query<Place>().each([&](Place& place) { place.x += step.input<Move>(2)->by; });
        step.checkpoint("walk");
    };
    CHECK(resimulate(inputs, world, play)->agree());
    expand(inputs, world, play, folder / "full").value();
    const Journal full = *Journal::open(folder / "full", {.read_only = true});
    CHECK(diverge(journal, full)->agree());
    CHECK(full.at(3)->schema() == journal.at(3)->schema());
    CHECK(full.info(3)->inputs == journal.info(3)->inputs);
    CHECK(full.checkpoints(3)->at(0).world.has_value());
}

} // namespace test::playback::old_recordings
