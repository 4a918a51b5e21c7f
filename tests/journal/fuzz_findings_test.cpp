// Journals whose checksums all hold, but which no recorder should write.
#include "fuzz/journal_rows.hpp"
#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/game.hpp"
#include "support/saves.hpp"

namespace test {
namespace {

/// Gives a tick another keyframe and header.
void forge_tick(const std::filesystem::path& path, stele::Tick tick, stele::Tick keyframe,
                std::uint64_t header) {
    fuzz::Sqlite(path).run("UPDATE ticks SET keyframe = ?, header = ? WHERE tick = ?",
                           {keyframe, header, tick});
    const std::string rows = fuzz::rows_of(path);
    std::filesystem::remove(path);
    stele::Journal::open(path).value().close().value();
    const fuzz::JournalRows with_checksums(path, rows);
}

} // namespace

TEST_CASE("a tick is damaged if the ticks back to its keyframe are not of its chain", "[journal]") {
    const Folder folder;
    const std::filesystem::path path = folder / "run.journal";
    {
        stele::Journal journal = *stele::Journal::open(path);
        for (int tick = 0; tick < 3; ++tick) REQUIRE(journal.record(small_world()));
        REQUIRE(journal.record(stele::Snapshot()));
        REQUIRE_FALSE(journal.info(2)->keyframe);
    }
    // Tick 2 would have the tables of tick 0 under a schema without their types.
    forge_tick(path, 1, 1, 2);
    forge_tick(path, 2, 0, 2);

    const stele::Journal journal = *stele::Journal::open(path, {.read_only = true});
    CHECK_THAT(failure(journal.at(2)),
               mentions("tick 2: damaged: its keyframe is 0, but that of tick 1 is 1"));
    CHECK(journal.at(0));
    CHECK(journal.at(3));
}

TEST_CASE("a tick's limit on memory counts the slots that earlier ticks brought in", "[journal]") {
    stele::Schema schema;
    schema.component("Glow", {}, {.aspect = "render"});
    const stele::Entity far(50'000, 0);
    stele::SnapshotBuilder builder(schema);
    REQUIRE(builder.spawn(far));
    const stele::Snapshot in_one_aspect = *builder.build();
    REQUIRE(builder.add(far, "Glow"));
    const stele::Snapshot in_two_aspects = *builder.build();
    const stele::Limits limits{.max_bytes = 1'000'000};
    REQUIRE_THAT(failure(to_bytes(in_two_aspects, limits)), mentions("max_bytes"));
    const Folder folder;

    SECTION("when it is recorded") {
        stele::Journal journal = *stele::Journal::open(folder / "run.journal", {.limits = limits});
        REQUIRE(journal.record(in_one_aspect));
        CHECK_THAT(failure(record_now(journal, in_two_aspects)), mentions("max_bytes"));
    }
    SECTION("when it is read") {
        stele::Journal unlimited = *stele::Journal::open(folder / "run.journal");
        REQUIRE(unlimited.record(in_one_aspect));
        REQUIRE(record_now(unlimited, in_two_aspects));
        const stele::Journal journal =
            *stele::Journal::open(folder / "run.journal", {.read_only = true, .limits = limits});
        CHECK_THAT(failure(journal.at(1)), mentions("max_bytes"));
        CHECK(journal.at(0));
    }
    SECTION("but not those that have left an aspect since") {
        stele::SnapshotBuilder moved(schema.component("Shade", {}, {.aspect = "shadow"}));
        const stele::Entity near(30'000, 0);
        REQUIRE(moved.spawn(near));
        stele::World world(schema);
        REQUIRE(world.restore(*moved.build()));
        stele::Journal journal = *stele::Journal::open(folder / "run.journal", {.limits = limits});
        for (const char* component : {"Glow", "Shade"}) {
            REQUIRE(world.set(near, component, {}));
            CHECK(record_now(journal, world.snapshot()));
            REQUIRE(world.remove(near, component));
        }
        CHECK(journal.verify());
    }
}

} // namespace test
