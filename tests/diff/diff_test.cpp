#include "support/random_play.hpp"
#include "world/fixture.hpp"

namespace test {
namespace {

using Op = stele::Change::Op;
using Lines = std::vector<std::string>;

Lines changes_between(const Snapshot& before, const Snapshot& after, bool with_layout = false) {
    Lines lines;
    for (const stele::Change& change : stele::diff(before, after)) {
        if (with_layout || change.op != Op::layout) {
            lines.push_back(stele::to_json(describe(change)));
        }
    }
    return lines;
}

/// One entity whose component `C` has one field, `v`.
Snapshot holding(const std::string& type, const std::string& value) {
    return *stele::from_json(
        R"({"format": "stele-world", "version": 1, "schema": {"components": {"C": {"fields": [{"name": "v", "type": )" +
        type + R"(}]}}}, "entities": [{"id": "1v0", "components": {"C": {"v": )" + value + "}}}]}");
}

std::string sets(const std::string& type, const std::string& before, const std::string& after) {
    std::string out;
    for (const stele::Change& change : stele::diff(holding(type, before), holding(type, after))) {
        out += change.field + ' ' + (change.before ? to_json(*change.before) : "-") + ' ' +
               (change.after ? to_json(*change.after) : "-") + ';';
    }
    return out;
}

/// Whether a list is what stays of the old one, then the new entries (ascending, for sources).
bool explained(Entities before, const Entities& after, bool sources) {
    const std::set<Entity> kept(after.begin(), after.end());
    std::erase_if(before, [&](Entity entity) { return !kept.contains(entity); });
    return std::equal(before.begin(), before.end(), after.begin()) &&
           (!sources || std::is_sorted(after.begin() + static_cast<std::ptrdiff_t>(before.size()),
                                       after.end()));
}

using Facts = std::set<std::tuple<Op, Entity, std::string, Entity>>;

void add_relation_facts(const Snapshot& a, const Snapshot& b, Entity entity,
                        const stele::Declaration& type, Facts& facts) {
    std::map<Entity, std::array<std::optional<Value>, 2>> pairs;
    std::array<Entities, 2> targets;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const stele::Pair& pair : (side == 0 ? a : b).pairs(type.name, entity)) {
            pairs[targets[side].emplace_back(pair.target)][side] = pair.payload;
        }
    }
    for (const auto& [target, sides] : pairs) {
        if (sides[0] != sides[1]) {
            facts.emplace(!sides[0]   ? Op::link
                          : !sides[1] ? Op::unlink
                                      : Op::set,
                          entity, type.name, target);
        }
    }
    if (!type.options.ordered) return;
    if (!explained(targets[0], targets[1], false)) {
        facts.emplace(Op::order, entity, type.name + " targets", Entity());
    }
    if (!explained(a.sources(type.name, entity), b.sources(type.name, entity), true)) {
        facts.emplace(Op::order, entity, type.name + " sources", Entity());
    }
}

/// What changed, found by reading all of both worlds.
Facts plain_diff(const Snapshot& a, const Snapshot& b) {
    Facts facts;
    if (a.resource("Clock") != b.resource("Clock")) {
        facts.emplace(Op::set, Entity(), "Clock", Entity());
    }
    std::set<Entity> all;
    for (const Entities& entities : {a.entities(), b.entities()}) {
        all.insert(entities.begin(), entities.end());
    }
    const auto components = a.schema().declarations(stele::Role::component);
    const auto relations = a.schema().declarations(stele::Role::relation);
    for (const Entity entity : all) {
        if (a.alive(entity) != b.alive(entity)) {
            facts.emplace(b.alive(entity) ? Op::spawn : Op::despawn, entity, "", Entity());
        }
        for (const stele::Declaration* type : components) {
            const auto before = a.get(entity, type->name);
            const auto after = b.get(entity, type->name);
            if (before != after) {
                facts.emplace(!before  ? Op::add
                              : !after ? Op::remove
                                       : Op::set,
                              entity, type->name, Entity());
            }
        }
        for (const stele::Declaration* type : relations) {
            add_relation_facts(a, b, entity, *type, facts);
        }
    }
    return facts;
}

} // namespace

TEST_CASE("a diff finds what a reading of both whole worlds finds", "[diff]") {
    const unsigned seed = GENERATE(range(1U, 9U));
    World world(game_schema());
    RandomPlay play(seed);
    play.populate(world);
    Snapshot before = world.snapshot();
    for (int round = 0; round < (seed % 4 == 0 ? 4 : 120); ++round) {
        CAPTURE(seed, round);
        play.play(world, play.below(round % 3 == 0 ? 120 : 4));
        const Snapshot after = world.snapshot();
        // Backwards too, where entities come back and pairs return to the middle of lists.
        const stele::Diff changes =
            round % 2 == 0 ? stele::diff(before, after) : stele::diff(after, before);
        Facts facts;
        for (const stele::Change& change : changes) {
            const std::string side =
                change.op == Op::order ? ' ' + std::string(to_string(change.subject)) : "";
            if (change.op != Op::layout) {
                facts.emplace(change.op, change.entity, change.type + side, change.target);
            }
        }
        REQUIRE((facts == plain_diff(changes.before(), changes.after())));
        REQUIRE(changes.empty() == (before.hash() == after.hash()));
        before = after;
    }
}

TEST_CASE("a diff reads as text, and as the JSON of the contract", "[diff]") {
    World world(game_schema());
    const Snapshot before = small_world();
    REQUIRE(world.restore(before));
    world.edit<Health>({2, 0})->hp = 22;
    world.despawn({1, 0});
    world.spawn(Name{"Arrow"}, Position{4, 9});
    ++world.edit_resource<Clock>().turn;

    CHECK(to_text(stele::diff(before, world.snapshot())) == R"(~ resources
    Clock.turn     7 -> 8
- 1v0 "Hero", and 1 by cascade
    Name           {text: "Hero"}
    Position       {x: 1, y: 2}
  - 3v0 "Sword"
      Frozen
      Name           {text: "Sword"}
      ChildOf -> 1v0 "Hero"
+ 1v1 "Arrow"
    Name           {text: "Arrow"}
    Position       {x: 4, y: 9}
~ 2v0 "Goblin"
    Health.hp      30 -> 22
  - Likes -> 1v0 "Hero"  {amount: 0.5}
)");
    CHECK(
        changes_between(before, world.snapshot(), true) ==
        Lines{
            R"({"op": "set", "resource": "Clock", "field": "turn", "old": 7, "new": 8})",
            R"({"op": "despawn", "entity": "1v0"})",
            R"({"op": "remove", "entity": "1v0", "component": "Name", "old": {"text": "Hero"}})",
            R"({"op": "remove", "entity": "1v0", "component": "Position", "old": {"x": 1, "y": 2}})",
            R"({"op": "spawn", "entity": "1v1"})",
            R"({"op": "add", "entity": "1v1", "component": "Name", "new": {"text": "Arrow"}})",
            R"({"op": "add", "entity": "1v1", "component": "Position", "new": {"x": 4, "y": 9}})",
            R"({"op": "set", "entity": "2v0", "component": "Health", "field": "hp", "old": 30, "new": 22})",
            R"({"op": "unlink", "entity": "2v0", "relation": "Likes", "target": "1v0", "old": {"amount": 0.5}})",
            R"({"op": "despawn", "entity": "3v0"})",
            R"({"op": "remove", "entity": "3v0", "component": "Frozen", "old": {}})",
            R"({"op": "remove", "entity": "3v0", "component": "Name", "old": {"text": "Sword"}})",
            R"({"op": "unlink", "entity": "3v0", "relation": "ChildOf", "target": "1v0"})"});
}

TEST_CASE("a set names one leaf", "[diff]") {
    const std::string item = R"({"struct": [{"name": "count", "type": "u8"}]})";
    CHECK(sets(R"("f32")", "0", "-0.0") == "v 0 -0.0;");
    CHECK(sets(R"("f32")", R"("nan")", R"("nan")").empty());
    CHECK(sets(R"({"list": "u8"})", "[1, 2, 3]", "[1, 5, 3]") == "v[1] 2 5;");
    CHECK(sets(R"({"list": "u8"})", "[1]", "[1, 2]") == "v [1] [1, 2];");
    CHECK(sets(R"({"optional": )" + item + "}", R"({"count": 1})", R"({"count": 2})") ==
          "v.count 1 2;");
    CHECK(sets(R"({"optional": )" + item + "}", "null", R"({"count": 2})") ==
          R"(v null {"count": 2};)");
    CHECK(sets(R"({"optional": "entity"})", "[null]", R"(["1v0"])") == R"(v [null] ["1v0"];)");
    CHECK(sets(R"({"key": "string", "map": )" + item + "}",
               R"([["axe", {}], ["sword", {"count": 1}]])",
               R"([["sword", {"count": 2}], ["bow", {}]])") ==
          R"(v["axe"] {"count": 0} -;v["bow"] - {"count": 0};v["sword"].count 1 2;)");
    const std::string shape =
        R"({"variant": [{"name": "a", "type": "u8"}, {"name": "b.c", "type": "u8"}]})";
    CHECK(sets(shape, R"({"b.c": 1})", R"({"b.c": 2})") == R"(v["b.c"] 1 2;)");
    CHECK(sets(shape, R"({"a": 1})", R"({"b.c": 1})") == R"(v {"a": 1} {"b.c": 1};)");
}

TEST_CASE_METHOD(FourEntities, "a cell of a large value is one set", "[diff]") {
    world.set(a, Terrain{stele::Paged<std::uint16_t>(100'000)});
    const Snapshot before = world.snapshot();
    world.edit<Terrain>(a)->cells.edit(54'321) = 9;
    CHECK(
        changes_between(before, world.snapshot()) ==
        Lines{
            R"({"op": "set", "entity": "1v0", "component": "Terrain", "field": "cells[54321]", "old": 0, "new": 9})"});
}

TEST_CASE_METHOD(FourEntities, "state that no other change shows is an order or a layout change",
                 "[diff]") {
    for (const Entity source : {b, c}) {
        world.relation<ChildOf>().add(source, a);
        world.relation<Needs>().add(source, a);
        world.relation<Needs>().add(source, d);
    }
    const Snapshot before = world.snapshot();
    const auto after = [&](const auto& change) {
        world.restore(before).value();
        change();
        return changes_between(before, world.snapshot(), true);
    };
    CHECK(
        after([&] { world.relation<ChildOf>().move(c, a, {.in_sources = 0}); }) ==
        Lines{
            R"({"op": "order", "entity": "1v0", "relation": "ChildOf", "side": "sources", "old": ["2v0", "3v0"], "new": ["3v0", "2v0"]})"});
    CHECK(after([&] { world.despawn(world.spawn()); }) ==
          Lines{R"({"op": "layout", "what": "free_slot", "old": "5v0", "new": "5v1"})"});
    CHECK(
        after([&] {
            return world.relation<Needs>().remove(b, a) && world.relation<Needs>().add(b, a);
        }) ==
        Lines{
            R"({"op": "layout", "entity": "1v0", "relation": "Needs", "what": "sources", "old": [["2v0", 0], ["3v0", 2]], "new": [["2v0", 3], ["3v0", 0]]})",
            R"({"op": "layout", "entity": "2v0", "relation": "Needs", "what": "targets", "old": ["1v0", "4v0"], "new": ["4v0", "1v0"]})"});
    CHECK(
        after([&] { return world.add<Frozen>(a) && world.remove<Frozen>(a); }) ==
        Lines{
            R"({"op": "layout", "what": "rows", "old": {"components": [], "relations": [], "rows": [[0, "1v0"], [1, "4v0"]]}, )"
            R"("new": {"components": [], "relations": [], "rows": [[0, "4v0"], [1, "1v0"]]}})"});
    CHECK(to_text(stele::diff(before, world.snapshot())) ==
          "~ layout\n    order          rows of the table (), from 1v0 -> 4v0\n");
}

TEST_CASE("across schemas, fields on both sides are still compared", "[diff]") {
    const Snapshot before = holding(
        R"({"struct": [{"name": "a", "type": "u8"}, {"name": "b", "type": "u8"}, {"name": "c", "type": "f32"}]})",
        R"({"a": 1, "b": 2, "c": 0.5})");
    const Snapshot after =
        holding(R"({"struct": [{"name": "c", "type": "f64"}, {"name": "b", "type": "i64"}]})",
                R"({"b": 3, "c": 0.5})");
    const Lines lines = changes_between(before, after);
    REQUIRE(lines.size() == 3);
    CHECK_THAT(lines[0], mentions(R"({"op": "schema", "what": "component", "name": "C", "old": )"));
    CHECK(
        lines[1] ==
        R"({"op": "schema", "entity": "1v0", "component": "C", "field": "v.a", "what": "value", "old": 1})");
    CHECK(
        lines[2] ==
        R"({"op": "set", "entity": "1v0", "component": "C", "field": "v.b", "old": 2, "new": 3})");
    CHECK(summarize(stele::diff({}, small_world())).spawned == 3);
}

TEST_CASE("a value whose type changed is a set only if it changed too", "[diff]") {
    const auto across = [](const Snapshot& before, const Snapshot& after) {
        const Lines lines = changes_between(before, after);
        return lines.size() == 1 ? "" : lines.at(1).substr(lines[1].find("\"field\""));
    };
    CHECK(across(holding(R"("u8")", "1"), holding(R"("f32")", "1")).empty());
    CHECK(across(holding(R"("f32")", "0.1"), holding(R"("f64")", "0.1")) ==
          R"("field": "v", "old": 0.10000000149011612, "new": 0.1})");
    CHECK(across(
              holding(R"({"map": "u8", "key": {"enum": ["a", "b"]}})", R"([["a", 1], ["b", 2]])"),
              holding(R"({"map": "u8", "key": {"enum": ["c", "b", "a"]}})",
                      R"([["a", 1], ["b", 3]])")) == R"("field": "v[\"b\"]", "old": 2, "new": 3})");
}

TEST_CASE("the text of a long value shows where it changed", "[diff]") {
    const auto ending_in = [](const std::string& word) {
        return holding(R"("string")", '"' + std::string(500, 'x') + word + '"');
    };
    CHECK_THAT(to_text(stele::diff(ending_in("old"), ending_in("new"))),
               mentions("xxold\" -> ...xx") && mentions("xxnew\"\n"));
}

} // namespace test
