// A load changes nothing that it was not asked to: not ids, not free slots, not any order.
#include "evolve/releases.hpp"
#include "support/random_play.hpp"

namespace test::releases::rebuild {

Schema game() { return game_schema().reader<Likes>("Gossip").reader<ChildOf>("Births"); }

World played(RandomPlay& play) {
    World world(game());
    play.populate(world);
    play.play(world, 300);
    return world;
}

void read_everything(Migration& save) {
    const Schema& schema = save.saved().schema();
    for (const auto* type : schema.declarations(Role::component)) (void)save.entities(type->name);
    for (const auto* type : schema.declarations(Role::relation)) (void)save.targets(type->name, e1);
    for (const auto* type : schema.declarations(Role::resource)) (void)save.resource(type->name);
    for (const auto* type : schema.declarations(Role::reader)) (void)save.unread(type->name);
}

/// Each type and each of its fields gets the name that `rename` gives it.
Schema renamed(const Schema& schema, std::string (*rename)(const std::string&)) {
    Schema result;
    for (const Role role : stele::roles) {
        for (const stele::Declaration* old : schema.declarations(role)) {
            stele::Declaration type = *old;
            std::vector<stele::Field> fields;
            fields.reserve(old->type.fields().size());
            for (const stele::Field& field : old->type.fields()) {
                fields.push_back({rename(field.name), field.type, {field.name}});
            }
            type.name = rename(old->name);
            type.type = Type::structure(fields);
            if (role == Role::reader) type.relation = rename(old->relation);
            result.declare(type).value();
            result.was(old->name);
        }
    }
    return result;
}

TEST_CASE("a migration that only reads, or does nothing, leaves the same world", "[evolve]") {
    const unsigned seed = GENERATE(range(1U, 8U));
    CAPTURE(seed);
    RandomPlay play(seed);
    World old = played(play);
    const Snapshot save = saved(old);
    CHECK(World(game().set_version(1).migration(1, [](Migration&) {})).evolve(save)->hash() ==
          save.hash());

    World world(game().set_version(1).migration(1, read_everything));
    CHECK(load(world, save) == "migrated the game from version 0 to 1\n");
    CHECK(world.snapshot().hash() == save.hash());
    RandomPlay(play).play(old, 100);
    play.play(world, 100);
    CHECK(world.snapshot().hash() == old.snapshot().hash());
}

TEST_CASE("renaming everything there and back leaves the same world", "[evolve]") {
    const unsigned seed = GENERATE(range(1U, 8U));
    CAPTURE(seed);
    RandomPlay play(seed);
    const Snapshot save = played(play).snapshot();
    const auto backwards = [](const std::string& name) {
        return name.starts_with('_') ? std::string(name.rbegin(), name.rend() - 1)
                                     : '_' + std::string(name.rbegin(), name.rend());
    };
    const Schema there = renamed(game(), backwards);
    const Snapshot away = loaded(there, save).snapshot();
    CHECK(away.hash() != save.hash());
    CHECK(loaded(renamed(there, backwards), away).snapshot().hash() == save.hash());
}

TEST_CASE("a changed type keeps its rows' order, the ids and the free slots", "[evolve]") {
    World old = world_of(release(1).component("Box", Kind::u8), 4);
    old.despawn(e1);
    old.despawn(e3);
    const Entity reborn = old.spawn();
    for (const Entity entity : {e4, reborn, e2}) old.add(entity, "Box");
    World world = loaded(release(2).component("Box", Kind::f64), saved(old));
    CHECK(world.query<>().with("Box").entities() == Entities{e4, reborn, e2});
    CHECK(world.spawn() == Entity(3, 1));
}

TEST_CASE("a save whose types in use have not changed shares all its pages", "[evolve]") {
    RandomPlay play(1);
    World old = played(play);
    const Snapshot save = saved(old).with_metadata({{"place", "cave"}});
    REQUIRE(save.pages().pages > 10);
    const Schema grown = game().set_version(9).component("New").relation("Newer");
    for (const Schema& schema : {game(), grown, Schema()}) {
        World world(schema);
        const stele::RestoreOptions carrying{.unknown = stele::Unknown::carry};
        CHECK(world.evolve(save, carrying)->pages(save).pages == 0);
        CHECK(world.evolve(save, carrying)->metadata() == save.metadata());
        REQUIRE(world.restore(save, carrying));
        CHECK(world.snapshot().pages(save).pages == 0);
    }
    CHECK(World(game().resource("Sky", Kind::u8)).evolve(save)->pages(save).pages == 1);
}

TEST_CASE("evolve changes nothing in the world", "[evolve]") {
    const Schema schema = release(2).component("Box", Kind::u16);
    World world(schema);
    const Snapshot save = boxed(Kind::u8, plain(7)).with_metadata({{"place", "cave"}});
    const Snapshot evolved = *world.evolve(save);
    CHECK(evolved.schema() == schema);
    CHECK(evolved.get(e1, "Box") == plain(7));
    CHECK(evolved.metadata() == save.metadata());
    CHECK(world.size() == 0);
}

} // namespace test::releases::rebuild
