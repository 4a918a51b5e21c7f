#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::runtime {

/// Saved as its number of degrees, which cannot be negative.
struct Angle {
    int minutes = 0;
};

} // namespace test::runtime

template <> struct stele::Adapter<test::runtime::Angle> {
    static int save(const test::runtime::Angle& angle, Context) { return angle.minutes / 60; }
    static Result<test::runtime::Angle> load(int degrees, Context) {
        if (degrees < 0) return Error(ErrorCode::invalid, "a negative angle");
        return test::runtime::Angle{degrees * 60};
    }
};

namespace test::runtime {

using stele::Schema;
using stele::Type;
using stele::TypeKind;

Value cost(int amount) { return Value::object({{"cost", amount}}); }

Schema mod() {
    const Type priced = Type::structure({{"cost", TypeKind::u8}});
    Schema schema;
    schema.component("Spell", priced).component("Aura", {}, {.aspect = "magic"});
    schema.relation("Knows", priced, {.ordered = true}).reader("lessons", "Knows");
    schema.transient("fx").component("Sparkle");
    return schema;
}

TEST_CASE_METHOD(FourEntities, "types added to a live world change no hash until they are used",
                 "[world]") {
    world.set(a, Position{1, 2});
    auto likes = world.relation<Likes>();
    const auto placed = world.query<Position>();
    const Snapshot before = world.snapshot();
    REQUIRE(world.extend(mod()));
    REQUIRE(world.extend(mod()));
    CHECK(world.snapshot().hash() == before.hash());

    world.set(a, "Spell", cost(3));
    world.add(a, "Aura", {});
    world.relation("Knows").add(b, a, cost(4));
    CHECK(likes.add(a, b, {}));
    round_trip(world);
    CHECK(visited(placed.with("Spell")) == Entities{a});
    const Snapshot modded = world.snapshot();

    REQUIRE(world.restore(before));
    CHECK(world.snapshot().hash() == before.hash());
    CHECK((!world.has(a, "Spell") && world.aspect("magic").empty() &&
           world.reader("lessons").empty()));

    World from_the_start(mod());
    REQUIRE(from_the_start.extend(game_schema()));
    REQUIRE(from_the_start.restore(modded));
    CHECK(from_the_start.full_snapshot().hash() == modded.hash());
}

TEST_CASE_METHOD(FourEntities, "extend adds all of a schema's types or none", "[world]") {
    const auto refusal = [&](const Schema& more) {
        std::string message = failure(world.extend(more));
        CHECK(world.schema() == game_schema());
        CHECK((world.aspects().size() == 2 && world.check()));
        return message;
    };
    CHECK_THAT(refusal(mod().component("Velocity", TypeKind::f32)),
               mentions("Velocity is already declared"));
    CHECK_THAT(refusal(mod().component<Velocity>("Position")),
               mentions("Position is already declared"));
    CHECK_THAT(refusal(mod().component<Velocity>("Zoom")), mentions("Velocity"));

    Schema clash = mod();
    clash.transient("render").component("Zest");
    CHECK_THAT(refusal(clash), mentions("render"));
    CHECK_THAT(misuse_in(world, [&] { (void)world.has(a, "Spell"); }),
               mentions("no component named \"Spell\""));
}

TEST_CASE_METHOD(FourEntities, "every call has a form that takes a name", "[world]") {
    world.extend(mod().resource("Mana", Type::structure({{"cost", TypeKind::u8}}))).value();
    std::string heard;
    world.on_add("Spell", [&](Entity) { heard += '+'; });
    world.on_remove("Spell", [&](Entity) { heard += '-'; });
    world.on_pair("Knows", [&](const stele::Event<Value>&) { heard += 'k'; });

    CHECK((world.add(a, "Spell", cost(1)) && !world.add(a, "Spell", cost(2))));
    CHECK((world.get(a, "Spell") == cost(1) && !world.get(b, "Spell")));
    CHECK((world.remove(a, "Spell") && !world.has(a, "Spell")));
    world.set_resource("Mana", cost(5));
    CHECK(world.resource_field("Mana", "cost") == Value(5));
    CHECK(world.set_resource_field("Mana", "cost", 6));

    const Entity mage =
        stele::Template(world).set_value("Spell", cost(7)).set_pair("Knows", a, cost(8)).spawn();
    const auto mages = world.query<>().with("Spell");
    mages.batch().add_value("Health", Value::object({{"hp", 9}})).add_pair("ChildOf", d).apply();
    auto knows = world.relation("Knows");
    knows.insert(mage, b, {.in_targets = 0}, cost(10));
    CHECK((knows.set_field(mage, a, "cost", 11) && !knows.set_field(mage, c, "cost", 11)));
    world.shared_relation("Knows").set(0, mage, b, cost(12));
    round_trip(world);

    CHECK((world.resource("Mana") == cost(6) && world.get<Health>(mage)->hp == 9));
    CHECK(listed(knows.targets(mage)) == Entities{b, a});
    CHECK(std::as_const(world).relation("Knows").get(mage, b) == cost(12));
    CHECK((knows.get_field(mage, a, "cost") == Value(11) && !knows.get_field(mage, c, "cost")));
    CHECK(world.reader("lessons").size() == 4);
    CHECK(world.reader("lessons").next()->payload == cost(8));
    CHECK(mages.with_relation("Knows").without_relation("Knows", c).first() == mage);
    CHECK(world.query<>().without_relation("Knows").count() == 4);
    CHECK(world.query<>().with_relation("ChildOf", d).parents_first("ChildOf").first() == mage);
    CHECK(world.despawn_all("Spell") == 1);
    CHECK(heard == "+-+kkk-kk");
}

// clang-format off
enum class Mood : std::uint8_t { calm, angry };   STELE_ENUM(Mood, calm, angry);
struct Part { int size = 0; int handle = -1; };   STELE_FIELDS(Part, size, transient(handle));
struct Body { int mass = 0; Part heart; Angle tilt; };
STELE_FIELDS(Body, mass, heart, tilt);
struct Beast : Body {
    int cache = -1;
    Mood mood = Mood::calm;
    std::string name;
    Entity prey;
    std::array<std::uint8_t, 2> eyes{};
    std::vector<Part> legs{{}, {}};
    stele::Paged<Part> scales = stele::Paged<Part>(3000);
    std::map<std::string, Part> bag{{"a.b]\"", {}}, {"sword", {}}};
    std::map<int, std::vector<int>> paths{{-4, {0, 0}}};
    std::set<int> marks{1, 5};
    std::variant<float, Part> shape = Part{};
    std::optional<Body> rider = Body{};
    std::optional<Part> hat;
    std::bitset<3> flags;
    Angle facing;
};
STELE_FIELDS(Beast, base(Body), transient(cache), mood, name, prey, eyes, legs, scales, bag, paths,
             marks, shape, rider, hat, flags, facing);
// clang-format on

/// A `Beast` as a C++ type, and the same as a run-time type under the name `Copy`.
struct Beasts {
    World world{Schema().component<Beast>("Beast").component<std::vector<int>>("List")};
    Entity wolf = world.spawn(Beast{}, std::vector{1, 2});

    Beasts() {
        world
            .extend(Schema().component("Copy",
                                       world.schema().find(stele::Role::component, "Beast")->type))
            .value();
        world.set(wolf, "Copy", *world.get(wolf, "Beast"));
    }
};

TEST_CASE_METHOD(Beasts, "a field is read and written by the path that a diff gives it",
                 "[world]") {
    const std::vector<Value::Member> writes{{"mass", 1},
                                            {"heart.size", 2},
                                            {"mood", Value::name("angry")},
                                            {"name", "Fang"},
                                            {"prey", wolf},
                                            {"eyes[1]", 255},
                                            {"legs[1].size", 3},
                                            {"scales[2999].size", 4},
                                            {R"(bag["sword"].size)", 5},
                                            {R"(bag["a.b]\""].size)", 6},
                                            {"paths[-4][1]", 7},
                                            {"marks[1]", 8},
                                            {"shape.Part.size", 9},
                                            {"rider.heart.size", 10},
                                            {"flags[2]", true},
                                            {"facing", 90},
                                            {"hat", Value::object({{"size", 11}})},
                                            {"shape", Value::object({{"f32", 0.5F}})}};
    for (const char* type : {"Beast", "Copy"}) {
        for (const auto& [path, value] : writes) {
            CAPTURE(type, path);
            const Snapshot before = world.snapshot();
            CHECK(world.set_field(wolf, type, path, value));
            CHECK(world.get_field(wolf, type, path) == value);
            const auto changes = diff(before, world.snapshot()).changes();
            REQUIRE(changes.size() == 1);
            CHECK((changes[0].field == path && changes[0].after == value));
        }
    }
    round_trip(world);
    const Beast& beast = *world.get<Beast>(wolf);
    CHECK((beast.mass == 1 && beast.scales[2999].size == 4 && beast.facing.minutes == 5400));
    CHECK(world.set_field(wolf, "List", "value[1]", 7));
    CHECK(*world.get<std::vector<int>>(wolf) == std::vector{1, 7});
}

TEST_CASE_METHOD(Beasts, "writing a field leaves transient fields, and what adapters round, alone",
                 "[world]") {
    Beast& beast = *world.edit<Beast>(wolf);
    beast.cache = beast.heart.handle = beast.legs[0].handle = beast.rider->heart.handle = 7;
    std::get<Part>(beast.shape).handle = beast.bag["sword"].handle = 7;
    beast.facing.minutes = beast.rider->tilt.minutes = 61;
    for (const char* path : {"heart.size", "legs[0].size", "rider.mass", "shape.Part.size",
                             R"(bag["sword"].size)", R"(bag["a.b]\""].size)"}) {
        world.set_field(wolf, "Beast", path, 1);
    }
    CHECK(std::vector{beast.cache, beast.heart.handle, beast.legs[0].handle,
                      beast.rider->heart.handle, std::get<Part>(beast.shape).handle,
                      beast.bag["sword"].handle} == std::vector(6, 7));
    CHECK(beast.facing.minutes == 61);
    CHECK(beast.rider->tilt.minutes == 61);
}

TEST_CASE("a path goes through pointers and nested optionals, and into a map's large values",
          "[world]") {
    using Rooms = std::map<Mood, stele::Paged<int>>;
    using Nested = std::optional<std::optional<std::unique_ptr<Part>>>;
    World world(Schema().component<Rooms>("Rooms").component<Nested>("Nested"),
                {.check_stale_writes = false});
    const Entity full = world.spawn(Rooms{{Mood::angry, stele::Paged<int>(5000)}},
                                    Nested(std::make_unique<Part>()));
    const Entity hollow = world.spawn(Nested(std::in_place));
    (void)world.snapshot();
    CHECK(world.set_field(full, "Rooms", R"(value["angry"][4000])", 1));
    CHECK(world.set_field(full, "Nested", "value.size", 2));
    CHECK(!world.set_field(hollow, "Nested", "value.size", 2));
    round_trip(world);
    CHECK(world.get<Rooms>(full)->at(Mood::angry)[4000] == 1);
    CHECK(world.get<Nested>(full)->value().value()->size == 2);
}

TEST_CASE("a field with an odd name is written in brackets", "[world]") {
    const Type inner = Type::structure({{"x[0]", TypeKind::u8}, {"two words", TypeKind::u8}});
    World world(Schema().resource("Odd", Type::structure({{"a.b", inner}, {"a", inner}})));
    CHECK(world.set_resource_field("Odd", R"(["a.b"]["x[0]"])", 1));
    CHECK(world.set_resource_field("Odd", R"(["a"].two words)", 2));
    CHECK(world.resource("Odd")["a.b"]["x[0]"] == 1);
    CHECK(world.resource_field("Odd", "a.two words") == Value(2));
}

TEST_CASE_METHOD(Beasts, "a field that is not there reads as nothing, and is not written",
                 "[world]") {
    const Snapshot before = world.snapshot();
    for (const char* type : {"Beast", "Copy"}) {
        for (const char* path :
             {"legs[2].size", "eyes[2]", "scales[3000].size", R"(bag["axe"].size)", "marks[2]",
              "shape.f32", "hat.size", "flags[3]"}) {
            CAPTURE(type, path);
            CHECK((!world.get_field(wolf, type, path) && !world.set_field(wolf, type, path, 1)));
        }
        CHECK((!world.get_field({}, type, "mass") && !world.set_field({}, type, "mass", 1)));
    }
    CHECK(world.full_snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Beasts, "a bad path or value is misuse that names the place", "[world]") {
    for (const std::string type : {"Beast", "Copy"}) {
        for (const char* path :
             {"", "nope", "cache", "mass.x", "mass[0]", "legs[", "legs[]", "legs[-1]", "legs[1x]",
              "legs[0]size", "legs.size", "heart.", "name[0]", "shape.nope"}) {
            CAPTURE(path);
            CHECK_THAT(misuse([&] { (void)world.get_field(wolf, type, path); }),
                       mentions(type) && mentions("1v0"));
            CHECK_THAT(misuse_in(world, [&] { world.set_field(wolf, type, path, 1); }),
                       mentions(type) && mentions("1v0"));
        }
        const std::vector<Value::Member> bad{
            {"eyes[1]", 256},          {"mass", "heavy"},
            {"mood", "sad"},           {"marks", Value::list({2, 2})},
            {"rider.heart.size", 0.5}, {R"(bag["sword"].size)", true},
            {"legs[1]", cost(1)}};
        for (const Value::Member& write : bad) {
            CHECK_THAT(
                misuse_in(world, [&] { world.set_field(wolf, type, write.name, write.value); }),
                mentions(type + "." + write.name) && mentions("1v0"));
        }
    }
    CHECK_THAT(misuse_in(world, [&] { world.set_field(wolf, "Beast", "facing", -1); }),
               mentions("Beast.facing of 1v0") && mentions("a negative angle"));
    CHECK_THAT(misuse_in(world,
                         [&] {
                             world.set(wolf, "Beast", Value::object({{"facing", -1}}));
                         }),
               mentions("Beast.facing of 1v0"));
}

TEST_CASE_METHOD(FourEntities,
                 "a script can add a tag by its name alone, and keep a handle as a number",
                 "[world]") {
    CHECK(world.add(Entity::from_bits(a.bits()), "Frozen"));
    stele::Commands commands(world);
    commands.add(b, "Frozen");
    commands.apply();
    CHECK(visited(world.query<Frozen>()) == Entities{a, b});
}

TEST_CASE_METHOD(FourEntities, "a type used in the wrong role is told its own", "[world]") {
    CHECK_THAT(misuse([&] { (void)world.has<ChildOf>(a); }),
               mentions("it is the relation ChildOf"));
    CHECK_THAT(misuse([&] { world.spawn(Position{}, a); }), mentions("pass a PairTo"));
}

} // namespace test::runtime
