// Journals whose checksums all hold, but which no recorder should write.
#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/game.hpp"

namespace test {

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
        CHECK_THAT(failure(journal.record(in_two_aspects)), mentions("max_bytes"));
    }
    SECTION("when it is read") {
        stele::Journal unlimited = *stele::Journal::open(folder / "run.journal");
        REQUIRE(unlimited.record(in_one_aspect));
        REQUIRE(unlimited.record(in_two_aspects));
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
            CHECK(journal.record(world.snapshot()));
            REQUIRE(world.remove(near, component));
        }
        CHECK(journal.verify());
    }
}

} // namespace test
