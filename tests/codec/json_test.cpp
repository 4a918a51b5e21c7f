#include "support/catch.hpp"
#include "support/game.hpp"

#include <random>

namespace test::json {

using stele::Entity;
using stele::Snapshot;

/// A world with this text after its schema, which is all on line 1.
std::string document(const std::string& rest) {
    return R"({"format": "stele-world", "version": 1, "schema": )" +
           to_json(describe(game_schema())) + ",\n" + rest + "}";
}

std::string error_in(const std::string& entities) {
    return failure(stele::from_json(document(R"("entities": [)" + entities + "]")));
}

/// A value of a type after a round trip, or the error.
std::string read_back(const std::string& type, const std::string& value) {
    const auto world = stele::from_json(
        R"({"format": "stele-world", "version": 1, "schema": {"resources": {"R": {"fields": [{"name": "v", "type": )" +
        type + R"(}]}}}, "resources": {"R": {)" + (value.empty() ? "" : R"("v": )" + value) +
        "}}}");
    if (!world) return world.error().message().substr(world.error().message().find(": ") + 2);
    const Snapshot again =
        *stele::from_json(stele::to_json(*stele::from_binary(stele::to_binary(*world))));
    REQUIRE(again.hash() == world->hash());
    return to_json(again.resource("R")["v"]);
}

void replace(std::string& text, const std::string& from, const std::string& to) {
    REQUIRE_THAT(text, mentions(from));
    text.replace(text.find(from), from.size(), to);
}

TEST_CASE("numbers are read exactly, or refused", "[codec]") {
    CHECK(read_back(R"("u64")", "18446744073709551615") == R"("18446744073709551615")");
    CHECK(read_back(R"("i64")", R"("-12")") == "-12");
    CHECK(read_back(R"("u8")", "3.0") == "3");
    CHECK(read_back(R"({"list": "i64"})", "[1e18, 9007199254740993.0, -1.50E+1, 0.0]") ==
          R"(["1000000000000000000", "9007199254740993", -15, 0])");
    CHECK(read_back(R"("u8")", "1.00000000000000000001") ==
          "R.v: 1.00000000000000000001 does not fit u8");
    CHECK(read_back(R"("f32")", "123456789012") == "1.2345679e+11");
    CHECK_THAT(read_back(R"("f32")", "-Infinity"), mentions(R"("-inf", in quotes)"));
    CHECK(read_back(R"("u8")", "256") == "R.v: 256 does not fit u8");
    CHECK(read_back(R"("u8")", "1.5") == "R.v: 1.5 does not fit u8");
    CHECK(read_back(R"("i64")", "-9223372036854775809") ==
          "R.v: -9223372036854775809 does not fit i64");
    CHECK(read_back(R"("u8")", "null") == "R.v: expected an integer, found null");
    // By way of a double, this would round to its neighbour.
    CHECK(read_back(R"("f32")", "7.038531e-26") == "7.038531e-26");
    CHECK(read_back(R"("f32")", "1e39") == "R.v: 1e39 does not fit f32");
    CHECK(read_back(R"("f32")", "-1e-60") == "-0.0");
    CHECK(read_back(R"({"list": "f64"})",
                    R"(["inf", "-inf", "nan", "nan:fff0000000000001", 5e-324])") ==
          R"(["inf", "-inf", "nan", "nan:fff0000000000001", 5e-324])");
}

TEST_CASE("any float keeps its bits", "[codec]") {
    using Reals = std::pair<std::vector<float>, std::vector<double>>;
    stele::World world(stele::Schema().resource<Reals>("Reals"));
    std::mt19937_64 random(1);
    for (int i = 0; i < 20'000; ++i) {
        world.edit_resource<Reals>().first.push_back(
            std::bit_cast<float>(static_cast<std::uint32_t>(random())));
        world.edit_resource<Reals>().second.push_back(std::bit_cast<double>(random()));
    }
    CHECK(stele::from_json(stele::to_json(world.snapshot()))->hash() == world.snapshot().hash());
}

TEST_CASE("each type of the contract has its value, and a missing field is zero", "[codec]") {
    CHECK(read_back(R"("string")", R"("a\u0000\ud83d\ude00")") == "\"a\\u0000\xF0\x9F\x98\x80\"");
    CHECK(read_back(R"({"list": {"enum": ["a", "b"]}})", R"(["b", 0, 7])") == R"(["b", "a", 7])");
    CHECK(read_back(R"({"enum": ["a"], "values": [-3], "width": "i16"})", "-3") == R"("a")");
    CHECK(read_back(R"({"enum": ["a"]})", R"("c")") == R"(R.v: "c" is not in enum u8 {a})");
    CHECK(read_back(R"({"array": "bool", "size": 2})", "") == "[false, false]");
    CHECK(read_back(R"({"array": "bool", "size": 2})", "[true]") ==
          "R.v: expected 2 elements, found 1");
    CHECK(read_back(R"({"variant": [{"name": "n", "type": "string"}]})", "") == R"({"n": ""})");
    CHECK(read_back(R"({"map": "u8", "key": "i8"})", "[[1, 1], [-1, 2]]") == "[[-1, 2], [1, 1]]");
    CHECK(read_back(R"({"list": "u8", "set": true})", "[2, 1, 2]") ==
          "R.v: the key 2 is given twice");
    CHECK_THAT(read_back(R"("float")", "1"), mentions(R"(unknown type "float")"));
    CHECK_THAT(read_back(R"({"array": "u8", "size": 4000000000})", ""), mentions("use a list"));
}

TEST_CASE("an error in a world names its place", "[codec]") {
    CHECK(
        error_in(R"({"id": "1v0", "components": {"Position": {"x": 1, "z": 2}}})") ==
        R"(line 2, column 64 (entities[0].components.Position): Position of 1v0: unknown field "z")");
    CHECK(error_in("{\"id\": \"1v0\"},\n  {\"id\": \"1v0\"}") ==
          "line 3, column 10 (entities[1].id): duplicate id 1v0");
    CHECK_THAT(error_in(R"({"id": "1v0", "components": {"Mana": {}}})"),
               mentions(R"(unknown component "Mana" on 1v0)"));
    CHECK_THAT(error_in(R"({"id": "1v0", "components": {"Frozen": {}, "Frozen": {}}})"),
               mentions(R"(column 57 (entities[0].components): duplicate key "Frozen")"));
    CHECK_THAT(error_in(R"({"id": "1v0", "colour": 1})"),
               mentions(R"(unknown key "colour" in an entity)"));
    CHECK_THAT(error_in(R"({"id": 1})"), mentions(R"(expected an entity such as "12v0", found 1)"));
    CHECK_THAT(error_in("[]"), mentions("expected an object, found an array"));
    CHECK_THAT(error_in(R"({"id": "1v0", "relations": {"Likes": [{"target": "2v0"}]}})"),
               mentions("Likes of 1v0: the target 2v0 is not alive"));
    CHECK_THAT(error_in(R"({"id": "1v0", "sources": {"ChildOf": ["2v0"]}}, {"id": "2v0"})"),
               mentions("sources of 1v0 list 2v0, which has no such pair"));
    CHECK_THAT(error_in(std::string(100'000, '[')), mentions("nests more than"));
    CHECK(stele::from_json(R"({"name": "package"})").error().code() == stele::ErrorCode::foreign);
}

TEST_CASE("a local handle is refused wherever a world has it", "[codec]") {
    const std::string refusal = R"(: expected an entity that is not local, found "4026531840v0")";
    CHECK(error_in(R"({"id": "4026531840v0"})") ==
          "line 2, column 21 (entities[0].id): id" + refusal);
    CHECK_THAT(error_in(R"({"id": "1v0", "components": {"Bag": {"things": ["4026531840v0"]}}})"),
               mentions("Bag.things[0] of 1v0" + refusal));
    CHECK_THAT(
        error_in(R"({"id": "1v0", "relations": {"Remembers": [{"target": "4026531840v0"}]}})"),
        mentions("target" + refusal));
    CHECK_THAT(failure(stele::from_json(document(R"("layout": {"free_slots": ["4026531840v0"]})"))),
               mentions("free_slots" + refusal));
    CHECK_THAT(read_back(R"("entity")", R"("4026531839v0")"), mentions("the limit max_index"));

    // A builder ends in the check that a binary file gets.
    stele::SnapshotBuilder builder(game_schema());
    REQUIRE(builder.spawn({1, 0}));
    REQUIRE(builder.link({1, 0}, "Remembers", {Entity::first_local_index, 0}));
    CHECK(failure(builder.build()) == "Remembers: a handle names a local entity");
}

TEST_CASE("no cut of a JSON world loads", "[codec]") {
    const std::string text = stele::to_json(small_world());
    std::size_t loaded = 0;
    for (std::size_t size = 0; size < text.size() - 1; ++size) {
        loaded += stele::from_json(text.substr(0, size)) ? 1U : 0U;
    }
    CHECK(loaded == 0);
    CHECK_THAT(failure(stele::from_json(text.substr(0, 500))), mentions("cut short"));
}

TEST_CASE("JSON reads the same as editors save it", "[codec]") {
    const std::string plain = document("\"entities\": [{\"id\": \"1v0\", \"components\": "
                                       "{\"Name\": {\"text\": \"\\ud83d\\ude00\"}}}]");
    const std::uint64_t hash = stele::from_json(plain)->hash();
    std::string loose = "\xEF\xBB\xBF// made by hand\r\n" + plain;
    replace(loose, "}}}]}", "},}, /* more to come */},\r\n]}");
    CHECK(stele::from_json(loose)->hash() == hash);

    std::string wide = "\xFF\xFE";
    std::string marked = plain;
    replace(marked, "\\ud83d\\ude00", "@");
    for (const char letter : marked) {
        wide += letter == '@' ? std::string("\x3D\xD8\x00\xDE", 4) : std::string{letter, '\0'};
    }
    CHECK(stele::from_json(wide)->hash() == hash);
}

TEST_CASE("layout is written only when it differs from the default, and survives edits by hand",
          "[codec]") {
    CHECK_THAT(stele::to_json(small_world()), !mentions("layout"));

    stele::World world(game_schema());
    const Entities e = world.spawn_many(6);
    for (const std::size_t i : {4U, 2U, 3U}) world.relation<Needs>().add(e[i], e[0]);
    world.despawn(e[1]);
    std::string text = stele::to_json(world.snapshot());
    REQUIRE(stele::from_json(text)->hash() == world.snapshot().hash());

    replace(text, R"({"id": "3v0")", R"({"id": "9v0")");
    const Snapshot edited = *stele::from_json(text);
    const Entities expected{e[4], e[3], {9, 0}};
    CHECK(edited.sources("Needs", e[0]) == expected);
    CHECK(edited.tables().back().entities == expected);
    CHECK(edited.free_slots() == Entities{{2, 1}});
}

TEST_CASE("sources left out go by ascending index, whatever the order of entities", "[codec]") {
    const std::string child = R"(", "relations": {"ChildOf": [{"target": "1v0"}]}},)";
    const std::string children =
        R"("entities": [{"id": "4v0)" + child + R"({"id": "2v0)" + child + R"({"id": "3v0)" + child;
    CHECK(stele::from_json(document(children + R"({"id": "1v0"}])"))->sources("ChildOf", {1, 0}) ==
          Entities{{2, 0}, {3, 0}, {4, 0}});
    CHECK(stele::from_json(
              document(children + R"({"id": "1v0", "sources": {"ChildOf": ["8v0", "4v0"]}}])"))
              ->sources("ChildOf", {1, 0}) == Entities{{4, 0}, {2, 0}, {3, 0}});
}

} // namespace test::json
