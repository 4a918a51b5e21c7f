#include "support/limits.hpp"

namespace test::diff_reader {

using stele::Change;
using stele::Snapshot;
using stele::Value;

/// Whether `read`, which has no types, stands for `written`.
bool stands_for(const Value& read, const Value& written) {
    const auto same_member = [](const Value::Member& a, const Value::Member& b) {
        return a.name == b.name && stands_for(a.value, b.value);
    };
    switch (written.kind()) {
    case Value::Kind::list: return std::ranges::equal(read.items(), written.items(), stands_for);
    case Value::Kind::object:
        return std::ranges::equal(read.members(), written.members(), same_member);
    case Value::Kind::f32:
        return to_json(read) == to_json(written) || Value(read.as_float()) == written;
    case Value::Kind::f64:
        return to_json(read) == to_json(written) || Value(read.as_double()) == written;
    default: return to_json(read) == to_json(written);
    }
}

void check_read_back(const Snapshot& before, const Snapshot& after) {
    const stele::Diff written = stele::diff(before, after);
    const std::vector<Change> read = *stele::changes_from_json(to_json(written));
    REQUIRE(read.size() == written.size());
    for (std::size_t i = 0; i < read.size(); ++i) {
        const Change& a = read[i];
        const Change& b = written.changes()[i];
        if (a.role == b.role && a.subject == b.subject && a.field == b.field &&
            stands_for(describe(a), describe(b))) {
            continue;
        }
        FAIL(to_json(describe(b)) << " was read as " << to_json(describe(a)));
    }
}

std::string error_in(const std::string& change) {
    return failure(stele::changes_from_json(
        "{\"format\": \"stele-diff\", \"version\": 1, \"changes\": [\n" + change + "]}"));
}

TEST_CASE("the changes of a diff are read back from its JSON", "[codec]") {
    for (const unsigned seed : {1U, 2U, 3U, 4U, 5U, 6U}) {
        CAPTURE(seed);
        const std::vector<Snapshot> states = seeded_states(seed, 3);
        check_read_back(states[0], states[0]);
        check_read_back(states[0], states[1]);
        check_read_back(states[2], states[0]);
    }
}

TEST_CASE("changes are read back across schemas and versions", "[codec]") {
    stele::Schema later = stele::Schema().set_version(3).component("Name", stele::TypeKind::u64);
    later.resource("Clock", stele::Type::structure({{"turn", stele::TypeKind::f64}}));
    later.extend(stele::Schema::for_module("guilds", 5).relation("Likes").input("Vote", {}))
        .value();
    const std::array worlds{Snapshot(), small_world(), seeded_states(1, 1)[0],
                            *stele::SnapshotBuilder(later).build()};
    for (const Snapshot& before : worlds) {
        for (const Snapshot& after : worlds) check_read_back(before, after);
    }
}

TEST_CASE("a change's values keep the shape of their text", "[codec]") {
    const std::vector<Change> read = *stele::changes_from_json(
        "\xEF\xBB\xBF// by hand\r\n"
        R"({"changes": [{"new": [3.0, -0.0, 0.5, 18446744073709551615, "2v0"], "old": null, "later": 1,
            "field": "v", "resource": "R", "op": "set"},], "version": 1e0, "format": "stele-diff"})");
    REQUIRE(read.size() == 1);
    CHECK(read[0].before == Value());
    CHECK(read[0].after == Value::list({3, -0.0, 0.5, UINT64_MAX, "2v0"}));
}

TEST_CASE("a malformed change is refused with its place", "[codec]") {
    CHECK(error_in(R"({"op": "spawn", "entity": "1v0"}, {"op": "spwan"})") ==
          R"(line 2, column 42 (changes[1].op): unknown op "spwan"; did you mean "spawn"?)");
    const std::pair<const char*, const char*> cases[] = {
        {"7", "expected an object, found 7"},
        {"{}", R"(needs the key "op")"},
        {R"({"op": "spawn", "entiy": "1v0"})",
         R"(needs the key "entity"; is "entiy" meant for it?)"},
        {R"({"op": "spawn", "entity": 1})", R"(expected an entity such as "12v0", found 1)"},
        {R"({"op": "spawn", "op": "spawn"})", R"(duplicate key "op")"},
        {R"({"op": "add", "entity": "1v0", "component": "A"})", R"(needs the key "new")"},
        {R"({"op": "add", "component": ""})", "the name of the component is empty"},
        {R"({"op": "link", "entity": "1v0", "relation": "A"})", R"(needs the key "target")"},
        {R"({"op": "set", "component": "A", "resource": "B"})", "only one type"},
        {R"({"op": "set", "resource": "A", "field": 1})", "expected a string, found 1"},
        {R"({"op": "set", "resource": "A", "field": "x", "nwe": 1})", R"(is "nwe" meant for it?)"},
        {R"({"op": "set", "resource": "A", "field": "m[1]", "old": 1, "nwe": 2})",
         R"(is "nwe" meant for it?)"},
        {R"({"op": "order", "side": "rows"})", R"(unknown side "rows")"},
        {R"({"op": "layout", "what": "row"})", R"(did you mean "rows"?)"},
        {R"({"op": "schema", "what": "modul"})", R"(did you mean "module"?)"},
        {R"({"op": "schema", "what": "module"})", R"(needs the key "name")"},
    };
    for (const auto& [change, problem] : cases) {
        CHECK_THAT(error_in(change),
                   mentions("line 2, column ") && mentions(" (changes[0]") && mentions(problem));
    }
}

TEST_CASE("text that is no diff, a newer one or too long says so", "[codec]") {
    const auto code = [](const std::string& text) {
        return stele::changes_from_json(text).error().code();
    };
    CHECK(code(stele::to_json(small_world())) == stele::ErrorCode::foreign);
    CHECK(code(R"({"format": "stele-diff", "version": 3})") == stele::ErrorCode::newer_format);
    CHECK(code(R"({"format": "stele-diff", "version": 1})") == stele::ErrorCode::invalid);
    const std::string text = to_json(stele::diff({}, small_world()));
    CHECK(code(text.substr(0, 200)) == stele::ErrorCode::damaged);
    every_limit[0].check_refusal(stele::changes_from_json(text, {.max_file_bytes = 200}));
}

} // namespace test::diff_reader
