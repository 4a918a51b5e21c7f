#include "world/fixture.hpp"

namespace test::diff_filter {

struct Edited : FourEntities {
    Snapshot before;

    Edited() {
        world.add(a, Position{std::numeric_limits<float>::quiet_NaN(), 0});
        world.add(a, Bag{{b, c}, {{"gold", 1}}});
        before = world.snapshot();
    }

    std::string left(const stele::DiffFilter& filter) {
        filter.check(world.schema(), world.schema()).value();
        std::string text;
        for (const stele::Change& change : diff(before, world.snapshot(), filter)) {
            text += ' ' + (change.field.empty() ? std::string(to_string(change.op)) : change.field);
        }
        return text;
    }
};

TEST_CASE_METHOD(Edited, "a name in a filter stands for all that is under it", "[diff]") {
    world.set(a, Bag{{b, d}, {{"gold", 2}}});
    world.edit<Position>(a)->y = 1;
    CHECK(left({.ignore = {"Bag"}}) == " y");
    CHECK(left({.ignore = {"Bag.coins", "Position.x"}}) == " things[1] y");
    CHECK(left({.only = {"Bag.things"}}) == " things[1]");
    CHECK(left({.only = {"Bag.things[0]"}}).empty());
    CHECK(left({.ignore = {"Bag.things"}, .only = {"Bag"}}) == " coins[\"gold\"]");
}

TEST_CASE_METHOD(Edited, "a tolerance is for floats alone, and makes NaNs equal", "[diff]") {
    world.set(a, Position{-std::numeric_limits<float>::quiet_NaN(), 0.5F});
    world.edit_resource<Clock>().turn = 1;
    CHECK(left({}) == " turn x y");
    CHECK(left({.tolerance = 0}) == " turn y");
    CHECK(left({.tolerance = 9}) == " turn");
    world.edit<Position>(a)->x = 0;
    CHECK(left({.tolerance = HUGE_VAL}) == " turn x");
}

TEST_CASE_METHOD(Edited, "ignoring a type does not hide the order of rows", "[diff]") {
    world.add<Frozen>(b);
    CHECK(left({.ignore = {"Frozen"}}) == " layout");
    CHECK(left({.ignore = {"Frozen"}, .ignore_layout = true}).empty());
    CHECK(left({.ignore_layout = true}) == " add");
}

TEST_CASE("a field that is added and ignored is no difference, whatever the order of rows",
          "[diff]") {
    const auto played = [](const stele::Type& type, std::size_t leaver) {
        World world(stele::Schema().component("Stat", type));
        const Entities all = world.spawn_many(4);
        for (const Entity entity : all) world.add(entity, "Stat");
        world.remove(all[leaver], "Stat");
        world.add(all[leaver], "Stat");
        return world.snapshot();
    };
    const stele::Field x{"x", stele::TypeKind::i32};
    const stele::Type narrow = stele::Type::structure({x});
    const stele::Type wide = stele::Type::structure({x, {"y", stele::TypeKind::i32}});
    CHECK(diff(played(narrow, 0), played(wide, 0), {.ignore = {"Stat.y"}}).empty());
    CHECK(diff(played(narrow, 0), played(wide, 1), {.ignore = {"Stat.y"}}).size() == 1);
}

TEST_CASE("a filter's check refuses unknown names and a senseless tolerance", "[diff]") {
    const auto problem = [](const stele::DiffFilter& filter) {
        return failure(filter.check({}, game_schema()));
    };
    CHECK_THAT(problem({.only = {"Pos"}}), mentions("there is no type"));
    CHECK_THAT(problem({.ignore = {"Position.z"}}), mentions("Position") && mentions("z"));
    CHECK_THAT(problem({.ignore = {"Position."}}), mentions("Position"));
    CHECK_THAT(problem({.tolerance = -1}), mentions("tolerance"));
}

} // namespace test::diff_filter
