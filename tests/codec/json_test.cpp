#include "support/catch.hpp"
#include "support/limits.hpp"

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
        *stele::from_json(stele::to_json(*stele::from_bytes(*stele::to_bytes(*world))));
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

TEST_CASE("an enum of many names reads either way, and a number gets its first name", "[codec]") {
    std::string names;
    std::string numbers;
    for (int i = 0; i < 40; ++i) {
        names += "\"n" + std::to_string(i) + "\",";
        numbers += std::to_string(50 - i / 2) + ",";
    }
    const std::string type =
        R"({"list": {"enum": [)" + names + R"(], "values": [)" + numbers + "]}}";
    CHECK(read_back(type, R"(["n10", "n39", 50, 51, 0])") == R"(["n10", "n38", "n0", 51, 0])");
    CHECK_THAT(read_back(type, R"(["n40"])"), mentions(R"("n40" is not in enum)"));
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

    std::string wider("\xFF\xFE\0\0", 4);
    for (const char letter : plain) wider += {letter, '\0', '\0', '\0'};
    CHECK(stele::from_bytes(std::as_bytes(std::span(wider)))->hash() == hash);

    for (const std::string& half : {std::string("\x3D\xD8"), std::string("\x00\xDE", 2)}) {
        std::string broken = wide;
        replace(broken, half, std::string("x\0", 2));
        CHECK_THAT(failure(stele::from_json(broken)), mentions("Name.text): not valid JSON"));
    }
}

/// A world with a type of every kind, and numbers wherever the form has them.
const std::string varied =
    R"({"format": "stele-world", "version": 1, "metadata": {"by": "/* me */"},
"schema": {"version": 3, "modules": {"pets": {"version": 20}},
 "components": {"Kit": {"module": "pets", "fields": [
  {"name": "kind", "type": {"enum": ["sword", "bow"], "values": [10, -1], "width": "i8"}},
  {"name": "tint", "type": {"size": 3, "array": "u8"}},
  {"name": "tags", "type": {"list": "string", "set": true}},
  {"name": "shape", "type": {"variant": [{"name": "ring", "type": {"optional": "f32"}}]}},
  {"name": "bag", "type": {"map": {"struct": [{"name": "count", "type": "i64"}]}, "key": "u16"}}]}},
 "relations": {"Follows": {"exclusive": true, "ordered": true, "on_target_despawn": "cascade"}},
 "resources": {"Clock": {"fields": [{"name": "turn", "type": "u32"}]}},
 "readers": {"trail": {"relation": "Follows"}}},
"resources": {"Clock": {"turn": 7}},
"entities": [
 {"id": "1v0", "components": {"Kit": {"kind": "bow", "tint": [0, 100, 255], "tags": ["// é"],
   "shape": {"ring": 2}, "bag": [[5, {"count": -40}]]}}, "sources": {"Follows": ["3v0", "2v0"]}},
 {"id": "2v0", "components": {"Kit": {"kind": 10}}, "relations": {"Follows": [{"target": "1v0"}]}},
 {"id": "3v0", "relations": {"Follows": [{"target": "1v0"}]}}],
"layout": {"unread": {"trail": [{"source": "2v0", "target": "1v0", "event": "added"}]}}})";

/// Writes JSON again with its keys shuffled, and the rest in any of the ways that people write it.
class Retyper {
  public:
    Retyper(std::string_view text, unsigned seed) : rest_(text), random_(seed) {}

    std::string value() {
        rest_.remove_prefix(rest_.find_first_not_of(" \n,:"));
        const char first = rest_[0];
        if (first == '{' || first == '[') return container(first == '{');
        std::size_t end = first == '"' ? 1 : rest_.find_first_of(",]}\n");
        while (first == '"' && rest_[end++] != '"') end += rest_[end - 1] == '\\' ? 1U : 0U;
        std::string word(rest_.substr(0, end));
        rest_.remove_prefix(end);
        if (word.find_first_not_of("-0123456789") == std::string::npos) {
            word += one_of({"", ".0", "e0", ".000E+0", word == "0" ? "e-8" : "00e-2"});
        }
        return gap() + word + gap();
    }

  private:
    std::string one_of(std::initializer_list<const char*> choices) {
        return choices.begin()[random_() % choices.size()];
    }
    std::string gap() {
        return one_of({"", "", " ", "\t", "\r\n", "/**/", "/* \"a\": [1, **/", "// }, é\r\n"});
    }

    std::string container(bool object) {
        std::vector<std::string> parts;
        for (rest_.remove_prefix(1);
             rest_[rest_.find_first_not_of(" \n")] != (object ? '}' : ']');) {
            parts.push_back(value());
            if (object) parts.back() += ":" + value();
        }
        rest_.remove_prefix(rest_.find_first_not_of(" \n") + 1);
        if (object) std::ranges::shuffle(parts, random_);
        std::string out = gap() + (object ? "{" : "[");
        for (const std::string& part : parts) {
            out += part + (&part == &parts.back() ? one_of({"", ","}) : ",");
        }
        out += gap() + (object ? "}" : "]");
        return out + gap();
    }

    std::string_view rest_;
    std::mt19937 random_;
};

/// Of text whose letters take at most two bytes.
std::string as_utf16(std::string_view text, bool big_endian) {
    std::string wide;
    for (std::size_t i = 0; i < text.size(); ++i) {
        int code = static_cast<unsigned char>(text[i]);
        if (code >= 0x80) code = (code & 0x1F) << 6 | (text[++i] & 0x3F);
        wide += static_cast<char>(big_endian ? code >> 8 : code);
        wide += static_cast<char>(big_endian ? code : code >> 8);
    }
    return wide;
}

TEST_CASE("encoding, comments, commas, key order and the spelling of integers change nothing",
          "[codec]") {
    for (const std::string& plain : {varied, stele::to_json(seeded_states(1, 1)[0])}) {
        const Snapshot expected = *stele::from_json(plain);
        for (unsigned seed = 0; seed < (plain == varied ? 20 : 2); ++seed) {
            CAPTURE(seed);
            const std::string text = Retyper(plain, seed).value() + "// no newline";
            for (const std::string& saved :
                 {text, "\xEF\xBB\xBF" + text, as_utf16(text, false), as_utf16(text, true),
                  "\xFF\xFE" + as_utf16(text, false), "\xFE\xFF" + as_utf16(text, true)}) {
                const Snapshot read = *stele::from_bytes(std::as_bytes(std::span(saved)));
                CHECK(read.hash() == expected.hash());
                CHECK(read.schema() == expected.schema());
                CHECK(read.metadata() == expected.metadata());
            }
        }
    }
}

TEST_CASE("a misspelt name gets its place and the near one", "[codec]") {
    // The text that starts with the name, and the path to it.
    const std::pair<std::string, std::string> cases[] = {
        {R"("entities")", ""},
        {R"("modules")", " (schema)"},
        {R"("pets", "fields")", " (schema.components.Kit.module)"},
        {R"("width")", " (schema.components.Kit.fields[0].type)"},
        {R"("array")", " (schema.components.Kit.fields[1].type)"},
        {R"("string")", " (schema.components.Kit.fields[2].type.list)"},
        {R"("exclusive")", " (schema.relations.Follows)"},
        {R"("cascade")", " (schema.relations.Follows.on_target_despawn)"},
        {R"("Follows"}})", " (schema.readers.trail.relation)"},
        {R"("Clock": {"turn")", " (resources)"},
        {R"("Kit": {"kind")", " (entities[0].components)"},
        {R"("tint": [)", " (entities[0].components.Kit)"},
        {R"("bow", "tint")", " (entities[0].components.Kit.kind)"},
        {R"("ring": 2)", " (entities[0].components.Kit.shape)"},
        {R"("count": -)", " (entities[0].components.Kit.bag[0][1])"},
        {R"("Follows": ["3v0")", " (entities[0].sources)"},
        {R"("Follows": [{)", " (entities[1].relations)"},
        {R"("target")", " (entities[1].relations.Follows[0])"},
        {R"("trail": [)", " (layout.unread)"},
        {R"("added")", " (layout.unread.trail[0].event)"},
    };
    for (const auto& [start, path] : cases) {
        std::string text = varied;
        const std::size_t at = text.find(start);
        std::swap(text.at(at + 2), text.at(at + 3));
        if (text == varied) text.erase(at + 2, 1);
        const std::string_view before(text.data(), at);
        const std::string place = "line " + std::to_string(std::ranges::count(before, '\n') + 1) +
                                  ", column " + std::to_string(at - before.rfind('\n')) + path +
                                  ": ";
        const std::string name = start.substr(0, start.find('"', 1) + 1);
        CHECK_THAT(failure(stele::from_json(text)),
                   mentions(place) && mentions("; did you mean " + name + "?"));
    }
}

TEST_CASE("an error that spans entities has its line and column too", "[codec]") {
    const auto error_with = [](const std::string& rest) {
        return error_in("{\"id\": \"2v0\"}, {\"id\": \"3v0\"},\n{\"id\": \"1v0\", " + rest + "}");
    };
    const auto error_of = [&](const std::string& relation, const std::string& second) {
        return error_with(R"("relations": {")" + relation + "\": [{\"target\": \"2v0\"},\n" +
                          R"({"target": ")" + second + "\"}]}");
    };
    const std::string likes =
        "line 4, column 12 (entities[2].relations.Likes[1].target): Likes of 1v0";
    CHECK(error_of("Likes", "9v0") == likes + ": the target 9v0 is not alive");
    CHECK(error_of("Likes", "1v0") == likes + ": it is its own target, which needs allow_self");
    CHECK(error_of("Likes", "2v0") == likes + " lists the target 2v0 twice");
    CHECK_THAT(error_of("Aims", "3v0"), mentions("line 4, column 12 ") && mentions("is exclusive"));
    CHECK_THAT(error_of("Remembers", "3v1"),
               mentions("line 4, column 12 ") && mentions("has not lived yet"));
    CHECK_THAT(error_with(R"("sources": {"Queue": ["9v0", "3v0"]})"),
               mentions("line 3, column 44 (entities[2].sources.Queue[1]): ") &&
                   mentions("list 3v0, which has no such pair"));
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
