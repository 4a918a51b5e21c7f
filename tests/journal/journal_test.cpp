#include "support/folder.hpp"
#include "support/random_play.hpp"
#include "world/fixture.hpp"

#include <sqlite3.h>

namespace test {

using stele::Journal;
using stele::Tick;

namespace {

void run_sql(const std::filesystem::path& path, const char* sql) {
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    const int status = sqlite3_exec(database, sql, nullptr, nullptr, nullptr);
    sqlite3_close(database);
    REQUIRE(status == SQLITE_OK);
}

struct Recording {
    Folder folder;
    std::filesystem::path path = folder / "run.journal";
    World world{game_schema()};
    std::vector<std::uint64_t> hashes;
    std::uint64_t keyframe_every = 25;

    void record(RandomPlay& play, int ticks) {
        Journal journal = *Journal::open(path, {.commit_every = 10,
                                                .keyframe_every = keyframe_every,
                                                .existing = stele::ExistingTicks::append});
        for (int i = 0; i < ticks; ++i) {
            play.play(world, play.below(30));
            const Snapshot snapshot = world.snapshot();
            REQUIRE(*journal.record(snapshot, Input{static_cast<float>(hashes.size()), 0.1F}) ==
                    hashes.size());
            hashes.push_back(snapshot.hash());
        }
    }

    [[nodiscard]] Journal reader() const { return *Journal::open(path, {.read_only = true}); }
};

} // namespace

TEST_CASE_METHOD(Recording, "every tick comes back, in any order, also after reopening to append",
                 "[journal]") {
    const unsigned seed = GENERATE(1U, 2U, 4U);
    RandomPlay play(seed);
    play.populate(world);
    record(play, 35);
    record(play, 35);
    CHECK(folder.names() == std::vector<std::string>{"run.journal"});

    const Journal journal = reader();
    REQUIRE(journal.ticks()->size() == 70);
    journal.verify().value();
    for (int i = 0; i < 15; ++i) {
        const Tick tick = play.below(70);
        CHECK(journal.at(tick)->hash() == hashes[tick]);
        CHECK(stele::from_value<Input>(journal.info(tick)->inputs.at(0).value)->dx ==
              static_cast<float>(tick));
    }
    World other(game_schema(3));
    other.restore(*journal.at(69)).value();
    CHECK((observe(other) == observe(world)));
    CHECK_THAT(failure(journal.at(70)),
               mentions("run.journal: there is no tick 70; it holds ticks 0 to 69"));
}

TEST_CASE_METHOD(Recording,
                 "a busy world gets a keyframe as often as was asked, also after reopening",
                 "[journal]") {
    RandomPlay play(1);
    play.populate(world);
    keyframe_every = 60;
    record(play, 100);
    record(play, 100);
    const Journal journal = reader();
    for (Tick tick = 0; tick < 200; ++tick) CHECK(journal.info(tick)->keyframe == (tick % 60 == 0));
}

TEST_CASE_METHOD(Recording, "a quiet world gets none until its ticks outweigh one", "[journal]") {
    std::mt19937 random(1);
    world.spawn_many(2000, Position{});
    world.query<Position>().each([&](Position& at) { at.x = static_cast<float>(random()); });
    Journal journal = *Journal::open(path, {.commit_every = 0, .keyframe_every = 5});
    const stele::TickInfo first = *journal.info(*journal.record(world.snapshot()));
    // A tick counts for 64 bytes more than it has.
    for (std::size_t deltas = 0; deltas <= first.bytes;) {
        const stele::TickInfo info = *journal.info(*journal.record(world.snapshot()));
        REQUIRE_FALSE(info.keyframe);
        deltas += info.bytes + 64;
    }
    CHECK(journal.info(*journal.record(world.snapshot()))->keyframe);
}

TEST_CASE_METHOD(Recording, "deltas that are small but slow to decode lead to a keyframe too",
                 "[journal]") {
    std::mt19937 random(1);
    world.spawn_many(50'000, Position{}, Health{});
    world.query<Position>().each([&](Position& at) { at.x = static_cast<float>(random()); });
    Journal journal = *Journal::open(path, {.commit_every = 0});
    std::size_t keyframes = 0;
    std::size_t delta_bytes = 0;
    for (int tick = 0; tick < 80; ++tick) {
        world.query<Health>().each([](Health& health) { ++health.hp; });
        const stele::TickInfo info = *journal.info(*journal.record(world.snapshot()));
        keyframes += info.keyframe ? 1 : 0;
        delta_bytes += info.keyframe ? 0 : info.bytes + 64;
    }
    CHECK(delta_bytes < journal.info(0)->bytes);
    CHECK(keyframes == 2);
}

TEST_CASE_METHOD(Recording, "a tick's size follows what changed", "[journal]") {
    std::mt19937 random(1);
    const Entities all = world.spawn_many(50'000, Position{});
    world.query<Position>().each(
        [&](Position& position) { position.x = static_cast<float>(random() % 100'000) / 77; });
    const Entity map = world.spawn(Terrain{stele::Paged<std::uint16_t>(1 << 20)});
    Journal journal = *Journal::open(path);
    const auto size_of_tick = [&] {
        return journal.info(*journal.record(world.snapshot()))->bytes;
    };
    CHECK(size_of_tick() > 100'000);
    CHECK(size_of_tick() < 20);
    world.edit<Terrain>(map)->cells.edit(500'000) = 3;
    CHECK(size_of_tick() < 60);
    for (std::size_t i = 0; i < 9000; ++i) {
        world.edit<Terrain>(map)->cells.edit(i) = static_cast<std::uint16_t>(random());
    }
    CHECK(size_of_tick() > 18'000);
    world.add<Frozen>(map);
    CHECK(size_of_tick() < 100);
    CHECK(journal.at(4)->get(map, "Frozen"));
    for (int i = 0; i < 500; ++i) world.edit<Position>(all[random() % all.size()])->x += 0.3F;
    CHECK(size_of_tick() <= 5000);
}

TEST_CASE_METHOD(Recording, "the schema and the metadata may change between ticks", "[journal]") {
    const Snapshot other = World(stele::Schema().resource<Position>("Wind")).snapshot();
    const std::vector ticks{small_world(), small_world().with_metadata({{"note", "boss"}}), other,
                            small_world()};
    Journal journal = *Journal::open(path);
    for (const Snapshot& snapshot : ticks) REQUIRE(journal.record(snapshot));
    REQUIRE(journal.flush());
    for (Tick tick = 0; tick < ticks.size(); ++tick) {
        CHECK(stele::to_json(*reader().at(tick)) == stele::to_json(ticks[tick]));
    }
}

TEST_CASE_METHOD(Recording, "a reader sees what is committed, and discard drops the rest",
                 "[journal]") {
    Journal journal = *Journal::open(path, {.commit_every = 0});
    REQUIRE(journal.record(small_world()));
    const Journal watcher = reader();
    CHECK(watcher.ticks()->empty());
    REQUIRE(journal.flush());
    CHECK(watcher.at(0)->size() == 3);

    REQUIRE(journal.record(world.snapshot()));
    CHECK(journal.at(1)->size() == 0);
    journal.discard();
    world.spawn();
    CHECK(*journal.record(world.snapshot()) == 1);
    CHECK(journal.at(1)->size() == 1);
    REQUIRE(journal.close());
    CHECK(watcher.at(1)->size() == 1);
    CHECK_THAT(misuse([&] { (void)journal.ticks(); }), mentions("closed"));
}

TEST_CASE_METHOD(Recording, "an input must be declared, and can be given by name", "[journal]") {
    Journal journal = *Journal::open(path);
    CHECK_THAT(misuse([&] { (void)journal.record(small_world(), Clock{}); }),
               mentions("test::Clock is not declared as an input"));
    const std::vector<stele::RecordedInput> two{{"Input", Value::object({{"dy", 2}})},
                                                {"Input", {}}};
    REQUIRE(journal.record(small_world(), two));
    REQUIRE(journal.record(*journal.at(0), Input{3, 4}));
    CHECK(journal.info(0)->inputs.size() == 2);
    CHECK(to_string(journal.info(0)->inputs[0].value) == "{dx: 0, dy: 2}");
    CHECK(to_string(journal.info(1)->inputs.at(0).value) == "{dx: 3, dy: 4}");
}

TEST_CASE_METHOD(Recording, "a changed or missing row is damage", "[journal]") {
    RandomPlay play(1);
    play.populate(world);
    record(play, 3);
    // Damage to what is not a tick costs none.
    const auto [sql, costs_tick] = GENERATE(table<const char*, bool>(
        {{"UPDATE ticks SET hash = hash + 1 WHERE tick = 1", true},
         {"UPDATE ticks SET inputs = '[]' WHERE tick = 1", true},
         {"UPDATE ticks SET data = zeroblob(length(data)) WHERE tick = 1", true},
         {"DELETE FROM ticks WHERE tick = 2", true},
         {"UPDATE headers SET data = zeroblob(9)", false},
         {"UPDATE extent SET end_tick = 2", false},
         {"DELETE FROM extent", false},
         {"ALTER TABLE extent ADD COLUMN more", false},
         {"ALTER TABLE ticks RENAME TO old; CREATE VIEW ticks AS SELECT * FROM old", false}}));
    INFO(std::string(sql));
    run_sql(path, sql);
    const Journal journal = reader();
    CHECK_THAT(failure(journal.verify()), mentions("run.journal: ") && mentions("damaged"));
    const stele::Result<Snapshot> last = journal.at(2);
    CHECK((last ? last->hash() : 0) == (costs_tick ? 0 : hashes[2]));
}

TEST_CASE_METHOD(Recording, "a flipped bit or a cut never gives wrong data", "[journal]") {
    RandomPlay play(1);
    play.populate(world);
    record(play, 4);
    const std::string good = folder.read("run.journal");
    std::size_t refused = 0;
    for (std::size_t at = 0; at < good.size(); at += at % 16384 < 120 ? 1 : 13) {
        // Free space in SQLite's pages is under no checksum, and is never read.
        if (at % 16384 >= 120 && good[at] == 0) continue;
        CAPTURE(at);
        std::string bad = good;
        bad[at] = static_cast<char>(bad[at] ^ 1 << at % 8);
        folder.write("bad", bad);
        const auto journal = Journal::open(folder / "bad", {.read_only = true});
        const auto ticks = journal ? journal->ticks() : journal.error();
        const auto last = ticks ? journal->at(ticks->end - 1) : ticks.error();
        if (last) REQUIRE(last->hash() == hashes.back());
        refused += last ? 0U : 1U;
    }
    CHECK(refused > 100);
    for (const std::size_t size : {std::size_t{50}, std::size_t{16384}, good.size() - 1}) {
        folder.write("bad", good.substr(0, size));
        CHECK_THAT(failure(Journal::open(folder / "bad")), mentions("cut short"));
    }
}

TEST_CASE_METHOD(Recording,
                 "another program's database, a newer journal and a save are refused untouched",
                 "[journal]") {
    run_sql(folder / "foreign", "CREATE TABLE ticks (x)");
    REQUIRE(Journal::open(folder / "newer"));
    run_sql(folder / "newer", "PRAGMA user_version = 99");
    REQUIRE(stele::save(world, folder / "save"));
    for (const auto& [name, cause] : {std::pair("foreign", "another program's"),
                                      {"newer", "newer format version 99"},
                                      {"save", "it is a .stele file"}}) {
        const std::string before = folder.read(name);
        CHECK_THAT(failure(Journal::open(folder / name)), mentions(cause));
        CHECK((folder.read(name) == before));
    }
    CHECK(Journal::open(path, {.read_only = true}).error().code() == stele::ErrorCode::not_found);
    CHECK(folder.names().size() == 3);
}

TEST_CASE_METHOD(
    Recording, "a game can read its own journal's file without exposing the log to other programs",
    "[journal]") {
    Journal journal = *Journal::open(path);
    REQUIRE(journal.record(small_world()));
    REQUIRE(journal.flush());
    CHECK(reader().ticks()->size() == 1);
    CHECK_FALSE(stele::load(path));
    // Had our lock gone, this would take itself for the last connection and delete the log.
    REQUIRE(folder
                .run(R"(python3 -c "import sqlite3; c = sqlite3.connect('run.journal'); )"
                     R"--(c.execute('SELECT * FROM ticks').fetchall(); c.close()")--")
                .status == 0);
    REQUIRE(std::filesystem::exists(folder / "run.journal-wal"));
    CHECK(*journal.record(small_world()) == 1);
    REQUIRE(journal.flush());
    CHECK_THAT(failure(stele::save(world, folder / "run.journal-wal")),
               mentions("will not replace"));

    // What a crash would leave now.
    CHECK(
        folder.run("cp run.journal copy && cp run.journal-wal copy-wal && stele verify copy").out ==
        "copy: ok, 2 ticks\n");
}

TEST_CASE_METHOD(Recording, "a reader undoes a write that a crash cut off", "[journal]") {
    RandomPlay play(1);
    record(play, 2);
    // A transaction too big for the cache has already changed the file when it is copied.
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    sqlite3_exec(database,
                 "PRAGMA cache_size = 1; BEGIN; UPDATE ticks SET data = zeroblob(1000000)", nullptr,
                 nullptr, nullptr);
    const int copied =
        folder.run("cp run.journal copy && cp run.journal-journal copy-journal").status;
    sqlite3_close(database);
    REQUIRE(copied == 0);
    CHECK(Journal::open(folder / "copy", {.read_only = true})->at(1)->hash() == hashes[1]);
}

TEST_CASE("an input of any described type comes back as it was", "[journal]") {
    using Odd = std::variant<std::optional<std::optional<int>>, std::array<double, 3>,
                             std::uint64_t, std::map<std::string, std::set<Entity>>, Frozen>;
    const Folder folder;
    World world(stele::Schema().input<Odd>("Odd").input<Frozen>("Pause").input<float>("Throttle"));
    stele::Step step(world);
    step.add(Odd(std::optional<std::optional<int>>(std::in_place)))
        .add(Odd(std::array{-0.0, 1e-320, -std::numeric_limits<double>::infinity()}))
        .add(Odd(std::uint64_t{UINT64_MAX}), UINT32_MAX)
        .add(Odd(
            std::map<std::string, std::set<Entity>>{{std::string("\xFF\0'\"", 4), {{}, {7, 2}}}}))
        .add(Odd(Frozen{}))
        .add(Frozen{})
        .add(std::bit_cast<float>(0xFFC00123U));
    Journal journal = *Journal::open(folder / "run.journal");
    REQUIRE(journal.record(world.snapshot(), step));
    CHECK(std::ranges::equal(journal.info(0)->inputs, step.inputs()));
    CHECK(std::bit_cast<std::uint32_t>(*journal.cursor()->step(world)->input<float>()) ==
          0xFFC00123U);
}

TEST_CASE("an input that names a local entity is misuse, and records nothing", "[journal]") {
    const Folder folder;
    World world(stele::Schema().input<Bag>("Dropped"));
    Journal journal = *Journal::open(folder / "run.journal");
    const Bag dropped{{world.spawn(), world.spawn_local()}, {}};
    CHECK_THAT(misuse([&] { (void)journal.record(world.snapshot(), dropped); }),
               mentions("the input Dropped names a local entity"));
    CHECK(*journal.record(world.snapshot(), Bag{{dropped.things[0]}, {}}) == 0);
}

} // namespace test
