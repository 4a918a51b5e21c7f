// What a value still knows of its type while migrations have it.
#include "evolve/releases.hpp"

#include <functional>

namespace test::releases::migrated_values {

using Change = std::function<void(Value&)>;

Schema changing(const Type& type, const Change& change) {
    return release(2).component("Box", type).migration(2, [change](Migration& save) {
        change(*save.find(e1, "Box"));
    });
}

Type numbers(const Texts& names, const Texts& removed = {}) {
    std::vector<stele::Field> fields;
    fields.reserve(names.size());
    for (const std::string& name : names) fields.push_back({name, Kind::i32});
    return Type::structure(fields, removed);
}

TEST_CASE("a misspelt field is an error, whether it is read, taken or written", "[evolve]") {
    const Snapshot save =
        boxed(Type::list(numbers({"coins"})), plain(list({object({{"coins", 7}})})));
    const auto error_of = [&](const Change& change) {
        Schema schema = changing(Type::list(numbers({"coins", "copper"})),
                                 [&](Value& box) { change(box["value"][0]); });
        std::string error = refusal(schema, save);
        CHECK(refusal(schema.accept_drops(), save) == error);
        return error;
    };
    const std::string unknown =
        R"(the migration of the game to version 2: the field "cions" is neither in the save nor in )"
        R"(the schema; did you mean "coins"? If other saves have it, declare it as removed)";
    CHECK(error_of([](Value& purse) { (void)purse.find("cions"); }) == unknown);
    CHECK(error_of([](Value& purse) { purse.take("cions"); }) == unknown);
    CHECK(
        error_of([](Value& purse) { purse.set("coper", purse.take("coins")); }) ==
        R"(Box.value[0].coper of 1v0 was written by a migration, but is not in the schema; did you )"
        R"(mean "copper"? If it has gone since, declare it as removed)");
    CHECK_THAT(error_of([](Value& purse) { (void)purse.find("value"); }), mentions("is neither"));
}

TEST_CASE("a migration can ask for a field that only the schema or its history has", "[evolve]") {
    const Schema schema = changing(numbers({"a", "later"}, {"between"}), [](Value& box) {
        CHECK(box.find("later") == nullptr);
        CHECK(box.take("between").is_null());
        box.set("between", 1);
        CHECK(box.take("gone") == Value(2));
        CHECK(box.find("gone") == nullptr);
        CHECK(object({}).find("anything") == nullptr);
    });
    const World world =
        loaded(schema, boxed(numbers({"a", "gone"}), object({{"a", 1}, {"gone", 2}})));
    CHECK(text_of(world, e1, "Box") == "{a: 1, later: 0}");
}

TEST_CASE("the fields of a removed type, and of a value that a migration made, are checked too",
          "[evolve]") {
    const Snapshot save = boxed(numbers({"hp"}), {});
    const auto luck = [](Migration& old) { (void)old.find(e1, "Box")->find("luck"); };
    CHECK_THAT(refusal(release(2).removed("Box").migration(2, luck), save),
               mentions(R"("luck" is neither)"));
    CHECK(World(release(2).removed("Box", {"luck"}).migration(2, luck)).restore(save));

    Schema schema = release(3).component("Box", numbers({"hp"})).migration(3, luck);
    schema.migration(2, [](Migration& old) { old.set(e1, "Box", object({{"hp", 1}})); });
    CHECK_THAT(refusal(schema, save), mentions(R"("luck" is neither)"));
}

TEST_CASE("a value that leaves a migration is an ordinary one", "[evolve]") {
    Value kept;
    const Snapshot save = boxed(numbers({"hp"}), {});
    loaded(changing(numbers({"hp"}), [&](Value& box) { kept = box; }), save);
    CHECK(kept.find("luck") == nullptr);
    loaded(changing(numbers({"hp"}), [&](Value&) { CHECK(kept.find("luck") == nullptr); }), save);
}

TEST_CASE("a migration that was written before a rename goes on working", "[evolve]") {
    const Snapshot save =
        boxed(Type::structure({{"hp", Kind::i32}, {"kind", Type::enumeration(Texts{"potion"})}}),
              object({{"hp", 7}}));
    const Type now =
        Type::structure({{"points", Kind::i32, {"hp"}},
                         {"most", Kind::i32, {"max"}},
                         {"kind", Type::enumeration(Kind::u8, {{"elixir", 0, {"potion"}}})}});
    const Schema schema = changing(now, [](Value& box) {
        if (Value* hp = box.find("hp"); box["kind"] == Value("potion")) *hp = hp->as_int() * 10;
        CHECK(box.find("max") == nullptr);
        box.set("max", box["hp"].as_int() + 1);
        box.set("hp", box["most"].as_int() - 2);
    });
    CHECK(text_of(loaded(schema, save), e1, "Box") == "{points: 69, most: 71, kind: elixir}");
    CHECK_THAT(refusal(changing(now, [](Value& box) { box.take("hp"); }), save),
               mentions(R"(the field "hp" is called "points" now; take it by that name)"));
}

TEST_CASE("renumbered flags load once a migration has written their number", "[evolve]") {
    const Type old = Type::enumeration(Kind::u8, {{"poison", 1}, {"fire", 2}});
    const Type now = Type::enumeration(Kind::u8, {{"fire", 1}, {"poison", 2}});
    const Snapshot save = boxed(old, plain(3));
    const Schema mending = changing(now, [](Value& box) { box["value"] = box["value"].as_int(); });
    CHECK(loaded(mending, save).get(e1, "Box") == plain(3));

    const auto moved_into = [](const Type& type) {
        return release(2).component("Bag", Type::list(type)).migration(2, [](Migration& moving) {
            moving.set(e1, "Bag", plain(list({(*moving.find(e1, "Box"))["value"]})));
            moving.drop("Box");
        });
    };
    CHECK_THAT(refusal(moved_into(now), save),
               mentions("Bag.value[0] of 1v0 is 3, which does not fit"));
    CHECK(loaded(moved_into(old), save).get(e1, "Bag") == plain(list({3})));
}

TEST_CASE("a migration mends a change of kind by reshaping or rebuilding the value", "[evolve]") {
    const Snapshot save =
        boxed(Type::structure({{"value", numbers({"a"})}}), plain(object({{"a", 1}})));
    const Type choice = Type::variant({{"a", Kind::i32}, {"b", Kind::i32}});
    const Change reshape = [](Value& box) { box["value"].set("b", box["value"].take("a")); };
    const Change rebuild = [](Value& box) { box["value"] = object({{"a", box["value"]["a"]}}); };
    CHECK(text_of(loaded(changing(choice, reshape), save), e1, "Box") == "{value: {b: 1}}");
    CHECK(text_of(loaded(changing(choice, rebuild), save), e1, "Box") == "{value: {a: 1}}");

    const Schema mapping = changing(Type::map(Kind::i32, Kind::i32), [](Value& box) {
        for (Value& item : box["value"].edit_items()) item = list({item, 1});
    });
    CHECK(loaded(mapping, boxed(Type::list(Kind::i32), {})).get(e1, "Box") == plain(list({})));
    CHECK(loaded(mapping, boxed(Type::list(Kind::i32), plain(list({4})))).get(e1, "Box") ==
          plain(list({list({4, 1})})));
}

// clang-format off
struct Health { int points = 0, most = 100; };   STELE_FIELDS(Health, was(points, "hp"), most, removed("luck"));
struct Party { std::vector<Health> all; int seats = 4; };  STELE_FIELDS(Party, all, seats);
enum class Wet : std::uint8_t { rain = 2, snow = 4 };  STELE_ENUM(Wet, rain, snow);
// clang-format on

template <class T> Schema through_cpp() {
    Schema schema = release(2).component<T>("Box");
    return schema.migration(2, [](Migration& save) {
        save.each("Box", [](Entity, Value& box) {
            box = stele::to_value(stele::from_value<T>(box).value());
        });
    });
}

TEST_CASE("a value that a migration takes through its C++ type gets that type's defaults",
          "[evolve]") {
    const Snapshot save = boxed(Type::structure({{"all", Type::list(numbers({"hp"}))}}),
                                object({{"all", list({object({{"hp", 7}})})}}));
    CHECK(text_of(loaded(through_cpp<Party>(), save), e1, "Box") ==
          "{all: [{points: 7, most: 100}], seats: 4}");
}

TEST_CASE("from_value in a migration drops and reinterprets nothing", "[evolve]") {
    const auto with = [](const char* field) {
        return boxed(numbers({"hp", field}), object({{field, 3}}));
    };
    CHECK_THAT(refusal(through_cpp<Health>(), with("pet")), mentions("Health.pet"));
    CHECK_THAT(refusal(through_cpp<Health>(), with("luck")),
               mentions("Health.luck") && mentions("take it"));
    const Type flags = Type::enumeration(Kind::u8, {{"rain", 1}, {"snow", 2}});
    CHECK_THAT(refusal(through_cpp<Wet>(), boxed(flags, plain(3))),
               mentions("is 3, which does not fit"));
}

TEST_CASE("a number without a name does not take a new one unless a migration says so",
          "[evolve]") {
    const Snapshot save = boxed(Type::enumeration(Kind::u8, {{"a", 1}, {"b", 2}}), plain(3));
    const auto with_boss = [](std::int64_t number) {
        return Type::enumeration(Kind::u8, {{"a", 1}, {"b", 2}, {"boss", number}});
    };
    const auto refused =
        mentions("is 3, which had no name when it was saved and would now mean boss");
    CHECK_THAT(refusal(release(2).component("Box", with_boss(3)), save), refused);
    CHECK_THAT(refusal(changing(with_boss(3), [](Value&) {}), save), refused);
    CHECK(
        loaded(changing(with_boss(3), [](Value& box) { box["value"] = Value::name("boss"); }), save)
            .get(e1, "Box") == plain(Value::name("boss")));
    CHECK(loaded(release(2).component("Box", with_boss(4)), save).get(e1, "Box") == plain(3));
}

TEST_CASE("an alternative that nothing knows is an error whose fix a variant allows", "[evolve]") {
    const Type shape = Type::variant({{"circle", Kind::i32}, {"box", Kind::i32}});
    const Snapshot save = boxed(shape, plain(object({{"box", 1}})));
    CHECK_THAT(
        refusal(changing(shape, [](Value& box) { (void)box["value"].find("triangle"); }), save),
        mentions(R"(the alternative "triangle")") && mentions("members()[0].name") &&
            !mentions("removed"));
}

} // namespace test::releases::migrated_values
