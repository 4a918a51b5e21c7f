// Bugs planted in a tiny game, and how each of the three comparisons names them.
#include "journal/playback.hpp"

namespace test::playback::desync {

using stele::Comparison;
using stele::DiffFilter;

/// Runs at the end of each system.
using Bug = std::function<void(World&, std::string_view system, Tick tick)>;
const Entity victim(2, 0);

stele::Play game(const Bug& bug = {}) {
    return [bug](World& world, Step& step) {
        const Tick tick = ++world.edit_resource<Clock>().turn;
        const auto done = [&](std::string_view system) {
            if (bug) bug(world, system, tick);
            step.checkpoint(system);
        };
        world.query<Velocity>().each([&](Velocity& speed) { speed.x = step.input<Input>()->dx; });
        done("steer");
        world.query<Position, const Velocity>().each(
            [](Position& position, const Velocity& speed) { position.x += speed.x; });
        done("move");
        world.query<Health>().each([](Health& health) { health.hurt = false; });
        done("heal");
    };
}

Bug at_move(Tick when, const std::function<void(World&)>& action) {
    return [=](World& world, std::string_view system, Tick tick) {
        if (tick == when && system == "move") action(world);
    };
}

Bug drift(Tick when, float by = 1) {
    return at_move(when, [=](World& world) { world.edit<Position>(victim)->y += by; });
}

/// Such as `5 steer>move 2:Position.y`, with `end` before changes that are at the tick's end.
std::string verdict(const stele::Result<Comparison>& comparison) {
    if (!comparison.has_value()) return failure(comparison);
    if (!comparison->mismatch) return "same";
    const stele::Mismatch& found = *comparison->mismatch;
    std::string text = std::to_string(found.tick) + ' ' + found.agreed + '>' + found.checkpoint;
    if (!found.at_checkpoint) text += " end";
    for (const stele::Change& change : found.changes) {
        text +=
            ' ' + std::to_string(change.entity.index()) + ':' + change.type + '.' + change.field;
    }
    return text;
}

World new_game() {
    stele::Schema schema = game_schema();
    schema.transient("view").component<int>("Cache");
    World world(schema);
    world.spawn_many(3, Position{}, Velocity{}, Health{});
    return world;
}

struct Run {
    Bug bug{};
    Checkpoints keep = Checkpoints::worlds;
    /// Played, but not recorded.
    TickRange gap{};
    /// Where the player does something else.
    Tick swerve = 0;
    /// With worlds at ticks 0, 4 and 8.
    bool inputs_only = false;
};

struct Desync {
    Folder folder;
    World world = new_game();
    int runs = 0;

    /// Ticks 0 to 9, in a file named by the number of the run.
    Journal record(const Run& run = {}) {
        Journal journal = *Journal::open(
            folder / std::to_string(++runs),
            {.commit_every = 0, .inputs_only = run.inputs_only, .keyframe_every = 4});
        World played = new_game();
        for (Tick tick = 0; tick < 10; ++tick) {
            Step step(played, run.keep);
            if (tick != 0) game(run.bug)(played, step.add(Input{1, tick == run.swerve ? 1.F : 0}));
            if (run.gap.contains(tick)) continue;
            if (journal.status().next != tick) journal.resume(tick).value();
            journal.record(played.snapshot(), step).value();
        }
        journal.flush().value();
        return journal;
    }

    /// What `diverge` and `resimulate` both say.
    std::string compare(const Bug& bug, Checkpoints keep, const DiffFilter& filter = {}) {
        const Journal good = record({.keep = keep});
        std::string found = verdict(diverge(good, record({bug}), {.filter = filter}));
        CHECK(verdict(resimulate(good, world, game(bug), {.filter = filter})) == found);
        return found;
    }

    std::string sync(const Bug& bug, const DiffFilter& filter = {}) {
        std::string found = "same";
        for (Tick tick = 1; tick < 10 && found == "same"; ++tick) {
            Step step(world);
            found = verdict(sync_test(world, step.add(Input{1, 0}), game(bug), tick, filter));
        }
        return found;
    }
};

TEST_CASE_METHOD(Desync, "a game without bugs passes every comparison", "[journal]") {
    CHECK(sync({}) == "same");
    CHECK(world.snapshot().hash() == record().at(9)->hash());
    CHECK(compare({}, Checkpoints::worlds) == "same");
}

TEST_CASE_METHOD(Desync, "a desync is named by tick, system, entity and field", "[journal]") {
    CHECK(compare(drift(5), Checkpoints::worlds) == "5 steer>move 2:Position.y");
    CHECK(compare(drift(5), Checkpoints::hashes) == "5 steer>move end 2:Position.y");
    CHECK(compare(drift(9), Checkpoints::off) == "9 > end 2:Position.y");
    const Comparison found = *resimulate(record(), world, game(drift(1)));
    CHECK(to_string(found.compared) == "tick 1");
    CHECK(found.mismatch.value().changes.begin()->after == Value(1.0F));
}

TEST_CASE_METHOD(Desync, "a difference that heals is found, even within a tick", "[journal]") {
    const Bug hurt = at_move(4, [](World& now) { now.edit<Health>(victim)->hurt = true; });
    CHECK(compare(hurt, Checkpoints::worlds) == "4 steer>move 2:Health.hurt");
    CHECK(compare(hurt, Checkpoints::hashes) == "4 steer>move end");
    CHECK(compare(hurt, Checkpoints::off) == "same");
    const Bug there_and_back = [](World& now, std::string_view system, Tick tick) {
        drift(3)(now, system, tick);
        drift(6, -1)(now, system, tick);
    };
    const Comparison found = *diverge(record(), record({there_and_back}));
    CHECK(verdict(found) == "3 steer>move 2:Position.y");
    CHECK(found.healed == 6U);
    CHECK(diverge(record(), record({hurt}))->healed == 4U);
    CHECK_FALSE(diverge(record(), record({drift(3)}))->healed);
}

TEST_CASE_METHOD(Desync, "a checkpoint that a filter cannot judge is told of", "[journal]") {
    const Bug hurt = at_move(4, [](World& now) { now.edit<Health>(victim)->hurt = true; });
    const Comparison found = *diverge(record({.keep = Checkpoints::hashes}), record({hurt}),
                                      {.filter = {.tolerance = 0}});
    CHECK_FALSE(found.mismatch);
    CHECK_FALSE(found.agree());
    CHECK(found.unjudged == Ranges{{4, 5}});
    CHECK_THAT(to_text(found), mentions(R"(not judged)") && mentions(R"("move" of tick 4)") &&
                                   !mentions("do not differ"));
}

TEST_CASE_METHOD(Desync, "a type that nothing uses hides no checkpoint", "[journal]") {
    const Bug hurt = at_move(4, [](World& now) { now.edit<Health>(victim)->hurt = true; });
    REQUIRE(world.extend(stele::Schema().component("Unused")));
    CHECK(verdict(resimulate(record({.keep = Checkpoints::hashes}), world, game(hurt))) ==
          "4 steer>move end");
}

TEST_CASE_METHOD(Desync, "peers have the same step whichever player they add first", "[journal]") {
    Step host(world);
    Step guest(world);
    host.add(Input{1, 0}, 0).add(Input{2, 0}, 1).add(Input{3, 0}, 1);
    guest.add(Input{2, 0}, 1).add(Input{1, 0}, 0).add(Input{3, 0}, 1);
    CHECK(std::ranges::equal(host.inputs(), guest.inputs()));
    CHECK(guest.input<Input>(1)->dx == 2);
}

TEST_CASE_METHOD(Desync, "a scan that a trim overtakes says so", "[journal]") {
    Journal journal = record();
    const auto trim = [&](const stele::ReplayedTick&) { journal.trim_to_last(2).value(); };
    CHECK(code_of(replay(journal, trim)) == ErrorCode::stale);
}

TEST_CASE_METHOD(Desync, "different inputs are told unless the worlds parted first", "[journal]") {
    const Tick swerve = GENERATE(3U, 5U, 6U);
    const Comparison found = *diverge(record(), record({.bug = drift(5), .swerve = swerve}));
    CHECK(found.mismatch.value().tick == 5);
    CHECK((found.inputs ? found.inputs->tick : 0) == (swerve <= 5 ? swerve : 0));
    CHECK_THAT(to_text(found), mentions(swerve <= 5 ? "inputs differ first" : "are the same"));
}

TEST_CASE_METHOD(Desync, "a comparison covers the ticks that are held, and needs some",
                 "[journal]") {
    const Journal holed = record({.bug = drift(4), .gap = {3, 6}});
    const Comparison found = *diverge(record({.gap = {0, 1}}), holed, {.ticks = {0, 9}});
    CHECK(to_string(found.compared) == "ticks 1 to 2, 6 to 8");
    CHECK(verdict(found) == "6 >steer 2:Position.y");
    CHECK((found.only_first == Ranges{{3, 6}} && found.only_second == Ranges{{0, 1}}));
    CHECK_THAT(to_text(found),
               mentions("only the first has ticks 3 to 5\nonly the second has tick 0\n"));
    CHECK(to_text(*resimulate(holed, world, game())) ==
          "compared ticks 1 to 2, 7 to 9\nthe worlds do not differ\n");
    CHECK_THAT(verdict(diverge(record({.gap = {0, 5}}), record({.gap = {5, 10}}))),
               mentions("no tick in common"));
    CHECK(code_of(diverge(holed, holed, {.ticks = {3, 6}})) == ErrorCode::not_found);
    CHECK(code_of(resimulate(holed, world, game(), {.ticks = {2, 7}})) == ErrorCode::not_found);
}

TEST_CASE_METHOD(Desync, "damage anywhere in either journal is never an all-clear", "[journal]") {
    const std::string edit = GENERATE("UPDATE ticks SET data = zeroblob(length(data))",
                                      "UPDATE checkpoints SET data = zeroblob(length(data))",
                                      "UPDATE ticks SET hash = 1", "DELETE FROM ticks");
    const Tick tick = GENERATE(2U, 9U);
    CAPTURE(edit, tick);
    const Journal hurt = record();
    sql(folder / "1", edit + " WHERE tick = " + std::to_string(tick));
    const Journal other = record({drift(5)});
    CHECK(code_of(diverge(hurt, hurt)) == ErrorCode::damaged);
    for (const auto& found : {diverge(hurt, other), diverge(other, hurt)}) {
        REQUIRE(code_of(found) == ErrorCode::damaged);
        CHECK((failure(found).find("first differ at tick 5") != std::string::npos) == (tick > 5));
    }
    CHECK(code_of(resimulate(hurt, world, game())) == ErrorCode::damaged);
}

TEST_CASE_METHOD(Desync, "a filter passes over what it is told to, and no more", "[journal]") {
    const auto keep = GENERATE(Checkpoints::hashes, Checkpoints::worlds);
    const Bug two = [](World& now, std::string_view system, Tick tick) {
        drift(2, 0.25F)(now, system, tick);
        if (tick == 7 && system == "heal") now.edit<Health>(victim)->hp = 1;
    };
    // A hash cannot tell an ignored difference from another, so it names no system.
    const char* later =
        keep == Checkpoints::worlds ? "7 move>heal 2:Health.hp" : "7 > end 2:Health.hp";
    CHECK(compare(two, keep, {.ignore = {"Position.y"}}) == later);
    CHECK(compare(two, keep, {.tolerance = 0.25}) == later);
    CHECK_THAT(compare(two, keep, {.tolerance = 0.2}), mentions("2:Position.y"));
    CHECK(compare(two, keep, {.ignore = {"Position", "Health"}}) == "same");
    const Bug shuffle = at_move(3, [](World& now) {
        now.add<Frozen>(victim);
        now.remove<Frozen>(victim);
    });
    CHECK_THAT(compare(shuffle, keep), mentions("3 steer>move"));
    CHECK(compare(shuffle, keep, {.ignore_layout = true}) == "same");
}

TEST_CASE_METHOD(Desync, "a misspelt name in a filter is an error", "[journal]") {
    const DiffFilter filter{.ignore = {"Postion.y"}};
    const auto advice = Catch::Matchers::Matches(".*Postion.*did you mean.*Position.*");
    CHECK_THAT(compare({}, Checkpoints::off, filter), advice);
    CHECK_THAT(sync({}, filter), advice);
    CHECK_THAT(failure(replay(record(), [](auto&&...) {}, {.filter = filter})), advice);
}

TEST_CASE_METHOD(Desync, "the sync test finds state that a rollback does not undo", "[journal]") {
    int outside = 0;
    const bool transient = GENERATE(false, true);
    world.add(victim, 0);
    const Bug bug = at_move(4, [&](World& now) {
        now.edit<Health>(victim)->hp = ++(transient ? *now.edit<int>(victim) : outside);
    });
    CHECK(sync(bug) == "4 steer>move 2:Health.hp");
    CHECK(world.get<Health>(victim)->hp == 2);
    Step foreign(world);
    World other = new_game();
    CHECK_THAT(misuse([&] { (void)sync_test(other, foreign, game(), 0); }), mentions("another"));
}

TEST_CASE_METHOD(Desync, "a twin plays along, and the world is never restored", "[journal]") {
    World twin = new_game();
    int restores = 0;
    int outside = 0;
    world.on_restore([&] { ++restores; });
    const Bug bug = at_move(4, [&](World& now) { now.edit<Health>(victim)->hp = ++outside; });
    const auto check = [&](Tick tick, const DiffFilter& filter = {}) {
        Step step(world);
        const auto found = sync_test(world, twin, step.add(Input{1, 0}), game(bug), tick, filter);
        CHECK(step.checkpoints().size() == 3);
        return verdict(found);
    };
    const Journal good = record();
    for (Tick tick = 1; tick < 4; ++tick) CHECK(check(tick) == "same");
    CHECK(world.snapshot().hash() == good.at(3)->hash());
    const bool ignored = GENERATE(false, true);
    CHECK((ignored ? check(4, {.ignore = {"Health.hp"}}) : check(4)) ==
          (ignored ? "same" : "4 steer>move 2:Health.hp"));
    CHECK((world.get<Health>(victim)->hp == 1 && restores == 0));

    Step step(world);
    World other(game_schema().component("Extra"));
    CHECK_THAT(misuse([&] { (void)sync_test(world, world, step, game(), 0); }), mentions("second"));
    CHECK_THAT(misuse([&] { (void)sync_test(world, other, step, game(), 0); }), mentions("schema"));
}

TEST_CASE_METHOD(Desync, "hashes find a desync in input journals, and the next world shows it",
                 "[journal]") {
    const Journal bad = record({.bug = drift(5), .inputs_only = true});
    const Journal good = record({.inputs_only = GENERATE(false, true)});
    CHECK(diverge(good, record({.inputs_only = true}))->agree());
    for (const TickRange ticks : {TickRange{0, 10}, TickRange{5, 6}}) {
        const Comparison found = *diverge(good, bad, {.ticks = ticks});
        CHECK(verdict(found) == "5 steer>move end 2:Position.y");
        CHECK(found.mismatch.value().changes_at == 8U);
        CHECK_FALSE(found.mismatch.value().may_be_earlier);
        CHECK_THAT(to_text(found), mentions("both have a world is 8"));
    }
    const Comparison late = *diverge(record({.bug = drift(9), .inputs_only = true}), good);
    CHECK(verdict(late) == "9 steer>move end");
    CHECK_FALSE(late.mismatch.value().changes_at);
    CHECK_THAT(to_text(late), mentions("no recorded world") && !mentions("ends the same"));
}

TEST_CASE_METHOD(Desync, "a filter judges an input journal only at its stored worlds",
                 "[journal]") {
    const Journal good = record({.keep = Checkpoints::off, .inputs_only = true});
    const Journal bad = record({drift(5)});
    for (const std::string ignored : {"Position", "Health"}) {
        const stele::ReplayOptions options{.filter = {.ignore = {ignored}}};
        for (const Comparison& found :
             {*diverge(good, bad, options), *resimulate(good, world, game(drift(5)), options)}) {
            CHECK((found.doubt.value().tick == 5 && found.doubt.value().checkpoint.empty()));
            CHECK_FALSE(found.agree());
            if (ignored == "Position") {
                CHECK((!found.mismatch && found.unjudged == Ranges{{5, 8}, {9, 10}}));
            } else {
                CHECK(verdict(found) == "8 > end 2:Position.y");
                CHECK(found.mismatch.value().may_be_earlier);
            }
        }
    }
}

TEST_CASE_METHOD(Desync, "an input journal is re-simulated from the keyframe before the range",
                 "[journal]") {
    const Journal journal = record({.inputs_only = true});
    CHECK(to_text(*resimulate(journal, world, game(), {.ticks = {6, 8}})) ==
          "compared ticks 5 to 7\nthe worlds do not differ\n");
    if (GENERATE(false, true)) REQUIRE(world.extend(stele::Schema().component("Unused")));
    const Comparison found = *resimulate(journal, world, game(drift(6)));
    CHECK(verdict(found) == "6 steer>move end");
    CHECK_FALSE(found.mismatch.value().changes_at);
    CHECK(verdict(resimulate(journal, world, game(drift(8)))) == "8 steer>move end 2:Position.y");
}

TEST_CASE_METHOD(Desync, "an entity's history has its changes, also across a gap", "[journal]") {
    const Journal journal = record({.bug = drift(4), .gap = {3, 6}});
    const auto history = [&](TickRange ticks) {
        std::string text;
        const auto visit = [&](const stele::ReplayedTick& replayed) {
            const auto& [info, changes, start] = replayed;
            text += ' ' + std::to_string(info.tick);
            for (const stele::Change& change : changes) text += change.field;
        };
        replay(journal, visit, {ticks, {.only = {"Position"}, .entities = {victim}}}).value();
        return text;
    };
    CHECK(history({0, 8}) == " 0 1x 2x 6xy 7x");
    CHECK(history({4, 99}) == " 6xy 7x 8x 9x");
    CHECK_THAT(misuse([&] { history({3, 6}); }), mentions("there is no tick in that range"));
}

} // namespace test::playback::desync
