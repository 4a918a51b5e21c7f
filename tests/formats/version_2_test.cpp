// What format version 2 added, in the files that were saved with it.
#include "formats/branches.hpp"
#include "formats/caravan.hpp"
#include "formats/saved_files.hpp"

#include <sstream>

namespace test::formats {

using SinceVersion2 = FilesSince<2>;

TEST_CASE_METHOD(SinceVersion2, "saved standard types come back as themselves", "[formats]") {
    using namespace caravan;
    using namespace std::chrono;
    const stele::Snapshot saved = load(GENERATE("types/caravan.stele", "types/caravan.json"));
    CHECK(saved.schema().fingerprint() == schema().fingerprint());
    stele::World world(schema());
    stele::LoadReport report;
    REQUIRE(world.restore(saved, {.report = &report}));
    CHECK(to_text(report).empty());
    CHECK(world.full_snapshot().hash() == saved.hash());

    CHECK(*world.get<Status>(wagon) == Status{1 + 16 + 128});
    CHECK(world.get<Joint>(wagon)->below.at(0).below.at(0).label == "rim");
    CHECK(world.get<Joint>(wagon)->spare->below.at(0).label.size() == 3000);
    const Stores& stores = *world.get<Stores>(wagon);
    CHECK(stores.stock.begin()->second == 5);
    CHECK(stores.debts.count(7) == 2);
    CHECK(stores.coins.count(5) == 2);
    CHECK(stores.chores.top() == 9);

    const auto& diary = world.resource<Diary>();
    CHECK(diary.march.count() == 90);
    CHECK(diary.noon.time_since_epoch().count() == -1);
    CHECK((diary.date == year(1271) / 5 / 9));
    CHECK(world.resource<Dice>().next_draws() == world.resource<Dice>().draws);

    const Driver& who = *world.get<Driver>(driver);
    const auto& steps = dynamic_cast<const Steps&>(*who.plan);
    CHECK(dynamic_cast<const Dig&>(*steps.all.at(0)).depth == 3);
    CHECK_FALSE(steps.all.at(1));
    CHECK(*who.motto == "Onward");
    CHECK((who.name == u"Zo\u00EB \U0001F42B"));
}

TEST_CASE_METHOD(SinceVersion2, "a saved world has the schema and origins of its JSON",
                 "[formats]") {
    const std::string name =
        GENERATE("world", "types/caravan", "types/recursive", "origins/every_form");
    CAPTURE(name);
    const std::string saved = folder.read(name + ".json");
    // What follows the format's version.
    const auto body = [](const std::string& text) {
        return text.substr(text.find(',', text.find(R"("version")")));
    };
    CHECK(body(to_json(load(name + ".stele"))) == body(saved));
    CHECK(body(to_json(load(name + ".json"))) == body(saved));
}

TEST_CASE_METHOD(SinceVersion2, "saved origins lead an edit to a renumbered entity", "[formats]") {
    constexpr stele::Entity contested(4, 0);
    const stele::Snapshot theirs = load("origins/theirs.stele");
    const stele::Snapshot later = branches::edited(
        theirs, [&](stele::World& world) { world.set_field(contested, "Thing", "hp", 1); });
    const stele::Merge merged = *stele::merge(theirs, load("origins/merged.stele"), later);
    CHECK(merged.conflicts.empty());
    CHECK(to_string(*merged.world->get(contested, "Thing")) ==
          R"({name: "Rat", hp: 10, colours: []})");
    CHECK(to_string(*merged.world->get(stele::Entity(6, 0), "Thing")) ==
          R"({name: "Axe", hp: 1, colours: []})");
}

TEST_CASE_METHOD(SinceVersion2, "saved choices decide the new kinds of conflict", "[formats]") {
    const std::string name = GENERATE("insert", "new_field", "version", "identity", "multimap");
    CAPTURE(name);
    const std::string stem = "merges/" + name;
    const stele::Merge merged = *stele::merge(
        load(stem + "_base.stele"), load(stem + "_ours.stele"), load(stem + "_theirs.stele"),
        {.decisions = *stele::decisions_from_json(folder.read(stem + ".json"))});
    REQUIRE(merged.conflicts.size() == 1);
    if (name == "multimap") {
        CHECK(merged.conflicts[0].field == R"(stock[key="iron"].value)");
    } else {
        CHECK(to_string(merged.conflicts[0].kind) == name);
    }
    CHECK(merged.world->hash() == load(stem + "_merged.stele").hash());
}

TEST_CASE_METHOD(SinceVersion2, "a saved diff that lists the oldest events applies", "[formats]") {
    CHECK_THAT(folder.read("journals/backlog_diff.json"), mentions(R"("oldest")"));
    check_diff("journals/backlog_diff.json", "journals/backlog.journal@0",
               "journals/backlog.journal@1");
}

TEST_CASE("a saved diff of a registry's layout applies without EnTT", "[formats]") {
    const SavedFiles files(released_folder(2) / "entt");
    CHECK_THAT(files.folder.read("diff.json"), mentions(R"("what": "resource")"));
    files.check_diff("diff.json", "registry.stele", "later.stele");
}

TEST_CASE_METHOD(SinceVersion2, "every saved network delta leads to its world", "[formats]") {
    std::istringstream lines(folder.read("network/deltas.txt"));
    std::size_t count = 0;
    for (std::string name, from, to; lines >> name >> from >> to; ++count) {
        CAPTURE(name);
        const std::string delta = folder.read(name);
        const stele::Snapshot made = *apply_delta(world_of(from), std::as_bytes(std::span(delta)));
        const stele::Snapshot expected = world_of(to);
        CHECK(made.hash() == expected.hash());
        CHECK(made.metadata() == expected.metadata());
        CHECK((made.schema() == expected.schema()));
    }
    CHECK(count == 6);
}

TEST_CASE_METHOD(SinceVersion2, "a saved input journal agrees with the full one", "[formats]") {
    const stele::Journal full = read("journals/swarm.journal");
    const stele::Journal inputs = read("journals/inputs.journal");
    std::vector<stele::Tick> with_worlds;
    for (stele::Tick tick = 0; tick < 9; ++tick) {
        CHECK(inputs.info(tick)->hash == full.info(tick)->hash);
        CHECK((inputs.info(tick)->inputs == full.info(tick)->inputs));
        if (inputs.info(tick)->has_world) with_worlds.push_back(tick);
    }
    CHECK(with_worlds == std::vector<stele::Tick>{0, 2, 8});
    CHECK(*inputs.tick_of("hatched") == 2);
    CHECK(to_string(inputs.info(5)->inputs.at(0)) == "Wind {value: 5} of player 2");
    CHECK(inputs.checkpoints(3)->at(0).hash == full.checkpoints(3)->at(0).world.value().hash());
}

TEST_CASE_METHOD(SinceVersion2, "a migrated journal has inputs of both versions", "[formats]") {
    const stele::Journal journal = read("journals/migrated.journal");
    CHECK(to_string(*journal.ranges()) == "ticks 102 to 112, 120 to 127");
    CHECK(to_string(journal.info(103)->inputs.at(1)) == "Nudge {by: -2, whom: 4v0} of player 3");
    CHECK(to_string(journal.info(127)->inputs.at(0)) == "Nudge {by: 1, whom: 2v0} of player 1");
}

TEST_CASE_METHOD(SinceVersion2, "a migrated journal has its ticks after a crash", "[formats]") {
    const stele::Journal closed = read("journals/migrated.journal");
    const stele::Journal crashed =
        read(GENERATE("journals/crashed_migration.journal", "journals/crashed_incomplete.journal"));
    CHECK(to_string(*crashed.ranges()) == to_string(*closed.ranges()));
    CHECK(crashed.at(127)->hash() == closed.at(127)->hash());
}

TEST_CASE_METHOD(SinceVersion2, "a crashed journal misses its saved log", "[formats]") {
    std::filesystem::remove(folder / "crashed.journal-wal");
    CHECK_THAT(failure(read("crashed.journal").verify()), mentions("-wal"));
}

TEST_CASE_METHOD(SinceVersion2, "a saved slot has the time that its file records", "[formats]") {
    const std::vector<stele::SlotInfo> slots = *stele::SaveSlots(folder / "slots").list();
    REQUIRE(slots.size() == 2);
    for (const stele::SlotInfo& slot : slots) {
        const auto time = std::chrono::floor<std::chrono::microseconds>(slot.modified);
        CHECK(std::to_string(time.time_since_epoch().count()) ==
              stele::peek(slot.file)->metadata.at("stele.time"));
        CHECK_FALSE(slot.metadata.contains("stele.time"));
    }
}

} // namespace test::formats
