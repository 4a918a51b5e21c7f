#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::turns {

using stele::Delta;
using Lines = std::vector<std::string>;

TEST_CASE("each_immediate visits those that matched at its start and still do, and changes at once",
          "[each-immediate]") {
    World world(game_schema());
    const Entities all = world.spawn_many(6, Health{false, 9});
    round_trip(world);
    Entities acted;
    world.query<Health>().without<Frozen>().each_immediate([&](Entity entity) {
        acted.push_back(entity);
        CHECK(world.add<Position>(entity));
        world.edit<Health>(entity)->hp += 1;
        if (entity != all[0]) return;
        CHECK(world.despawn(all[1]));
        CHECK(world.spawn(Health{}).index() == all[1].index());
        CHECK(world.add<Frozen>(all[2]));
        CHECK(world.remove<Health>(all[3]));
        CHECK(world.remove<Health>(all[4]));
        CHECK(world.add(all[4], Health{false, 20}));
    });
    CHECK(acted == Entities{all[0], all[4], all[5]});
    round_trip(world);
    CHECK((world.get<Health>(all[4])->hp == 21 && world.get<Health>(all[5])->hp == 10));
}

TEST_CASE_METHOD(FourEntities,
                 "each_immediate nests and allows snapshots, but is misuse under a lock",
                 "[each-immediate]") {
    std::vector<std::size_t> sizes;
    world.query<>().each_immediate([&](Entity actor) {
        world.query<>().each_immediate([&](Entity other) {
            if (other.index() == actor.index() + 1) world.despawn(other);
        });
        sizes.push_back(world.snapshot().size());
    });
    CHECK(sizes == std::vector<std::size_t>{3, 2});
    CHECK_THAT(
        misuse_in(
            world,
            [&] { world.query<>().each([&] { world.query<>().each_immediate([](Entity) {}); }); }),
        mentions("each_immediate while the world is locked"));
}

template <class Query> Lines changes(const Query& query, const Snapshot& since) {
    Lines lines;
    const auto text = [](const Name* name) { return name == nullptr ? "-" : name->text; };
    query
        .each_change(since,
                     [&](Entity entity, Delta<Name> name, const auto&...) {
                         lines.push_back(to_string(entity) + " " + text(name.before) + " " +
                                         text(name.after));
                     })
        .value();
    return lines;
}

TEST_CASE("a query visits what was added, changed or removed since a snapshot",
          "[change-queries]") {
    World world(game_schema());
    const Entities all = world.spawn_many(3000, Name{"old"});
    const Snapshot since = *stele::from_bytes(*to_bytes(world.snapshot()));
    const auto named = std::as_const(world).query<Name>().without<Frozen>();
    CHECK(changes(named, since).empty());

    world.edit<Name>(all[2000])->text = "new";
    world.edit<Name>(all[1500])->text = "old";
    world.add<Position>(all[7]);
    world.add<Frozen>(all[1100]);
    world.remove<Name>(all[2500]);
    world.despawn(all[4]);
    world.spawn(Name{"tenant"});
    const Lines expected{"5v0 old -", "1101v0 old -", "2501v0 old -", "5v1 - tenant",
                         "2001v0 old new"};
    CHECK(changes(named, since) == expected);
    round_trip(world);
    CHECK(changes(named, since) == expected);

    const Snapshot later = world.snapshot();
    world.restore(since).value();
    CHECK(changes(named, later) ==
          Lines{"5v1 tenant -", "5v0 - old", "1101v0 - old", "2001v0 new old", "2501v0 - old"});
}

TEST_CASE_METHOD(FourEntities,
                 "each_change follows optional terms, tags, aspects and names, under a lock",
                 "[change-queries]") {
    for (const Entity entity : {a, b}) world.set(entity, Name{"x"});
    world.set(c, Glow{1});
    const Snapshot since = world.snapshot();
    world.add<Frozen>(b);
    world.edit<Glow>(c)->strength = 2;
    Entities seen;
    CHECK(world.query<Name, stele::Optional<Frozen>>().each_change(
        since, [&](Entity entity, Delta<Name> name, Delta<Frozen> frozen) {
            CHECK((frozen.added() && !name.added() && !name.removed()));
            CHECK(world.despawn(entity).queued());
            seen.push_back(entity);
        }));
    CHECK(world.query<>().each_change(since, "Glow", [&](Entity entity, Delta<Value> glow) {
        CHECK(((*glow.before)["strength"] == 1.0F && (*glow.after)["strength"] == 2.0F));
        seen.push_back(entity);
    }));
    CHECK(seen == Entities{b, c});
    CHECK(!world.alive(b));
}

TEST_CASE("each_change reads only the pages that changed", "[change-queries]") {
    World world(game_schema(), {.check_stale_writes = false});
    const Entities all = world.spawn_many(3000, Name{"old"});
    auto* unmarked = const_cast<Name*>(world.get<Name>(all[0]));
    const Snapshot since = world.snapshot();
    // It would find this write if it read the first page.
    unmarked->text = "hidden";
    world.edit<Name>(all[2999])->text = "new";
    CHECK(changes(world.query<Name>(), since) == Lines{"3000v0 old new"});
    CHECK(world.snapshot().pages(since).pages == 1);
}

TEST_CASE_METHOD(FourEntities, "each_change refuses what a snapshot cannot answer",
                 "[change-queries]") {
    stele::Schema more;
    more.transient("screen").component("Sprite");
    world.extend(more).value();
    const Snapshot since = world.snapshot();
    const auto named = world.query<Name>();
    CHECK_THAT(misuse_in(world, [&] { changes(named.with<stele::Lookup<Glow>>(), since); }),
               mentions("Lookup"));
    CHECK_THAT(misuse_in(world, [&] { changes(named.with_relation<Likes>(a), since); }),
               mentions("given target"));
    CHECK_THAT(
        misuse_in(world, [&] { (void)world.aspect("screen").each_change(since, [](Entity) {}); }),
        mentions("transient aspect screen"));
    const Snapshot other = World(stele::Schema().component("Name", stele::TypeKind::u8)).snapshot();
    CHECK_THAT(failure(named.each_change(other, [](Entity, Delta<Name>) {})),
               mentions("the snapshot has Name as"));
}

TEST_CASE_METHOD(FourEntities, "a delta says whether its own component changed",
                 "[change-queries]") {
    world.set(a, Position{});
    world.set(a, Health{});
    const Snapshot before = world.snapshot();
    world.edit<Health>(a)->hp = 3;
    std::vector<bool> changed;
    const auto note = [&](Entity, stele::Delta<Position> position, stele::Delta<Health> health) {
        changed.insert(changed.end(), {position.changed, health.changed});
    };
    world.query<Position, Health>().each_change(before, note).value();
    CHECK(changed == std::vector{false, true});
}

} // namespace test::turns
