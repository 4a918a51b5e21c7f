#include "support/catch.hpp"
#include "support/game.hpp"
#include "support/random_play.hpp"

namespace test::parts {

using stele::Entity;
using stele::Outside;
using stele::Schema;
using stele::Snapshot;
using stele::Value;
using stele::World;

struct Step {
    std::optional<Entity> via;
    std::variant<int, Entity> goal;
    friend bool operator==(const Step&, const Step&) = default;
};
STELE_FIELDS(Step, via, goal);

struct Plans {
    std::map<Entity, std::vector<Step>> routes;
    std::set<Entity> friends;
    std::array<Entity, 2> hands{};
    friend bool operator==(const Plans&, const Plans&) = default;
};
STELE_FIELDS(Plans, routes, friends, hands);

struct Fussy {
    int number = 0;
};

} // namespace test::parts

template <> struct stele::Adapter<test::parts::Fussy> {
    static int save(const test::parts::Fussy& fussy, Context) { return fussy.number; }
    static Result<test::parts::Fussy> load(int number, Context) {
        if (number < 0) return Error(ErrorCode::not_found, "no such asset");
        return test::parts::Fussy{number};
    }
};

namespace test::parts {

/// A cart with two wheels, the second first, and a driver who is no part of it.
struct Cart {
    static Schema schema() {
        return game_schema().component<Plans>("Plans").component<Fussy>("Fussy");
    }

    Cart() {
        world.despawn(ghost);
        world.relation<ChildOf>().add(right, cart);
        world.relation<ChildOf>().add(left, cart);
        world.relation<Likes>().add(cart, driver, {0.5F});
        world.relation<Likes>().add(driver, cart, {1});
        world.set(cart, plans(left, right, driver, ghost));
    }

    static Plans plans(Entity one, Entity other, Entity outsider, Entity dead) {
        Plans made{{{one, {{other, outsider}, {dead, 3}}}}, {other}, {outsider, one}};
        for (const Entity key : {outsider, dead}) {
            if (!key) continue;
            made.routes[key] = {{one, 1}};
            made.friends.insert(key);
        }
        return made;
    }

    Snapshot part(Outside outside) {
        const Snapshot now = world.snapshot();
        const Snapshot taken =
            stele::extract(now, stele::subtree(now, cart, "ChildOf"), outside).value();
        return stele::from_json(stele::to_json(taken)).value();
    }

    World world{schema()};
    Entity driver = world.spawn(Name{"Driver"});
    Entity cart = world.spawn(Name{"Cart"}, Glow{2});
    Entity left = world.spawn(Position{-1, 0});
    Entity right = world.spawn(Position{1, 0});
    Entity ghost = world.spawn();
};

TEST_CASE_METHOD(Cart, "each import leads every handle to its own copies, however nested",
                 "[evolve]") {
    const Snapshot prefab = part(Outside::clear);
    CHECK(prefab.entities() == Entities{cart, left, right});
    CHECK(prefab.schema().declarations(stele::Role::resource).empty());
    for (int round = 0; round < 3; ++round) {
        const stele::Imported copy = world.import(prefab).value();
        CHECK(copy[driver] == Entity());
        CHECK((*world.get<Plans>(copy[cart]) == plans(copy[left], copy[right], {}, {})));
        CHECK(listed(world.relation<ChildOf>().sources(copy[cart])) ==
              Entities{copy[right], copy[left]});
        CHECK(world.relation<Likes>().targets(copy[cart]).empty());
        CHECK(world.get<Glow>(copy[cart])->strength == 2);
        CHECK(world.check());
    }
    CHECK(world.size() == 13);
}

TEST_CASE_METHOD(Cart, "a link that leads outside can be refused by name", "[evolve]") {
    CHECK_THAT(
        failure(stele::extract(world.snapshot(), Entities{cart, left, right}, Outside::refuse)),
        mentions("Likes of 2v0 leads to 1v0, which is outside the part"));
    world.relation<Likes>().remove(cart, driver);
    CHECK_THAT(
        failure(stele::extract(world.snapshot(), Entities{cart, left, right}, Outside::refuse)),
        mentions("Plans of 2v0 leads to 1v0"));
    CHECK(
        stele::extract(world.snapshot(), Entities{cart, left, right, driver, cart}, Outside::refuse)
            ->size() == 4);
    CHECK_THAT(failure(stele::extract(world.snapshot(), Entities{ghost}, Outside::clear)),
               mentions("5v0, which is not alive"));
    CHECK(stele::subtree(world.snapshot(), ghost, "ChildOf").empty());
}

TEST_CASE_METHOD(Cart, "a level that is streamed out and in keeps its links to the rest",
                 "[evolve]") {
    const Snapshot level = part(Outside::keep);
    world.despawn(cart);
    CHECK_THAT(failure(world.import(level)), mentions("a link to 1v0, which is outside it"));

    const stele::Imported back = world.import(level, {.outside = Outside::keep}).value();
    CHECK(back.entities.size() == 3);
    CHECK((*world.get<Plans>(back[cart]) == plans(back[left], back[right], driver, {})));
    CHECK(world.relation<Likes>().get(back[cart], driver)->amount == 0.5F);
    CHECK(world.relation<Likes>().targets(driver).empty());
    CHECK(world.snapshot().schema() == schema());

    const Entity other = world.spawn();
    const stele::Imported lent =
        world.import(level, {.resolve = [&](Entity) { return other; }}).value();
    CHECK((*world.get<Plans>(lent[cart]) == plans(lent[left], lent[right], other, {})));
    const stele::Imported cut = world.import(level, {.outside = Outside::clear}).value();
    CHECK(world.relation<Likes>().targets(cut[cart]).empty());
    CHECK(world.check());
}

TEST_CASE_METHOD(Cart, "a kept link to one that is not there does not reach a copy with its id",
                 "[evolve]") {
    World empty(schema());
    const stele::Imported copy =
        empty.import(part(Outside::keep), {.outside = Outside::keep}).value();
    REQUIRE(copy[cart] == driver);
    CHECK((*empty.get<Plans>(copy[cart]) == plans(copy[left], copy[right], {}, {})));
    CHECK(empty.relation<Likes>().targets(copy[cart]).empty());
}

TEST_CASE_METHOD(Cart, "resolving two entities to one loses no payload and no entry of a map",
                 "[evolve]") {
    const Entity guard = world.spawn();
    const stele::ImportOptions joining{.resolve = [&](Entity) { return driver; }};
    world.relation<Likes>().add(cart, guard, {2});
    CHECK_THAT(failure(world.import(part(Outside::keep), joining)),
               mentions("Likes of 2v0 has two targets that lead to 1v0"));
    world.relation<Likes>().remove(cart, guard);
    world.edit<Plans>(cart)->friends.insert(guard);
    CHECK(world.import(part(Outside::keep), joining));
    world.edit<Plans>(cart)->routes[guard] = {};
    CHECK_THAT(failure(world.import(part(Outside::keep), joining)),
               mentions("Plans.routes of 2v0: the key 1v0 is given twice"));
}

TEST_CASE_METHOD(Cart, "a failed import changes nothing", "[evolve]") {
    world.extend(Schema::for_module("mod", 1).component("Paint", stele::TypeKind::u8)).value();
    world.add(left, "Paint");
    const Snapshot sound = part(Outside::keep);
    world.set(right, Fussy{-1});

    World target(schema(), {.max_entities = 5});
    target.spawn();
    const Snapshot before = target.snapshot();
    CHECK(failure(target.import(part(Outside::clear))) == "Fussy of 4v0: no such asset");
    CHECK_THAT(
        failure(target.import(
            sound, {.resolve = [&](Entity) { return Entity(Entity::first_local_index + 1, 0); }})),
        mentions("local"));
    CHECK_THAT(misuse([&] {
                   (void)target.import(sound, {.resolve = [&](Entity) { return target.spawn(); }});
               }),
               mentions("cannot spawn"));
    CHECK(stele::diff(before, target.snapshot()).empty());

    REQUIRE(target.import(sound, {.outside = Outside::clear}));
    CHECK(target.import(sound, {.outside = Outside::clear}).error().code() ==
          stele::ErrorCode::limit);
    CHECK((target.size() == 4 && target.check()));
    const stele::Lock lock = target.lock();
    CHECK_THAT(misuse([&] { (void)target.import(sound); }),
               mentions("cannot import while the world is locked"));
}

TEST_CASE_METHOD(Cart, "observers hear of an import once all of it is there", "[evolve]") {
    const Snapshot prefab = part(Outside::clear);
    World target(schema());
    std::vector<std::size_t> wheels;
    std::size_t pairs = 0;
    target.on_add<Name>([&](Entity named) {
        wheels.push_back(listed(target.relation<ChildOf>().sources(named)).size());
    });
    target.on_pair<ChildOf>([&](const stele::Event<ChildOf>&) { ++pairs; });
    REQUIRE(target.import(prefab));
    CHECK(wheels == std::vector<std::size_t>{2});
    CHECK(pairs == 2);
}

TEST_CASE_METHOD(Cart, "an old part is migrated, and its unknown types are carried or dropped",
                 "[evolve]") {
    world.extend(Schema::for_module("mod", 1).component("Brand", stele::TypeKind::entity)).value();
    world.set(left, "Brand", Value::object({{"value", right}}));
    const Snapshot prefab = part(Outside::clear);
    World target(schema().set_version(1).migration(1, [](stele::Migration& save) {
        if (save.importing()) save.each("Position", [](Entity, Value& at) { at["y"] = 9; });
    }));
    target.spawn_many(10);
    target.edit_resource<Clock>().turn = 4;

    stele::LoadReport report;
    const stele::Imported dropped =
        target.import(prefab, {.unknown = stele::Unknown::drop, .report = &report}).value();
    CHECK(target.get<Position>(dropped[left])->y == 9);
    CHECK(to_text(report) == "migrated the game from version 0 to 1\ndropped Brand since the "
                             "schema does not declare it\n");
    CHECK(target.snapshot().schema().modules().empty());

    const stele::Imported carried = target.import(prefab).value();
    CHECK((*target.snapshot().get(carried[left], "Brand"))["value"] == Value(carried[right]));
    CHECK(target.resource<Clock>().turn == 4);

    World newer(schema());
    newer.extend(Schema::for_module("mod", 2).component("Brand", stele::TypeKind::entity)).value();
    CHECK_THAT(failure(target.import(newer.snapshot())), mentions("the world carries version 1"));
    CHECK(world.import(target.snapshot()).error().code() == stele::ErrorCode::newer_game);
}

TEST_CASE("a whole world imported into a busy one has the same values and orders", "[evolve]") {
    for (unsigned seed = 0; seed < 6; ++seed) {
        CAPTURE(seed);
        World from(game_schema());
        World into(game_schema(seed));
        for (World* world : {&from, &into}) {
            RandomPlay play(seed + (world == &from ? 0 : 100));
            play.populate(*world);
            play.play(*world, 200);
        }
        const Snapshot original = from.snapshot();
        const Snapshot before = into.snapshot();
        const stele::Imported copy = into.import(original).value();
        REQUIRE(into.check());
        const Snapshot after = into.snapshot();
        const auto copies = [&](const Entities& entities) {
            Entities found;
            for (const Entity entity : entities) {
                if (copy[entity]) found.push_back(copy[entity]);
            }
            return found;
        };
        const auto targets = [](const Snapshot& world, const std::string& relation, Entity source) {
            Entities found;
            for (const stele::Pair& pair : world.pairs(relation, source)) {
                found.push_back(pair.target);
            }
            return found;
        };
        std::size_t wrong = 0;
        for (const Entity entity : original.entities()) {
            for (const char* name : {"Position", "Name", "Terrain", "Glow", "Frozen"}) {
                wrong += after.get(copy[entity], name) == original.get(entity, name) ? 0U : 1U;
            }
            for (const stele::Declaration* type :
                 original.schema().declarations(stele::Role::relation)) {
                const std::string& name = type->name;
                wrong +=
                    after.sources(name, copy[entity]) == copies(original.sources(name, entity)) &&
                            targets(after, name, copy[entity]) ==
                                copies(targets(original, name, entity))
                        ? 0U
                        : 1U;
            }
        }
        CHECK(wrong == 0);
        CHECK(after.size() == before.size() + original.size());
        CHECK(stele::extract(after, before.entities(), Outside::refuse)->hash() ==
              stele::extract(before, before.entities(), Outside::refuse)->hash());
    }
}

} // namespace test::parts
