#include "merge/random_worlds.hpp"
#include "merge/sketch.hpp"
#include "support/random_play.hpp"

#include <cmath>

namespace test::patching {

using stele::ErrorCode;
using stele::Snapshot;

void check_both_ways(const Snapshot& a, const Snapshot& b) {
    const stele::Diff changes = stele::diff(a, b);
    const std::string json = to_json(changes);
    for (const std::vector<stele::Change>& list :
         {changes.changes(), *stele::changes_from_json(json)}) {
        for (const bool reverse : {false, true}) {
            const Snapshot& goal = reverse ? a : b;
            const auto patched = stele::patch(reverse ? b : a, list, {.reverse = reverse});
            if (patched && patched->hash() == goal.hash() && patched->schema() == goal.schema()) {
                continue;
            }
            FAIL("reverse " << reverse << ": "
                            << (patched ? to_json(stele::diff(*patched, goal)) : failure(patched))
                            << to_json(a) << to_json(b) << json);
        }
    }
    if (a.schema() == b.schema()) REQUIRE(changes.empty() == (a.hash() == b.hash()));
}

stele::Result<Snapshot> patched(const std::string& changes, const Snapshot& world = small_world()) {
    return stele::patch(
        world, *stele::changes_from_json(R"({"format": "stele-diff", "version": 1, "changes": [)" +
                                         changes + "]}"));
}

TEST_CASE("a patch reaches the hash of a played world, and its reverse comes back", "[patch]") {
    const unsigned seed = GENERATE(range(1U, 5U));
    stele::World world(game_schema());
    RandomPlay play(seed);
    play.populate(world);
    for (int round = 0; round < (seed % 4 == 0 ? 1 : 30); ++round) {
        CAPTURE(seed, round);
        const Snapshot before = world.snapshot();
        play.play(world, play.below(round % 3 == 0 ? 120 : 4));
        check_both_ways(before, world.snapshot());
    }
}

TEST_CASE("a patch is exact between any two worlds, also across schemas", "[patch]") {
    for (unsigned seed = 0; seed < 250; ++seed) {
        CAPTURE(seed);
        RandomWorlds random(seed);
        const stele::Schema schema = random.schema();
        const Snapshot first = random.world(schema);
        check_both_ways(first, random.world(seed % 4 == 0 ? schema : random.later(schema)));
    }
}

TEST_CASE("a patch applies to another world that has its old values, and keeps the rest",
          "[patch]") {
    const auto edited = [](bool fix, bool other) {
        stele::World world(game_schema());
        world.restore(small_world()).value();
        if (other) world.set({1, 0}, Health{true, 9});
        if (fix) world.edit<Health>({2, 0})->hp = 22;
        if (fix) world.despawn({3, 0});
        return world.snapshot();
    };
    const Snapshot other = edited(false, true).with_metadata({{"title", "Cave"}});
    const Snapshot both =
        *stele::patch(other, stele::diff(small_world(), edited(true, false)).changes());
    CHECK(both.hash() == edited(true, true).hash());
    CHECK(both.metadata() == other.metadata());
}

TEST_CASE("a patch that does not match says where", "[patch]") {
    const std::pair<const char*, const char*> cases[] = {
        {R"({"op": "set", "entity": "2v0", "component": "Health", "field": "hp", "old": 31, "new": 30})",
         "Health.hp of 2v0 is 30, but the diff expects 31; has it been applied already?"},
        {R"({"op": "set", "entity": "2v0", "component": "Health", "field": "mp", "old": 1, "new": 2})",
         "Health of 2v0 has no mp"},
        {R"({"op": "set", "entity": "1v0", "component": "Health", "field": "hp", "old": 1, "new": 2})",
         R"(1v0 "Hero" has no Health)"},
        {R"({"op": "set", "resource": "Clok", "field": "turn", "old": 7, "new": 8})",
         R"(did you mean "Clock"?)"},
        {R"({"op": "add", "entity": "3v0", "component": "Frozen", "new": {}})",
         R"(3v0 "Sword" already has Frozen)"},
        {R"({"op": "add", "entity": "3v1", "component": "Frozen", "new": {}})",
         "3v1, which is not alive"},
        {R"({"op": "remove", "entity": "3v0", "component": "Name", "old": {"text": "Axe"}})",
         R"(expects {text: "Axe"})"},
        {R"({"op": "spawn", "entity": "2v1"})", R"(its slot holds 2v0 "Goblin")"},
        {R"({"op": "despawn", "entity": "9v0"})", "9v0, which is not alive"},
        {R"({"op": "despawn", "entity": "3v0"})", "would lose without listing it"},
        {R"({"op": "link", "entity": "3v0", "relation": "ChildOf", "target": "2v0"})",
         "the relation is exclusive"},
        {R"({"op": "link", "entity": "3v0", "relation": "Needs", "target": "9v0"})",
         "9v0 is not alive"},
        {R"({"op": "unlink", "entity": "2v0", "relation": "Likes", "target": "1v0", "old": {"amount": 1}})",
         "{amount: 0.5}"},
        {R"({"op": "order", "entity": "1v0", "relation": "ChildOf", "side": "sources", "old": ["2v0"], "new": []})",
         "are [3v0], but the diff expects [2v0]"},
        {R"({"op": "order", "entity": "1v0", "relation": "ChildOf", "side": "sources", "old": ["3v0"], "new": ["2v0"]})",
         "cannot be put in the order [2v0]"},
        {R"({"op": "schema", "what": "component", "name": "Frozen", "new": {}})",
         "the component Frozen is tag, but the diff expects absent"},
        {R"({"op": "schema", "what": "component", "name": "Frozen", "old": {}})",
         "would lose without listing it"},
    };
    for (const auto& [change, problem] : cases) {
        CHECK_THAT(failure(patched(change)), mentions(problem));
        CHECK(patched(change).error().code() == ErrorCode::conflict);
    }
}

TEST_CASE("a patch converts only what a diff leaves out, which is less than a load", "[patch]") {
    const auto with_hp = [](stele::TypeKind kind, const char* hp) {
        stele::Schema schema;
        schema.component("Name", stele::TypeKind::string).component("hp", kind);
        return sketch(std::string("1v0 Cat hp=") + hp, schema);
    };
    const Snapshot flag = with_hp(stele::TypeKind::boolean, "true");
    auto changes = stele::diff(flag, with_hp(stele::TypeKind::u8, "1")).changes();
    CHECK(std::erase_if(changes, [](const stele::Change& one) { return one.is_leaf(); }) == 1);
    CHECK(failure(stele::patch(flag, changes)) == "hp.value of 1v0: true would not fit its type");
}

TEST_CASE("a patch does not revive a handle that the world knows as dead", "[patch]") {
    const auto spawn = stele::diff(sketch("1v0 Cat"), sketch("1v0 Cat | 2v0 Rat")).changes();
    CHECK_THAT(failure(stele::patch(sketch(R"(1v0 Cat aim="2v0")"), spawn)),
               mentions("would revive a dead handle"));
}

TEST_CASE("a patch that could apply to no world is invalid, or past a limit", "[patch]") {
    const std::string set =
        R"({"op": "set", "resource": "Clock", "field": "turn", "old": 7, "new": )";
    CHECK(failure(patched(set + "-1}")) == "Clock.turn: -1 does not fit u32");
    CHECK(patched(set + "-1}").error().code() == ErrorCode::invalid);
    CHECK_THAT(failure(patched(set + "8}, " + set + "9}")), mentions("changes turn twice"));
    CHECK_THAT(failure(patched(R"({"op": "set", "resource": "Clock", "field": "turn", "new": 1})")),
               mentions("needs both its old and its new"));
    CHECK(patched(R"({"op": "spawn", "entity": "99999999v0"})").error().code() == ErrorCode::limit);
}

TEST_CASE("a diff's JSON applies whatever the size of its floats", "[patch]") {
    stele::Schema schema;
    schema.component("Far", stele::Type::structure({{"narrow", stele::TypeKind::f32},
                                                    {"wide", stele::TypeKind::f64}}));
    stele::World world(schema);
    const stele::Entity entity = world.spawn();
    for (int power = 50; power < 68; ++power) {
        for (const double factor : {1.0, -1.0, 1.2345678901234567, -1.7654321}) {
            const Snapshot before = world.snapshot();
            const double number = std::ldexp(factor, power);
            world.set(
                entity, "Far",
                stele::Value::object({{"narrow", static_cast<float>(number)}, {"wide", number}}));
            check_both_ways(before, world.snapshot());
        }
    }
}

} // namespace test::patching
