// What becomes of a value whose type has changed.
#include "evolve/releases.hpp"

#include <limits>

namespace test::releases::values {

Snapshot save_of(const Type& type, const Value& value) {
    return boxed(Type::structure({{"it", type}}), object({{"it", value}}));
}

Schema schema_of(const Type& type) {
    return release(2).component("Box", Type::structure({{"it", type}}));
}

/// The value, or the error without its advice.
std::string outcome(const Schema& schema, const Snapshot& save, const std::string& advice) {
    World world(schema);
    if (world.evolve(save)) {
        load(world, save);
        return to_string(world.get(e1, "Box").value()["it"]);
    }
    const std::string message = refusal(world, save);
    return message.ends_with(advice) ? message.substr(0, message.size() - advice.size())
                                     : "(wrong advice) " + message;
}

std::string by_itself(const Type& from, const Value& value, const Type& to) {
    return outcome(schema_of(to), save_of(from, value), "; add a migration for version 2");
}

/// A migration that only reads the value must make no difference.
std::string becomes(const Type& from, const Value& value, const Type& to) {
    std::string alone = by_itself(from, value, to);
    const Schema reading =
        schema_of(to).migration(2, [](Migration& save) { (void)save.find(e1, "Box"); });
    CHECK(outcome(reading, save_of(from, value), "; see to that in the migration for version 2") ==
          alone);
    return alone;
}

std::string misfit(const std::string& value, const std::string& type, const char* path = "") {
    return std::string("Box.it") + path + " of 1v0 is " + value +
           ", which does not fit its new type " + type;
}

TEST_CASE("fields match by name, and a new one of a run-time type is zero", "[evolve]") {
    const Type old = Type::structure({{"a", Kind::i32}, {"b", Kind::string}, {"c", Kind::u8}});
    const Value value = object({{"a", 1}, {"b", "two"}, {"c", 3}});
    CHECK(becomes(old, value, Type::structure({{"c", Kind::u8}, {"a", Kind::i32}}, {"b"})) ==
          "{c: 3, a: 1}");
    CHECK(becomes(old, value,
                  Type::structure({{"n", Kind::f32},
                                   {"b", Kind::string},
                                   {"l", Type::list(Kind::string)},
                                   {"o", Type::optional(Kind::u8)},
                                   {"e", Kind::entity},
                                   {"r", Type::array(Kind::string, 2)}},
                                  {"a", "c"})) ==
          R"({n: 0, b: "two", l: [], o: null, e: null, r: ["", ""]})");
}

TEST_CASE("a wider number loads", "[evolve]") {
    CHECK(becomes(Kind::i8, -128, Kind::i64) == "-128");
    CHECK(becomes(Kind::u32, UINT32_MAX, Kind::u64) == "4294967295");
    CHECK(becomes(Kind::u8, 255, Kind::i16) == "255");
    CHECK(becomes(Kind::f32, 0.1F, Kind::f64) == "0.10000000149011612");
}

TEST_CASE("a narrower number loads if it stays the same", "[evolve]") {
    CHECK(becomes(Kind::i32, 65535, Kind::u16) == "65535");
    CHECK(becomes(Kind::i32, 70000, Kind::u16) == misfit("70000", "u16"));
    CHECK(becomes(Kind::i8, -1, Kind::u64) == misfit("-1", "u64"));
    CHECK(becomes(Kind::i16, -128, Kind::i8) == "-128");
    CHECK(becomes(Kind::i16, -129, Kind::i8) == misfit("-129", "i8"));
    CHECK(becomes(Kind::u64, UINT64_MAX, Kind::i64) == misfit("18446744073709551615", "i64"));
}

TEST_CASE("integers and floats become each other if the value stays the same", "[evolve]") {
    CHECK(becomes(Kind::f32, -3.0F, Kind::i8) == "-3");
    CHECK(becomes(Kind::f32, 2.5F, Kind::i32) == misfit("2.5", "i32"));
    CHECK(becomes(Kind::f64, std::numeric_limits<double>::quiet_NaN(), Kind::i32) ==
          misfit("nan", "i32"));
    CHECK(becomes(Kind::i32, 16777215, Kind::f32) == "16777215");
    CHECK(becomes(Kind::i32, 16777217, Kind::f32) == misfit("16777217", "f32"));
    CHECK(becomes(Kind::i64, INT64_MAX, Kind::f64) == misfit("9223372036854775807", "f64"));
    CHECK(becomes(Kind::u64, UINT64_MAX, Kind::f64) == misfit("18446744073709551615", "f64"));
}

TEST_CASE("a double rounds to a float, but not to infinity or to zero", "[evolve]") {
    CHECK(becomes(Kind::f64, 0.1, Kind::f32) == "0.1");
    CHECK(becomes(Kind::f64, std::numeric_limits<double>::infinity(), Kind::f32) == "inf");
    CHECK(becomes(Kind::f64, 1e300, Kind::f32) == misfit("1e+300", "f32"));
    CHECK(becomes(Kind::f64, -1e-300, Kind::f32) == misfit("-1e-300", "f32"));
    CHECK(becomes(Kind::f64, 1e-45, Kind::f32) == "1e-45");
}

TEST_CASE("enum values match by name, and one that is gone must not be in use", "[evolve]") {
    const Type old = Type::enumeration({"axe", "bow", "club"});
    const Type now = Type::enumeration({"dart", "club", "axe"});
    CHECK(becomes(old, "axe", now) == "axe");
    CHECK(becomes(old, "club", now) == "club");
    CHECK(becomes(old, "bow", now) == misfit("bow", "enum u8 {dart, club, axe}"));
    CHECK(becomes(old, "bow", Type::enumeration(Kind::i32, {{"bow", -70000}})) == "bow");
}

TEST_CASE("an enum value without a name loads only while the numbers stay", "[evolve]") {
    const Type flags = Type::enumeration(Kind::u8, {{"wet", 1}, {"hot", 2}});
    CHECK(becomes(flags, 3, Type::enumeration(Kind::u16, {{"hot", 2}, {"wet", 1}, {"ill", 4}})) ==
          "3");
    CHECK(becomes(flags, 3, Type::enumeration(Kind::u8, {{"wet", 1}, {"hot", 4}})) ==
          misfit("3", "enum u8 {wet = 1, hot = 4}"));
}

TEST_CASE("the enum keys of maps and sets are sorted again by their new numbers", "[evolve]") {
    const Type old = Type::enumeration({"axe", "bow", "club"});
    const Type now = Type::enumeration({"club", "bow", "axe"});
    CHECK(becomes(Type::set(old), list({"axe", "club"}), Type::set(now)) == "[club, axe]");
    const Value counts = list({list({"axe", 1}), list({"bow", 300})});
    CHECK(becomes(Type::map(old, Kind::u16), counts, Type::map(now, Kind::i32)) ==
          "[[bow, 300], [axe, 1]]");
    CHECK(becomes(Type::map(old, Kind::u16), counts, Type::map(now, Kind::u8)) ==
          misfit("300", "u8", R"(["bow"])"));
}

TEST_CASE("alternatives match by name, and one that is gone must not be in use", "[evolve]") {
    const Type old = Type::variant({{"idle", {}}, {"walk", Kind::i32}, {"say", Kind::string}});
    const Type now = Type::variant({{"run", Kind::f32}, {"walk", Kind::u8}, {"idle", {}}});
    CHECK(becomes(old, object({{"idle", {}}}), now) == "{idle: {}}");
    CHECK(becomes(old, object({{"walk", 4}}), now) == "{walk: 4}");
    CHECK(becomes(old, object({{"walk", -4}}), now) == misfit("-4", "u8", ".walk"));
    CHECK(becomes(old, object({{"say", "hi"}}), now) ==
          misfit(R"({say: "hi"})", "variant {run: f32, walk: u8, idle: {}}"));
}

TEST_CASE("alternatives that are named by their order do not take each other's values",
          "[evolve]") {
    const Type whole = Type::list(Kind::i32);
    const Type real = Type::list(Kind::f32);
    CHECK(becomes(Type::variant({{"list", whole}, {"list_1", real}}), object({{"list", list({3})}}),
                  Type::variant({{"list", real}, {"list_1", whole}})) ==
          misfit("[3]", "list<f32>", ".list"));
    CHECK(becomes(Type::variant({{"a", whole}, {"b", real}}), object({{"a", list({3})}}),
                  Type::variant({{"a", real}, {"b", whole}})) == "{a: [3]}");
}

TEST_CASE("a was that joins two saved alternatives needs a migration", "[evolve]") {
    CHECK(becomes(Type::variant({{"a", Kind::u8}, {"b", Kind::u8}}), object({{"a", 1}}),
                  Type::variant({{"b", Kind::u8, {"a"}}})) == misfit("{a: 1}", "variant {b: u8}"));
}

TEST_CASE("a bool becomes an integer, an integer an enum, and enums and strings each other",
          "[evolve]") {
    const Type weapon = Type::enumeration({"axe", "bow"});
    CHECK(becomes(Kind::boolean, true, Kind::u8) == "1");
    CHECK(becomes(Kind::boolean, false, Kind::i64) == "0");
    CHECK(becomes(Kind::i32, 1, weapon) == "bow");
    CHECK(becomes(Kind::i32, 256, weapon) == misfit("256", "enum u8 {axe, bow}"));
    CHECK(becomes(weapon, "bow", Kind::string) == R"("bow")");
    CHECK(becomes(weapon, 7, Kind::string) == misfit("7", "string"));
    CHECK(becomes(Kind::string, "bow", weapon) == "bow");
    CHECK(becomes(Kind::string, "Bow", weapon) == misfit(R"("Bow")", "enum u8 {axe, bow}"));
}

TEST_CASE("a value becomes an optional and back, unless that is empty", "[evolve]") {
    const Type maybe = Type::optional(Kind::i32);
    CHECK(becomes(Kind::i8, 0, maybe) == "0");
    CHECK(becomes(maybe, 5, Kind::u8) == "5");
    CHECK(becomes(maybe, -5, Kind::u8) == misfit("-5", "u8"));
    CHECK(becomes(maybe, {}, Kind::i32) == misfit("null", "i32"));
    CHECK(becomes(Type::list(maybe), list({1, {}}), Type::list(Kind::i32)) ==
          misfit("null", "i32", "[1]"));
    CHECK(becomes(maybe, {}, Type::optional(Kind::i64)) == "null");
    CHECK(becomes(maybe, 5, Type::optional(maybe)) == "[5]");
    CHECK(becomes(Type::optional(maybe), list({5}), Kind::i64) == "5");
    CHECK(becomes(Type::optional(maybe), list({Value()}), maybe) == misfit("null", "i32"));
    CHECK(becomes(Type::list(Kind::i8), list({5}), Type::optional(Type::list(Kind::i8))) == "[5]");
}

TEST_CASE("an empty optional and a null entity become each other", "[evolve]") {
    const Type maybe = Type::optional(Kind::entity);
    CHECK(becomes(maybe, {}, Kind::entity) == "null");
    CHECK(becomes(maybe, list({e1}), Kind::entity) == "1v0");
    CHECK(becomes(Kind::entity, Entity(), maybe) == "null");
    CHECK(becomes(Kind::entity, e1, maybe) == "[1v0]");
}

TEST_CASE("lists, sets and arrays become each other if no element is lost", "[evolve]") {
    const Type numbers = Type::list(Kind::i32);
    CHECK(becomes(numbers, list({3, 1}), Type::set(Kind::u8)) == "[1, 3]");
    CHECK(becomes(numbers, list({3, 3}), Type::set(Kind::u8)) ==
          "Box.it of 1v0: the key 3 is given twice");
    CHECK(becomes(Type::set(Kind::u8), list({3, 1}), numbers) == "[1, 3]");
    CHECK(becomes(numbers, list({3, 1}), Type::array(Kind::i8, 3)) == "[3, 1, 0]");
    CHECK(becomes(numbers, list({3, 200}), Type::array(Kind::i8, 3)) == misfit("200", "i8", "[1]"));
    const Type two = Type::array(Kind::u8, 2);
    CHECK(becomes(two, list({3, 1}), numbers) == "[3, 1]");
    CHECK(becomes(two, list({3, 1}), Type::array(Kind::u8, 3)) == "[3, 1, 0]");
    CHECK(becomes(two, list({3, 1}), Type::array(Kind::u8, 1)) == misfit("[3, 1]", "array<u8, 1>"));
}

TEST_CASE("an array can grow into pages of its own", "[evolve]") {
    const World world =
        loaded(schema_of(Type::array(Kind::u32, 3000)), save_of(Type::list(Kind::u8), list({7})));
    CHECK(world.get_field(e1, "Box", "it[0]") == Value(7));
    CHECK(world.get_field(e1, "Box", "it[2999]") == Value(0));
}

TEST_CASE("any other change of a value's type needs a migration", "[evolve]") {
    CHECK(becomes(Kind::u8, 1, Kind::boolean) == misfit("1", "bool"));
    CHECK(becomes(Kind::boolean, true, Kind::f32) == misfit("true", "f32"));
    CHECK(becomes(Kind::u8, 1, Kind::string) == misfit("1", "string"));
    CHECK(becomes(Kind::string, "1", Kind::u8) == misfit(R"("1")", "u8"));
    CHECK(becomes(Kind::entity, e1, Kind::u64) == misfit("1v0", "u64"));
    CHECK(becomes(Type::enumeration({"axe", "bow"}), "bow", Kind::u8) == misfit("bow", "u8"));
    CHECK(becomes(Kind::u8, 1, Type::list(Kind::u8)) == misfit("1", "list<u8>"));
    CHECK(becomes(Type::map(Kind::u8, Kind::u8), list({list({1, 2})}),
                  Type::list(Type::array(Kind::u8, 2))) ==
          misfit("[[1, 2]]", "list<array<u8, 2>>"));
    CHECK(becomes(Type::variant({{"a", Kind::u8}}), object({{"a", 1}}),
                  Type::structure({{"a", Kind::u8}})) == misfit("{a: 1}", "{a: u8}"));
    CHECK(becomes(Kind::u8, 1, Type::structure({{"a", Kind::u8}})) == misfit("1", "{a: u8}"));
    CHECK(becomes(Type::structure({{"a", Kind::u8}}), object({{"a", 1}}),
                  Type::variant({{"a", Kind::u8}})) == misfit("{a: 1}", "variant {a: u8}"));
}

TEST_CASE("a misfit says which version needs the migration", "[evolve]") {
    const Snapshot save = boxed(Kind::i32, plain(-1));
    const std::string place = "Box.value of 1v0 is -1, which does not fit its new type u8; ";
    CHECK(refusal(release(1).component("Box", Kind::u8), save) ==
          place + "raise the version, and add a migration for version 2");
    CHECK(refusal(release(3).component("Box", Kind::u8), save) ==
          place + "add a migration for version 3");

    // That of a module would not run, since the module is new to the save.
    Schema moved = release(3);
    moved.extend(Schema::for_module("boxes", 7).component("Box", Kind::u8)).value();
    CHECK(refusal(moved, save) == place + "add a migration for version 3");
}

} // namespace test::releases::values
