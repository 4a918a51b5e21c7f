#include "journal/playback.hpp"

namespace test::playback::questions {

using Op = stele::Change::Op;
using stele::Blame;
using stele::Cause;

constexpr Entity hero{1, 0};
constexpr Entity goblin{2, 0};
constexpr Entity sword{3, 0};
constexpr Entity bat{4, 0};

stele::Condition condition(std::string_view text) { return stele::Condition::parse(text).value(); }

template <class Items> Ranges ranges_of(const Items& items) {
    Ranges ranges;
    for (const auto& item : items) ranges.push_back(item.ticks);
    return ranges;
}

/// Ticks 0 to 39, with a keyframe every ten. The hero walks. The goblin is bitten at 12 and 25, and
/// healed at 14 and 25. A bat lives from 16 to 18, and the sword thaws at 33.
struct Cave {
    Folder folder;
    World world{game_schema()};
    stele::Play play = [](World& now, Step& step) {
        const std::uint32_t tick = ++now.edit_resource<Clock>().turn;
        now.edit<Position>(hero)->x += step.input<Input>()->dx;
        if (tick == 16) now.spawn(Name{"Bat"}, Health{false, 3});
        step.checkpoint("move");
        if (tick == 12 || tick == 25) now.edit<Health>(goblin)->hp -= 22;
        if (tick == 19) now.despawn(bat);
        if (tick == 21) now.relation<Likes>().add(hero, sword, {2});
        step.checkpoint("bite");
        if (tick == 14) now.edit<Health>(goblin)->hp = 30;
        if (tick == 25) now.edit<Health>(goblin)->hp += 1;
        if (tick == 33) now.remove<Frozen>(sword);
        step.checkpoint("heal");
        if (tick == 35) now.relation<Likes>().remove(goblin, hero);
    };
    Journal full = record("full", Checkpoints::worlds);

    Journal record(const std::string& name, Checkpoints keep, bool inputs_only = false,
                   TickRange gap = {}) const {
        Journal journal = *Journal::open(
            folder / name, {.commit_every = 0, .inputs_only = inputs_only, .keyframe_every = 10});
        World game(game_schema());
        game.restore(small_world()).value();
        game.edit_resource<Clock>().turn = 0;
        for (Tick tick = 0; tick < 40; ++tick) {
            Step step(game, keep);
            if (tick != 0) play(game, step.add(Input{static_cast<float>(tick), 0}));
            if (gap.contains(tick)) continue;
            if (tick != 0 && (tick == gap.end || tick % 10 == 0)) journal.resume(tick).value();
            journal.record(game.snapshot(), step).value();
        }
        journal.close().value();
        return *Journal::open(folder / name, {.read_only = true});
    }

    Journal spoiled(const std::string& change) const {
        record("bad", Checkpoints::off).close().value();
        sql(folder / "bad", change);
        return *Journal::open(folder / "bad", {.read_only = true});
    }

    static Cause cause(const Journal& journal, Tick tick, Entity entity, const std::string& name) {
        const Blame found = blame(journal, tick, entity, {.only = {name}}).value();
        REQUIRE(found.fields.size() == 1);
        return found.fields[0].cause.value();
    }
};

TEST_CASE_METHOD(Cave, "when gives the first tick, or every stretch", "[questions]") {
    const auto first = when(full, condition("Health.hp<10")).value();
    CHECK(ranges_of(first.stretches) == Ranges{{12, 13}});
    CHECK(first.stretches.at(0).entities == Entities{goblin});
    CHECK(first.unseen.empty());
    const auto all = [&](const std::string& text, stele::WhenOptions options = {}) {
        options.all = true;
        return ranges_of(when(full, condition(text), options).value().stretches);
    };
    CHECK(all("Health.hp<10") == Ranges{{12, 14}, {16, 19}, {25, 40}});
    CHECK(all("Health.hp<10", {.entities = {bat}}) == Ranges{{16, 19}});
    CHECK(all("Health.hp<10", {.ticks = {13, 27}}) == Ranges{{13, 14}, {16, 19}, {25, 27}});
    CHECK(all("Clock.turn>37") == Ranges{{38, 40}});
    CHECK(all("Health.hp>30").empty());
    CHECK_THAT(failure(when(full, condition("Helth.hp<10"))), mentions("Health"));
    CHECK_THAT(failure(when(full, condition("Frozen"), {.ticks = {40, 50}})),
               mentions("holds ticks 0 to 39"));

    Texts names;
    const auto visit = [&](const stele::Stretch& stretch, const Snapshot& then) {
        names.push_back(name_of(then, stretch.entities.at(0)));
    };
    CHECK(all("Health.hp<10", {.visit = visit}) == Ranges{{12, 14}});
    CHECK(names == Texts{"Goblin", "Bat", "Goblin"});
}

TEST_CASE_METHOD(Cave, "when says which ticks it did not look at", "[questions]") {
    const auto hurt = condition("Health.hp<10");
    SECTION("a gap") {
        const Journal gappy = record("gappy", Checkpoints::off, false, {11, 15});
        const auto found = when(gappy, hurt).value();
        CHECK(ranges_of(found.stretches) == Ranges{{16, 17}});
        CHECK(found.unseen.gaps == Ranges{{11, 15}});
        CHECK(when(gappy, hurt, {.ticks = {12, 14}}).value().unseen.gaps == Ranges{{12, 14}});
        CHECK(when(gappy, condition("Frozen")).value().unseen.empty());
        CHECK(ranges_of(when(gappy, condition("Frozen"), {.all = true}).value().stretches) ==
              Ranges{{0, 11}, {15, 33}});
    }
    SECTION("an input journal, unless it has the game") {
        const Journal small = record("small", Checkpoints::off, true);
        const auto found = when(small, hurt).value();
        CHECK(ranges_of(found.stretches) == Ranges{{30, 31}});
        CHECK(found.unseen.without_world == Ranges{{1, 10}, {11, 20}, {21, 30}});
        const auto played = when(small, world, play, hurt).value();
        CHECK(ranges_of(played.stretches) == Ranges{{12, 13}});
        CHECK(played.unseen.empty());
    }
    SECTION("damage") {
        const std::string change = GENERATE("UPDATE ticks SET data = zeroblob(length(data))",
                                            "UPDATE ticks SET hash = 1", "DELETE FROM ticks");
        const auto found = when(spoiled(change + " WHERE tick = 11"), hurt).value();
        CHECK(ranges_of(found.stretches) == Ranges{{25, 26}});
        CHECK(ranges_of(found.unseen.damaged) == Ranges{{11, 20}});
        CHECK_THAT(to_text(found.unseen), mentions("ticks 11 to 19 cannot be read"));
    }
}

TEST_CASE_METHOD(Cave, "blame gives the tick, the old value, the inputs and the systems",
                 "[questions]") {
    const Cause bite = cause(full, 13, goblin, "Health.hp");
    CHECK(bite.tick == 12);
    CHECK(bite.before == Value(30));
    CHECK(bite.after == Value(8));
    CHECK(to_string(bite.inputs.at(0)) == "Input {dx: 12, dy: 0}");
    CHECK(bite.system() == "bite");
    // It is 30 at the keyframes 10 and 20.
    CHECK(cause(full, 24, goblin, "Health.hp").tick == 14);
    CHECK(cause(full, 39, Entity(), "Clock").system() == "move");
    CHECK(to_text(blame(full, 30, goblin).value()) == R"(2v0 "Goblin" at tick 30
== tick 25  Input {dx: 25, dy: 0}
    Health.hp      30 -> 8  (by "bite")
    Health.hp      8 -> 9  (by "heal")
== unchanged since tick 0, the start of the recording
    Health.hurt    false
    Name.text      "Goblin"
    Likes -> 1v0 "Hero": amount  0.5
)");
    CHECK_THAT(failure(blame(full, 30, goblin, {.only = {"Health.pv"}})), mentions("\"pv\""));
    CHECK_THAT(failure(blame(full, 40, goblin)), mentions("there is no tick 40"));
}

TEST_CASE_METHOD(Cave, "blame finds what came and what went", "[questions]") {
    const auto told = [&](Tick tick, Entity entity, const std::string& name) {
        const Cause found = cause(full, tick, entity, name);
        return std::tuple(found.op, found.tick, found.system());
    };
    CHECK(told(18, bat, "Health.hp") == std::tuple(Op::spawn, 16, "move"));
    CHECK(told(39, bat, "Health.hp") == std::tuple(Op::despawn, 19, "bite"));
    CHECK(told(39, hero, "Likes") == std::tuple(Op::link, 21, "bite"));
    CHECK(told(39, sword, "Frozen") == std::tuple(Op::remove, 33, "heal"));
    CHECK(told(39, goblin, "Likes") == std::tuple(Op::unlink, 35, ""));
    CHECK_THAT(to_text(blame(full, 39, goblin, {.only = {"Likes"}}).value()),
               mentions("  - Likes -> 1v0 \"Hero\": amount  0.5  (after the last checkpoint)\n"));
    CHECK_THAT(failure(blame(full, 15, bat)), mentions("4v0 is not alive at tick 15"));
}

TEST_CASE_METHOD(Cave, "blame can be asked in pieces, and reads no further than it must",
                 "[questions]") {
    const auto piece = [&](TickRange ticks) {
        return blame(full, 24, goblin, {.ticks = ticks, .only = {"Health.hp"}}).value();
    };
    const Blame late = piece({15, 40});
    CHECK(!late.fields.at(0).cause);
    CHECK(late.earliest == 14);
    CHECK(!late.from_start);
    CHECK(piece({14, 15}).fields.at(0).cause.value().tick == 14);
    CHECK(piece({0, 14}).fields.at(0).cause.value().tick == 12);
    CHECK(piece({0, 40}).earliest == 10);
}

TEST_CASE_METHOD(Cave, "blame names a system only where it is shown, or with the game",
                 "[questions]") {
    const Journal hashes = record("hashes", Checkpoints::hashes);
    // Every checkpoint after the bite has the hash of the tick's end, but "move" changed things
    // too.
    CHECK(cause(hashes, 13, goblin, "Health.hp").writes.empty());
    // Here nothing else changed anything.
    CHECK(cause(hashes, 13, hero, "Position.x").system() == "move");

    const Journal bare = record("bare", Checkpoints::off);
    const Journal small = record("small", Checkpoints::off, true);
    CHECK(cause(bare, 13, goblin, "Health.hp").writes.empty());
    for (const Journal* journal : {&hashes, &bare, &small}) {
        for (const Entity entity : {Entity(), hero, goblin, sword, bat}) {
            CHECK(to_text(blame(*journal, world, play, 37, entity).value()) ==
                  to_text(blame(full, 37, entity).value()));
        }
    }
    const stele::Play other = [](World&, Step&) {};
    CHECK(blame(bare, world, other, 13, goblin).error().code() == ErrorCode::conflict);
}

TEST_CASE_METHOD(Cave, "blame does not name a tick that it did not see", "[questions]") {
    const stele::BlameOptions hp{.only = {"Health.hp"}};
    SECTION("an input journal") {
        const Journal small = record("small", Checkpoints::off, true);
        CHECK(blame(small, 31, goblin).error().code() == ErrorCode::not_stored);
        CHECK(to_text(blame(small, 30, goblin, hp).value()) == R"(2v0 "Goblin" at tick 30
== one of ticks 21 to 30
    Health.hp      30 -> 9
not looked at, since they have no stored world: ticks 21 to 29
)");
    }
    SECTION("a gap that hides a change and its undoing") {
        const Journal gappy = record("gappy", Checkpoints::off, false, {11, 15});
        const Blame found = blame(gappy, 24, goblin, hp).value();
        CHECK(!found.fields.at(0).cause);
        CHECK(found.unseen.gaps == Ranges{{11, 15}});
        CHECK(blame(gappy, 26, goblin, hp).value().unseen.empty());
    }
    SECTION("damage") {
        const Tick end = GENERATE(Tick{24}, Tick{30});
        const Journal bad =
            spoiled("DELETE FROM ticks WHERE tick >= 23 AND tick < " + std::to_string(end));
        const Blame found = blame(bad, 39, goblin, hp).value();
        CHECK(found.fields.at(0).cause.value().since == 22);
        CHECK(found.fields.at(0).cause.value().tick == 30);
        CHECK(found.fields.at(0).cause.value().inputs.empty());
        CHECK(ranges_of(found.unseen.damaged) == Ranges{{23, 30}});
    }
}

TEST_CASE("blame takes a list or a map as one field, or a part of it if asked", "[questions]") {
    const Folder folder;
    Journal journal = *Journal::open(folder / "run");
    World world(game_schema());
    const Entity owner = world.spawn(Bag{{hero, goblin}, {{"gold", 1}}});
    const auto tick = [&](const std::function<void(Bag&)>& change) {
        change(*world.edit<Bag>(owner));
        journal.record(world.snapshot()).value();
    };
    tick([](Bag&) {});
    tick([](Bag& bag) { bag.things[0] = sword; });
    tick([](Bag& bag) { bag.coins["gold"] = 2; });
    tick([](Bag& bag) { bag.things.push_back(bat); });
    tick([](Bag& bag) { bag.coins["tin"] = 5; });
    CHECK(Cave::cause(journal, 2, owner, "Bag.things").before == Value::list({hero, goblin}));
    CHECK(Cave::cause(journal, 4, owner, "Bag.things").tick == 3);
    CHECK(Cave::cause(journal, 4, owner, "Bag.things[0]").tick == 1);
    CHECK(!Cave::cause(journal, 4, owner, "Bag.things[2]").before);
    CHECK(Cave::cause(journal, 4, owner, "Bag.coins").tick == 4);
    CHECK(Cave::cause(journal, 4, owner, R"(Bag["coins"]["gold"])").tick == 2);
}

TEST_CASE("the questions follow a recording whose schema changes", "[questions]") {
    const Folder folder;
    Journal journal = *Journal::open(folder / "run");
    const stele::Field hp{"hp", stele::TypeKind::i32};
    const auto record = [&](std::vector<stele::Field> fields, int points) {
        World world(stele::Schema().component("Health", stele::Type::structure(std::move(fields))));
        world.set(world.spawn(), "Health", Value::object({{"hp", points}}));
        journal.record(world.snapshot()).value();
    };
    record({hp}, 9);
    record({hp}, 8);
    record({hp, {"armour", stele::TypeKind::u8}}, 8);
    record({hp}, 8);
    CHECK(ranges_of(when(journal, condition("Health.armour<1"), {.all = true}).value().stretches) ==
          Ranges{{2, 3}});
    CHECK_THAT(failure(when(journal, condition("Health.shield<1"))), mentions("shield"));
    CHECK(Cave::cause(journal, 3, hero, "Health.hp").tick == 1);
    CHECK(Cave::cause(journal, 2, hero, "Health.armour").op == Op::schema);
    CHECK(ranges_of(lives(journal, hero).value().lives) == Ranges{{0, 4}});
}

TEST_CASE_METHOD(Cave, "lives gives the ticks of an id or a name", "[questions]") {
    for (const auto& found : {lives(full, bat).value(), lives(full, "Bat").value()}) {
        REQUIRE(ranges_of(found.lives) == Ranges{{16, 19}});
        const stele::Life& life = found.lives[0];
        CHECK(std::tuple(life.entity, life.name, life.began, life.ended) ==
              std::tuple(bat, "Bat", true, true));
    }
    const stele::Life whole = lives(full, "Hero").value().lives.at(0);
    CHECK(std::tuple(whole.ticks, whole.began, whole.ended) ==
          std::tuple(TickRange{0, 40}, false, false));
    CHECK(lives(full, "bat").value().lives.empty());
    CHECK(lives(full, Entity(4, 1)).value().lives.empty());
    const auto cut = lives(record("gappy", Checkpoints::off, false, {18, 22}), bat).value();
    CHECK(ranges_of(cut.lives) == Ranges{{16, 18}});
    CHECK(!cut.lives.at(0).ended);
    CHECK(cut.unseen.gaps == Ranges{{18, 22}});
}

TEST_CASE("quick lives pass over ticks, but not those of a spawn, a despawn or a restore",
          "[questions]") {
    const Folder folder;
    Journal journal = *Journal::open(folder / "run", {.commit_every = 0});
    World world(game_schema());
    // So large that the recording does not count as short.
    world.edit<Terrain>(world.spawn(Terrain{}))->cells.resize(400'000);
    Snapshot saved;
    for (Tick tick = 0; tick < 70; ++tick) {
        if (tick == 13) world.spawn(Name{"Bat"});
        if (tick == 15) saved = world.snapshot();
        if (tick == 17 || tick == 46) world.despawn(goblin);
        if (tick == 25) world.spawn(Name{"Bat"});
        if (tick == 43) world.restore(saved).value();
        if (tick == 55) world.add(hero, Name{"Bat"});
        if (tick == 57) world.edit<Name>(hero)->text = "Map";
        if (tick != 0 && tick % 10 == 0) journal.resume().value();
        journal.record(world.snapshot()).value();
    }
    const auto quick = lives(journal, goblin, {.quick = true}).value();
    CHECK(ranges_of(quick.lives) == Ranges{{13, 17}, {43, 46}});
    CHECK(quick.unseen.passed_over == Ranges{{1, 10}, {21, 30}, {31, 40}, {51, 60}, {61, 69}});
    // No keyframe shows the name at 13 or at 55, and the answer says what it left out.
    const auto named = lives(journal, "Bat", {.quick = true}).value();
    CHECK(ranges_of(named.lives) == Ranges{{25, 43}, {43, 46}});
    CHECK(named.unseen.passed_over == Ranges{{1, 10}, {11, 20}, {31, 40}, {51, 60}, {61, 69}});
    CHECK(ranges_of(lives(journal, "Bat").value().lives) ==
          Ranges{{13, 17}, {25, 43}, {43, 46}, {55, 57}});
}

} // namespace test::playback::questions
