#include "support/catch.hpp"

namespace test::values {

using stele::Entity;
using stele::Value;

TEST_CASE("an entity's text form reads back, and nothing else does", "[types]") {
    CHECK(Entity::parse("12v3") == Entity(12, 3));
    CHECK(to_string(Entity(4294967295, 4294967295)) == "4294967295v4294967295");
    CHECK(Entity(0, 5) == Entity());
    for (const char* bad :
         {"", "12", "12v", "v1", "0v0", "-1v0", "1v-1", " 1v0", "1v0 ", "4294967296v0", "1V0"}) {
        CAPTURE(bad);
        CHECK_FALSE(Entity::parse(bad));
    }
}

TEST_CASE("a value can be given one of its own parts", "[types]") {
    const stele::Value parts = stele::Value::list({std::string(100, 'a'), 7});
    stele::Value value = stele::Value::object({{"parts", parts}});
    value = std::move(value["parts"]);
    CHECK(value == parts);
    value = value[0];
    CHECK(value.as_string() == std::string(100, 'a'));
}

TEST_CASE("floats are equal by their bits", "[types]") {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    CHECK(Value(nan) == Value(nan));
    CHECK(Value(0.0) != Value(-0.0));
    CHECK(Value('\xE9') == Value(233));
    CHECK(Value::object({{"a", 1}, {"b", 2U}}) == Value::object({{"b", 2}, {"a", 1}}));
}

TEST_CASE("integers past 2^53 are strings in JSON", "[types]") {
    constexpr std::int64_t limit = std::int64_t{1} << 53;
    CHECK(to_json(Value::list({limit, limit + 1, -limit, -limit - 1})) ==
          R"([9007199254740992, "9007199254740993", -9007199254740992, "-9007199254740993"])");
}

TEST_CASE("a user's text cannot control a terminal", "[types]") {
    CHECK(to_string(Value("\x1B[2J\"\n\xC2\x9B\xFF \xC3\xA9")) ==
          "\"\\u001b[2J\\\"\\n\\u009b\\xff \xC3\xA9\"");
}

TEST_CASE("reading the wrong side of a result, or a value as another kind, is misuse", "[types]") {
    const stele::Result<int> failed = stele::Error(stele::ErrorCode::io, "disk on fire");
    CHECK_THAT(misuse([&] { (void)*failed; }), mentions("disk on fire"));
    CHECK_THAT(misuse([] { (void)Value("text").as_int(); }),
               mentions("\"text\" was read as a signed integer"));
    CHECK_THAT(misuse([] { (void)Value::object({})["hp"]; }), mentions("no member \"hp\""));
}

} // namespace test::values
