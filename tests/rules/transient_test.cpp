#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::transients {

struct Asset {
    int id = 0;
};

} // namespace test::transients

/// Counts its loads in the context.
template <> struct stele::Adapter<test::transients::Asset> {
    static int save(test::transients::Asset asset, Context) { return asset.id; }
    static Result<test::transients::Asset> load(int id, Context context) {
        ++context.get<int>();
        return test::transients::Asset{id};
    }
};

namespace test::transients {

using stele::Cleanup;
using stele::PairTo;

// clang-format off
struct Sprite { void* texture = nullptr; int frame = 0; };
struct Cursor { Entity over; };                  STELE_FIELDS(Cursor, over);
struct Follows {};
struct Haunts {};

struct Mesh { int id = 0; int handle = -1; };    STELE_FIELDS(Mesh, id, transient(handle));
struct Wardrobe { std::map<int, Mesh> meshes; }; STELE_FIELDS(Wardrobe, meshes);
struct Buffered { int buffer = -1; };            STELE_FIELDS(Buffered, transient(buffer));
struct Rig : Buffered { Asset asset; std::vector<Mesh> parts; std::optional<Mesh> spare; };
STELE_FIELDS(Rig, base(Buffered), asset, parts, spare);
// clang-format on

stele::Schema without_screen() {
    stele::Schema schema = game_schema();
    schema.component<Mesh>("Mesh").relation<Mesh>("Mesh").resource<Mesh>("Mesh");
    return schema.component<Wardrobe>("Wardrobe");
}

stele::Schema with_screen() {
    stele::Schema schema = without_screen();
    schema.transient("screen")
        .component<Sprite>("Sprite")
        .component<Cursor>("Cursor")
        .relation<Follows>("Follows", {.on_target_despawn = Cleanup::cascade})
        .relation<Haunts>("Haunts", {.on_target_despawn = Cleanup::ignore});
    return schema.reader<Follows>("trail");
}

struct Screen {
    World world{with_screen()};
    Entity a = world.spawn(Mesh{1, 10}, Sprite{nullptr, 1});
    Entity b = world.spawn(Mesh{2, 20}, Sprite{nullptr, 2});
    stele::Relation<Follows> follows = world.relation<Follows>();
};

TEST_CASE_METHOD(Screen, "a transient aspect is left out of saves, hashes and diffs",
                 "[transient]") {
    const Snapshot before = world.snapshot();
    world.edit<Sprite>(a)->frame = 5;
    world.remove<Sprite>(b);
    world.edit<Mesh>(a)->handle = 7;
    follows.add(a, b);
    const Snapshot after = world.snapshot();
    CHECK(after.hash() == before.hash());
    CHECK(diff(before, after).empty());
    CHECK(*to_bytes(after) == *to_bytes(before));
    CHECK_THAT(to_json(after), !mentions("Sprite") && !mentions("Follows") && !mentions("trail"));
}

TEST_CASE("play in a transient aspect leaves the hash of a world without it",
          "[transient][local-entities]") {
    const auto play = [](bool drawn) {
        World world(drawn ? with_screen() : without_screen());
        std::vector<std::uint64_t> hashes;
        Entities all = world.spawn_many(8, Position{});
        for (std::size_t turn = 0; turn < 60; ++turn) {
            const auto pick = [&](std::size_t step) {
                return all[all.size() - 1 - turn * step % 8];
            };
            {
                std::optional<stele::Lock> lock;
                if (turn % 2 == 0) lock.emplace(world.lock());
                if (drawn) {
                    const Entity spark = world.spawn_local(Sprite{}, PairTo<Follows>(pick(3)));
                    world.relation<Follows>().add(pick(1), spark);
                    world.relation<Follows>().add(pick(5), pick(3));
                    world.set(pick(7), Sprite{});
                    if (turn % 5 == 0) world.despawn(spark);
                    if (turn % 7 == 0) world.query<Sprite>().batch().remove<Sprite>().apply();
                }
                all.push_back(world.spawn(Position{}, PairTo<ChildOf>(pick(2))));
                world.relation<Queue>().add(pick(1), pick(5), {});
                if (turn % 3 == 0) world.despawn(pick(3));
            }
            if (drawn && turn % 20 == 0) round_trip(world);
            hashes.push_back(world.snapshot().hash());
        }
        REQUIRE(world.size() > 8);
        return hashes;
    };
    CHECK(play(true) == play(false));
}

TEST_CASE_METHOD(Screen, "a transient change cannot bring a buffer's saved spawn ahead of its turn",
                 "[transient]") {
    stele::Commands commands(world);
    const Entity first = commands.spawn(Position{});
    const Entity second = commands.spawn(Position{});
    CHECK(world.add<Sprite>(second).queued());
    CHECK(follows.add(a, second).queued());
    const Entity spark = world.spawn_local(PairTo<Follows>(second));
    commands.apply();
    CHECK(visited(world.query<Position>()) == Entities{first, second});
    CHECK(world.has<Sprite>(second));
    CHECK(listed(follows.sources(second)) == Entities{a, spark});
}

TEST_CASE_METHOD(Screen, "a transient relation cascades only to local entities", "[transient]") {
    const Entity spark = world.spawn_local(PairTo<Follows>(a));
    const Entity ember = world.spawn_local(PairTo<Follows>(spark));
    follows.add(b, a);
    follows.add(b, spark);
    world.despawn(a);
    CHECK((!world.alive(spark) && !world.alive(ember) && world.alive(b)));
    CHECK((follows.size() == 0 && world.check()));
}

TEST_CASE_METHOD(Screen,
                 "a restore drops transient data, and rollback keeps it for those on both sides",
                 "[transient]") {
    const Entity revived = world.spawn(Mesh{3, 30}, Sprite{});
    const Entity idle = world.spawn(Mesh{4, 40}, Frozen{});
    world.set(idle, Wardrobe{{{1, {5, 50}}}});
    auto worn = world.relation<Mesh>();
    worn.add(a, b, {6, 60});
    worn.add(a, idle, {7, 70});
    world.edit_resource<Mesh>() = {8, 80};
    const Snapshot past = world.snapshot();

    world.edit<Mesh>(a)->id = 11;
    world.add<Frozen>(a);
    world.remove<Mesh>(b);
    world.edit<Wardrobe>(idle)->meshes[1].id = 15;
    worn.edit(a, b)->id = 16;
    worn.remove(a, idle);
    world.edit_resource<Mesh>().id = 18;
    world.despawn(revived);
    const Entity tenant = world.spawn(Mesh{9, 90}, Sprite{}, PairTo<Follows>(a));
    const Entity spark = world.spawn_local(Sprite{}, PairTo<Follows>(a));
    const Entity orphan = world.spawn_local(Sprite{}, PairTo<Follows>(tenant));
    follows.add(a, b);
    follows.add(b, tenant);
    auto trail = world.reader<Follows>("trail");
    trail.drain([](const auto&) {});
    follows.add(b, a);

    const bool keep = GENERATE(false, true);
    world.restore(past, {.keep_transient = keep}).value();
    CHECK((world.check() && world.snapshot().hash() == past.hash()));
    const auto kept = [&](int handle) { return keep ? handle : -1; };

    CHECK(world.query<Sprite>().count() == (keep ? 3 : 0));
    CHECK((!keep || world.get<Sprite>(b)->frame == 2));
    CHECK(!world.has<Sprite>(revived));
    CHECK((follows.has(a, b) == keep && follows.size() == (keep ? 3 : 0)));

    CHECK(world.get<Mesh>(a)->handle == kept(10));
    CHECK(world.get<Mesh>(idle)->handle == kept(40));
    CHECK(worn.get(a, b)->handle == kept(60));
    CHECK(world.resource<Mesh>().handle == kept(80));
    CHECK(world.get<Mesh>(b)->handle == -1);
    CHECK(world.get<Mesh>(revived)->handle == -1);
    CHECK(worn.get(a, idle)->handle == -1);
    CHECK(world.get<Wardrobe>(idle)->meshes.at(1).handle == -1);

    CHECK((world.alive(spark) == keep && !world.alive(orphan)));
    CHECK(world.local_size() == (keep ? 1 : 0));

    Entities sources;
    trail.drain([&](const auto& event) { sources.push_back(event.source); });
    CHECK(sources == (keep ? Entities{b, tenant, orphan, b} : Entities{}));
    CHECK(world.spawn_local() != spark);
}

TEST_CASE_METHOD(Screen,
                 "rollback drops an ignored pair whose target vanished, lives again or has yet to",
                 "[transient]") {
    const Entity long_dead = world.spawn();
    auto haunts = world.relation<Haunts>();
    haunts.add(a, long_dead);
    world.despawn(long_dead);
    const Snapshot past = world.snapshot();
    const Entity unborn = world.spawn();
    const Entity vanishing = world.spawn();
    for (const Entity target : {b, unborn, vanishing}) haunts.add(a, target);
    world.despawn(b);
    world.despawn(unborn);
    world.restore(past, {.keep_transient = true}).value();
    CHECK(listed(haunts.targets(a)) == Entities{long_dead});
    CHECK(world.check());
}

TEST_CASE("local entities have their own ids, and change no saved id and no hash",
          "[local-entities]") {
    World world(with_screen(), {.max_entities = 2});
    const Entity hero = world.spawn(Sprite{});
    const Snapshot before = world.snapshot();
    const Entity spark = world.spawn_local(Sprite{});
    const Entities more = stele::Template(world).local().set(Sprite{}).spawn_many(5);
    world.despawn(more[0]);
    CHECK((spark.is_local() && spark.index() >= 0xF000'0000 && more[4].is_local()));
    CHECK((world.size() == 1 && world.local_size() == 5));
    CHECK(world.query<Sprite>().count() == 6);
    CHECK(visited(world.query<>()) == Entities{hero});
    CHECK(world.snapshot().hash() == before.hash());
    CHECK(world.spawn() == Entity(2, 0));

    CHECK(world.set(hero, Cursor{spark}));
    CHECK(world.set(spark, "Cursor", Value::object({{"over", more[1]}})));
    CHECK(world.set_field(hero, "Cursor", "over", more[2]));
    CHECK(world.get_field(spark, "Cursor", "over") == Value(more[1]));
    round_trip(world);
}

TEST_CASE_METHOD(Screen, "local entities change no answer and block no save",
                 "[transient][local-entities]") {
    world.spawn_local(PairTo<Follows>(a));
    stele::Commands particles(world);
    particles.spawn_local(Sprite{});
    CHECK(world.despawn_all<Mesh>() == 2);
    CHECK(world.snapshot().size() == 0);
    world.check().value();
}

TEST_CASE_METHOD(Screen, "a loop over transient pairs takes nothing from a queued spawn",
                 "[pair-loops][transient]") {
    follows.add(b, a);
    Entity spawned;
    const auto spawn_follower = [&](Entity) {
        const stele::Lock lock = world.lock();
        spawned = world.spawn(Mesh{}, PairTo<Follows>(a));
    };
    CHECK_THAT(misuse([&] { follows.each_source(a, spawn_follower); }),
               mentions("Follows sources of 1v0"));
    CHECK((world.has<Mesh>(spawned) && follows.has(spawned, a)));
    world.check().value();
}

TEST_CASE("a rollback loads each adapted value once, and keeps nested transient fields",
          "[transient]") {
    int loads = 0;
    World world(stele::Schema().component<Rig>("Rig"), {.context = &loads});
    const Entity entity = world.spawn(Rig{{5}, {1}, {{1, 10}, {2, 20}}, Mesh{3, 30}});
    const Snapshot before = world.snapshot();
    world.edit<Rig>(entity)->parts = {{9, 11}};
    world.restore(before, {.keep_transient = true}).value();
    const Rig& rig = *world.get<Rig>(entity);
    CHECK(loads == 1);
    CHECK((rig.buffer == 5 && rig.asset.id == 1 && rig.spare->handle == 30));
    REQUIRE(rig.parts.size() == 2);
    CHECK((rig.parts[0].id == 1 && rig.parts[0].handle == 11 && rig.parts[1].handle == -1));
}

} // namespace test::transients
