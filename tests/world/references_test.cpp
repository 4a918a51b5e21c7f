#include "support/folder.hpp"
#include "world/fixture.hpp"

namespace test::references {

/// A reference of each kind into the second of three pages.
struct Kept {
    explicit Kept(stele::WorldOptions options = {.check_stale_writes = false})
        : world(game_schema(), options) {
        world.extend(stele::Schema().resource<Terrain>("Land")).value();
        world.set(one, Terrain{stele::Paged<std::uint16_t>(5000)});
        world.edit_resource<Terrain>().cells.resize(5000);
        // A list that has grown lies elsewhere than one that is made at its size.
        for (int i = 0; i < 20; ++i) likes.add(one, world.spawn(), {});
    }

    /// Returns what writes through the reference, and names its place.
    std::pair<std::function<void(int)>, std::string> take(const std::string& kind) {
        const auto writer = []<class T>(T& field) -> std::function<void(int)> {
            return [&field](int n) { field = static_cast<T>(n); };
        };
        if (kind == "component") {
            return {writer(world.edit<Position>(one)->x), "Position of 1502v0"};
        }
        if (kind == "payload") return {writer(likes.edit(one, hub)->amount), "Likes of 1502v0"};
        if (kind == "payloads") {
            return {writer(likes.edit_payloads(one)[0].amount), "Likes of 1502v0"};
        }
        if (kind == "resource") return {writer(world.edit_resource<Clock>().turn), "Clock"};
        if (kind == "resource's cell") {
            return {writer(world.edit_resource<Terrain>().cells.edit(4000)), "Land"};
        }
        if (kind == "cell") {
            return {writer(world.edit<Terrain>(one)->cells.edit(4000)), "Terrain of 1502v0"};
        }
        Position* row = nullptr;
        for (auto [entity, at] : world.query<Position>()) row = entity == one ? &at : row;
        return {writer(row->x), "Position of 1502v0"};
    }

    World world;
    Entity hub = world.spawn();
    Entity one = world.spawn_many(3000, Position{}, Terrain{}, stele::PairTo<Likes>(hub, {}))[1500];
    stele::Relation<Likes> likes = world.relation<Likes>();
};

TEST_CASE("a reference outlives snapshots and restores", "[world]") {
    const std::string kind =
        GENERATE("component", "row", "payload", "payloads", "cell", "resource", "resource's cell");
    CAPTURE(kind);
    Kept kept({.check_stale_writes = GENERATE(false, true)});
    World& world = kept.world;
    const auto write = kept.take(kind).first;
    const Snapshot start = world.snapshot();
    for (int n = 1; n < 4; ++n) {
        // Writes to the same pages that hand out no reference.
        world.set(Entity(1503, 0), Position{});
        kept.likes.set(Entity(1503, 0), kept.hub, {});
        CHECK(world.snapshot().hash() == start.hash());
        write(n);
        CHECK(world.snapshot().hash() != start.hash());
        write(n + 10);
        world.restore(start).value();
        CHECK(world.full_snapshot().hash() == start.hash());
        write(n + 20);
        world.restore(start).value();
        CHECK(world.full_snapshot().hash() == start.hash());
    }
    write(30);
    const Entity added = world.spawn();
    CHECK(world.snapshot().hash() == world.full_snapshot().hash());
    CHECK(world.alive(added));
}

TEST_CASE("a restore that drops only transient data ends no reference to saved data", "[world]") {
    Kept kept;
    stele::Schema more;
    more.transient("screen").component("Sprite");
    kept.world.extend(more).value();
    kept.world.add(kept.one, "Sprite");
    const auto write = kept.take("component").first;
    const Snapshot start = kept.world.snapshot();
    kept.world.restore(start).value();
    (void)kept.world.snapshot();
    write(1);
    CHECK(kept.world.snapshot().hash() != start.hash());
}

TEST_CASE("a reference into a resource outlives structural changes too", "[world]") {
    Kept kept;
    const Snapshot start = kept.world.snapshot();
    const auto write = kept.take(GENERATE("resource", "resource's cell")).first;
    for (int n = 1; n < 6; ++n) {
        kept.world.spawn();
        if (n == 3) kept.world.restore(start).value();
        const Snapshot before = kept.world.snapshot();
        write(n);
        CHECK(kept.world.snapshot().hash() != before.hash());
    }
}

TEST_CASE("a write through a reference past its life is reported with its place", "[world]") {
    const bool checked = GENERATE(true, false);
    const bool ended_by_snapshot = GENERATE(true, false);
    const std::string kind = GENERATE("component", "payload", "cell", "resource");
    if (kind == "resource" && !ended_by_snapshot) return;
    Kept kept({.check_stale_writes = checked, .snapshots_end_references = ended_by_snapshot});
    World& world = kept.world;
    const auto [write, place] = kept.take(kind);
    if (!ended_by_snapshot) {
        (void)world.snapshot();
        world.spawn();
    }
    const Snapshot before = world.snapshot();
    write(1);
    // A list's own marks decide, even when its row has one.
    if (kind == "cell" && GENERATE(false, true)) (void)world.edit<Terrain>(kept.one);

    const auto named = mentions(place + " was written through a reference");
    CHECK_THAT(failure(world.check()), named);
    CHECK_THAT(failure(world.check()), named);
    if (checked) {
        CHECK_THAT(misuse([&] { (void)world.snapshot(); }), named);
        CHECK(world.check());
    }
    CHECK((world.snapshot().hash() != before.hash()) == checked);
}

TEST_CASE("every kind of save has a write through a reference past its life", "[world]") {
    const std::string kind = GENERATE("component", "payload", "cell", "resource");
    CAPTURE(kind);
    Kept kept({.check_stale_writes = false, .snapshots_end_references = true});
    World& world = kept.world;
    const auto write = kept.take(kind).first;
    const Snapshot before = world.snapshot();
    write(1);
    REQUIRE(world.snapshot().hash() == before.hash());
    // Ids, free slots and pairs without payloads change too, in pages other than that of the write.
    world.despawn(world.spawn());
    world.relation<Needs>().add(world.spawn(), world.spawn());
    world.despawn(world.spawn());

    const std::uint64_t whole = world.full_snapshot().hash();
    CHECK(stele::from_bytes(*stele::to_bytes(world))->hash() == whole);
    const Folder folder;
    stele::SaveSlots slots(folder / "slots");
    slots.save_in_background("auto", world);
    REQUIRE(slots.finish());
    CHECK(slots.load("auto")->snapshot.hash() == whole);
}

TEST_CASE("a restore reports a stale write that it would leave in place", "[world]") {
    World world(game_schema(), {.check_stale_writes = true, .snapshots_end_references = true});
    auto& clock = world.edit_resource<Clock>();
    const Snapshot before = world.snapshot();
    clock.turn = 5;
    CHECK_THAT(misuse([&] { (void)world.restore(before); }), mentions("Clock was written"));
    CHECK(world.resource<Clock>().turn == 5);
    world.restore(before).value();
    CHECK(world.resource<Clock>().turn == 0);
}

TEST_CASE_METHOD(FourEntities, "snapshots stop comparing a page once no reference into it can live",
                 "[world]") {
    world.add(a, Position{});
    auto needs = world.relation<Needs>();
    needs.add(b, a);
    // `check` reports a write to a page that the next snapshot would not compare.
    const auto still_compared = [&] {
        (void)world.snapshot();
        float& x = const_cast<Position*>(world.get<Position>(a))->x;
        ++x;
        const bool compared = world.check().has_value();
        --x;
        return compared;
    };
    CHECK(!still_compared());
    world.set(a, Position{1, 1});
    world.set_field(a, "Position", "x", 2);
    CHECK(!still_compared());

    world.edit<Position>(a)->x = 3;
    CHECK(still_compared());
    CHECK(still_compared());
    // clang-format off
    SECTION("a spawn") { world.spawn(); }
    SECTION("a despawn") { world.despawn(d); }
    SECTION("a pair that moves no row") { needs.add(b, c); }
    // clang-format on
    CHECK(!still_compared());
}

} // namespace test::references
