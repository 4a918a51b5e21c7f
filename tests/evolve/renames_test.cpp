#include "evolve/releases.hpp"

namespace test::releases::renames {

// clang-format off
enum class Drink : std::uint8_t { water, elixir };
STELE_ENUM(Drink, water, was(elixir, "potion", "brew"));
using Dose = std::variant<bool, float>;
// clang-format on

} // namespace test::releases::renames

STELE_VARIANT(test::releases::renames::Dose, whole, was(litres, "amount"));

namespace test::releases::renames {

// clang-format off
struct Flask { Drink drink{}; Dose dose; };  STELE_FIELDS(Flask, was(drink, "kind", "sort"), dose);
// clang-format on

TEST_CASE("was in a macro renames a field, an enum value or an alternative", "[evolve]") {
    const std::string field = GENERATE("kind", "sort");
    const std::string value = GENERATE("potion", "brew");
    const Snapshot save = boxed(Type::structure({{field, Type::enumeration(Texts{value, "water"})},
                                                 {"dose", Type::variant({{"amount", Kind::f32}})}}),
                                object({{field, value}, {"dose", object({{"amount", 2}})}}));
    World world(release(1).component<Flask>("Box"));
    CHECK(load(world, save) == "renamed Box.dose.litres from amount\nrenamed Box.drink from " +
                                   field + "\nrenamed Box.drink.elixir from " + value +
                                   "\nconverted Box.drink to the enum's new numbers\n");
    CHECK(text_of(world, e1, "Box") == "{drink: elixir, dose: {litres: 2}}");
}

TEST_CASE("a run-time type has old names too, at any depth", "[evolve]") {
    const auto shelf = [](const stele::Field& field, const stele::Enumerator& key) {
        return Type::map(Type::enumeration(Kind::u8, {key}), Type::structure({field}));
    };
    const Snapshot save = boxed(shelf({"n", Kind::u8}, {"potion"}),
                                plain(list({list({"potion", object({{"n", 3}})})})));
    const World world = loaded(
        release(2).component("Box", shelf({"count", Kind::u16, {"n"}}, {"elixir", 5, {"potion"}})),
        save);
    CHECK(text_of(world, e1, "Box") == "{value: [[elixir, {count: 3}]]}");
}

TEST_CASE("was renames a type of any role, from any of its old names", "[evolve]") {
    const std::string name = GENERATE("First", "Second");
    World old = world_of(release(1)
                             .component(name, Kind::u8)
                             .relation(name)
                             .reader(name, name)
                             .resource(name, Kind::u8),
                         2);
    old.add(e1, name, plain(1));
    old.relation(name).add(e1, e2);
    old.set_resource(name, plain(2));

    Schema schema = release(2);
    schema.component("Box", Kind::u8).was("First").was("Second");
    schema.relation("Knows").was("First").was("Second");
    schema.reader("Log", "Knows").was("First").was("Second");
    schema.resource("Sky", Kind::u8).was("First").was("Second");
    World world = loaded(schema, saved(old));
    CHECK(world.get(e1, "Box") == plain(1));
    CHECK(world.relation("Knows").has(e1, e2));
    CHECK(world.reader("Log").size() == 1);
    CHECK(world.resource("Sky") == plain(2));
    CHECK(saved(world).schema() == schema);
    CHECK_THAT(misuse([&] { (void)world.has(e1, name); }), mentions("has no component named"));
}

TEST_CASE("a migration sees today's names, and calls a type by any of its own", "[evolve]") {
    Schema schema = release(2);
    schema.component("Crate", Type::structure({{"count", Kind::u8, {"value"}}})).was("Box");
    schema.migration(2, [](Migration& save) {
        CHECK(save.find(e1, "Box") == save.find(e1, "Crate"));
        CHECK(to_string(*save.find(e1, "Box")) == "{count: 7}");
        save.set(save.spawn(), "Box", plain(8));
    });
    CHECK(text_of(loaded(schema, boxed(Kind::u8, plain(7))), e2, "Crate") == "{count: 8}");
}

TEST_CASE("a migration that gives a field under both of its names is an error", "[evolve]") {
    Schema schema = release(2).component("Box", Type::structure({{"count", Kind::u8, {"value"}}}));
    schema.migration(2, [](Migration& save) {
        save.set(e1, "Box", object({{"count", 1}, {"value", 1}}));
    });
    CHECK(refusal(schema, boxed(Kind::u8, plain(7))) ==
          "Box of 1v0 has both count and its old name value; see to that in the migration for "
          "version 2");
}

TEST_CASE("was cannot join two types that a save both uses", "[evolve]") {
    World old = world_of(release(1).component("Box").component("Crate"), 2);
    const Schema schema = release(2).component("Crate").was("Box");
    old.add(e1, "Box");
    CHECK(loaded(schema, saved(old)).has(e1, "Crate"));
    old.add(e2, "Crate");
    CHECK(refusal(schema, saved(old)) == "the save has both the component Box and Crate, which "
                                         "was() makes one; join them in a migration instead");
}

TEST_CASE("an old name of a type that is taken, or follows no type, is misuse", "[evolve]") {
    const std::string taken = R"(the component "B" was "A", but that name is taken; move its )"
                              "values in a migration instead";
    CHECK(misuse([] { Schema().component("A").component("B").was("A"); }) == taken);
    CHECK(misuse([] { Schema().component("B").was("A").component("A"); }) == taken);
    CHECK(misuse([] { Schema().component("C").was("A").component("B").was("A"); }) == taken);
    CHECK(failure(Schema().component("A").extend(Schema().component("B").was("A"))) == taken);
    CHECK(misuse([] { Schema().was("A"); }) == R"(was("A") has to follow a declaration)");
}

TEST_CASE("an old name of a field or an enum value that is taken is misuse", "[evolve]") {
    const auto declaring = [](const Type& type) {
        return misuse([&] { Schema().component("Box", type); });
    };
    CHECK(declaring(Type::structure({{"a", Kind::u8}, {"b", Kind::u8, {"a"}}})) ==
          R"(component "Box": the field "b" was "a", but that name is taken; move the value in a )"
          "migration instead");
    CHECK_THAT(declaring(Type::enumeration(Kind::u8, {{"a", 0, {"x"}}, {"b", 1, {"x"}}})),
               mentions(R"(the enum value "b" was "x", but that name is taken)"));
}

} // namespace test::releases::renames
