// Types that hold themselves, on every route that a value can take.
#include "support/checked.hpp"
#include "support/folder.hpp"
#include "support/saves.hpp"

#include <stele/condition.hpp>
#include <stele/journal.hpp>
#include <stele/merge.hpp>
#include <stele/patch.hpp>
#include <stele/questions.hpp>
#include <stele/sql.hpp>

#include <list>
#include <unordered_map>

namespace test::recursive {

// clang-format off
struct Joint { std::string label; std::vector<Joint> below; };       STELE_FIELDS(Joint, label, below);
struct Bone { std::string label; std::vector<Bone> below; };         STELE_FIELDS(Bone, label, below);
struct Root { std::string label; std::vector<Bone> below; };         STELE_FIELDS(Root, label, below);

struct Step;
struct Wait { std::uint8_t ticks = 0; };                             STELE_FIELDS(Wait, ticks);
struct Invert { std::unique_ptr<Step> inner; };
struct Step { std::variant<Wait, Invert, std::vector<Step>> what; std::map<std::string, Step> cases; stele::Entity actor; };
STELE_FIELDS(Invert, inner);
STELE_FIELDS(Step, what, cases, actor);

struct Group;
struct Holder { std::vector<Group> groups; int visits = 0; };
struct Group : Holder { int id = 0; };
STELE_FIELDS(Holder, groups, transient(visits));
STELE_FIELDS(Group, base(Holder), id);

struct Bag { std::unordered_multimap<int, std::unique_ptr<Bag>> inside; std::list<Bag> beside; };
STELE_FIELDS(Bag, inside, beside);

struct Brackets { std::vector<Brackets> inside; };
struct Endless { int n = 0; };
struct Twice { Endless inner; };                                     STELE_FIELDS(Twice, inner);

struct OldJoint { std::string name; std::uint8_t length = 0; int colour = 0; std::vector<OldJoint> below; };
STELE_FIELDS(OldJoint, name, length, colour, below);
struct NewJoint { std::string label; double length = 0; int weight = 7; std::vector<NewJoint> children; };
STELE_FIELDS(NewJoint, was(label, "name"), length, weight, was(children, "below"), removed("colour"));
struct Label { std::string label; };                                 STELE_FIELDS(Label, label);
// clang-format on

struct Link {
    stele::Entity owner;
    std::unique_ptr<Link> next;

    Link() = default;
    Link(Link&&) = default;
    Link& operator=(Link&&) = default;
    ~Link() {
        while (next != nullptr) next = std::exchange(next->next, nullptr);
    }
};
STELE_FIELDS(Link, owner, next);

} // namespace test::recursive

template <> struct stele::Adapter<test::recursive::Brackets> {
    using Brackets = test::recursive::Brackets;
    static const std::vector<Brackets>& save(const Brackets& all, Context) { return all.inside; }
    static Brackets load(std::vector<Brackets> inside, Context) { return {std::move(inside)}; }
};

template <> struct stele::Adapter<test::recursive::Endless> {
    static test::recursive::Twice save(test::recursive::Endless one, Context) { return {one}; }
    static test::recursive::Endless load(test::recursive::Twice two, Context) { return two.inner; }
};

namespace test::recursive {

using stele::Entity;
using stele::ErrorCode;
using stele::Schema;
using stele::Snapshot;
using stele::Type;
using stele::TypeKind;
using stele::Value;
using stele::World;

const Entity first(1, 0);

template <class T> Schema schema_of() {
    Schema schema;
    schema.component<T>("It");
    return schema;
}

template <class T> Type type_of() {
    return schema_of<T>().find(stele::Role::component, "It")->type;
}

template <class T> World world_of(T value) {
    World world(schema_of<T>());
    world.spawn(std::move(value));
    return world;
}

template <class T> Snapshot saved(T value) { return world_of(std::move(value)).snapshot(); }

Joint leg() { return {"hip", {{"knee", {{"toe", {}}}}, {"tail", {}}}}; }

Joint spine(std::size_t joints, std::size_t label_size = 1) {
    Joint top{"tip", {}};
    while (--joints != 0) top = {std::string(label_size, 'j'), {top}};
    return top;
}

Link chain(std::size_t links) {
    Link head;
    while (--links != 0) {
        Link outer;
        outer.next = std::make_unique<Link>(std::move(head));
        head = std::move(outer);
    }
    return head;
}

Bag bags(std::size_t count) {
    Bag outer;
    while (--count != 0) {
        auto inner = std::make_unique<Bag>(std::exchange(outer, {}));
        outer.inside.emplace(1, std::move(inner));
        outer.inside.emplace(1, nullptr);
    }
    outer.beside.emplace_back();
    return outer;
}

Step behaviour(std::uint8_t ticks, Entity actor) {
    Step root{std::vector<Step>(2), {}, {}};
    std::get<2>(root.what)[1].what = Invert{std::make_unique<Step>(Step{Wait{ticks}, {}, actor})};
    root.cases["hurt"].cases["badly"].what = Wait{9};
    return root;
}

Type joint_type() {
    return Type::recursive([](const Type& self) {
        return Type::structure({{"label", TypeKind::string}, {"below", Type::list(self)}});
    });
}

/// Takes `world` from one state to the other by every route.
void check_routes(World& world, const Snapshot& before, const Snapshot& after) {
    REQUIRE(before.hash() != after.hash());
    CHECK(stele::from_json(to_json(after))->hash() == after.hash());
    CHECK(stele::apply_delta(before, *to_delta(before, after))->hash() == after.hash());
    const auto changes = stele::changes_from_json(to_json(diff(before, after))).value();
    CHECK(stele::patch(before, changes)->hash() == after.hash());
    CHECK(stele::patch(after, changes, {.reverse = true})->hash() == before.hash());
    CHECK(stele::merge(before, before, after)->world->hash() == after.hash());
    const Folder folder;
    stele::Journal journal = stele::Journal::open(folder / "run.journal").value();
    for (const Snapshot& state : {before, after, before}) {
        world.restore(state).value();
        round_trip(world);
        CHECK(world.full_snapshot().hash() == state.hash());
        record_now(journal, state).value();
    }
    CHECK(journal.at(1)->hash() == after.hash());
    journal.verify().value();
}

template <class T> void check_routes(T before, T after) {
    World world(schema_of<T>());
    check_routes(world, saved(std::move(before)), saved(std::move(after)));
}

TEST_CASE("a type can hold itself through any container, a base or an adapter", "[types]") {
    check_routes(leg(), spine(30));
    check_routes(spine(20, 3000), spine(21, 3000));
    check_routes(chain(3), chain(40));
    check_routes(bags(2), bags(30));
    check_routes(behaviour(1, {}), behaviour(2, first));
    check_routes(Group{{{Group{{}, 2}}}, 1}, Group{{{Group{{{Group{{}, 3}}}, 2}}}, 1});
    check_routes(Brackets{{{}, {}}}, Brackets{{{}, Brackets{{Brackets{}}}}});

    World world = world_of(leg());
    round_trip(world);
    CHECK(world.get<Joint>(first)->below.at(0).below.at(0).label == "toe");
}

TEST_CASE("a rollback keeps the transient fields at every level", "[types]") {
    World world = world_of(Group{{{Group{{{Group{}}}, 2}}}, 1});
    const Snapshot before = world.snapshot();
    Group& innermost = world.edit<Group>(first)->groups[0].groups[0];
    innermost.visits = 5;
    innermost.id = 8;
    world.restore(before, {.keep_transient = true}).value();
    CHECK(world.get<Group>(first)->groups[0].groups[0].id == 0);
    CHECK(world.get<Group>(first)->groups[0].groups[0].visits == 5);
}

TEST_CASE("a recursive type has one description, however it was put together", "[types]") {
    CHECK(to_string(type_of<Joint>()) == "#1 {label: string, below: list<#1>}");
    CHECK(to_string(type_of<Link>()) == "#1 {owner: entity, next: optional<#1>}");
    CHECK(to_string(type_of<Brackets>()) == "{value: #1 list<#1>}");
    CHECK(to_string(type_of<Step>()) ==
          "#1 {what: variant {Wait: {ticks: u8}, Invert: {inner: optional<#1>}, list: list<#1>}, "
          "cases: map<string, #1>, actor: entity}");
    CHECK(type_of<Root>() == joint_type());
    CHECK(type_of<Link>() != joint_type());
    CHECK(schema_of<Root>().fingerprint() == schema_of<Joint>().fingerprint());
    CHECK(saved(Root{"a", {{"b", {}}}}).hash() == saved(Joint{"a", {{"b", {}}}}).hash());
    CHECK(to_json(stele::to_value(chain(2))) ==
          R"({"owner": null, "next": {"owner": null, "next": null}})");
}

TEST_CASE("run-time types can hold themselves and one another", "[types]") {
    // The inner type outlives the whole.
    const Type below = joint_type().fields()[1].type;
    CHECK(to_string(below) == "list<#1 {label: string, below: list<#1>}>");
    CHECK(below == Type::list(joint_type()));

    const Type folder = Type::recursive([](const Type& outer) {
        const Type link = Type::recursive([&](const Type& inner) {
            return Type::structure({{"to", Type::optional(outer)}, {"or", Type::optional(inner)}});
        });
        return Type::structure({{"a", link}, {"b", link}});
    });
    CHECK(to_string(folder) == "#1 {a: #2 {to: optional<#1>, or: optional<#2>}, b: #2}");

    World world(
        Schema().component("It", joint_type()).relation("Path", folder).reader("log", "Path"));
    world.add(world.spawn(), "It", stele::to_value(leg()));
    const Snapshot before = world.snapshot();
    const Value none = Value::object({});
    world.relation("Path").add(first, world.spawn(),
                               Value::object({{"b", Value::object({{"to", none}})}}));
    const Snapshot after = world.snapshot();
    CHECK(after.unread("log").at(0)["value"]["b"]["to"]["a"]["or"].is_null());
    check_routes(world, before, after);
}

TEST_CASE("a type whose values would have no end is refused", "[types]") {
    CHECK_THAT(misuse([] { schema_of<Twice>(); }),
               mentions("Twice cannot be saved: a type can hold itself only inside a list"));
    const auto refusal = [](const std::string& type) {
        return failure(stele::from_json(
            R"({"format": "stele-world", "version": 2, "schema": {"components": {"It": {"id": 1,
            "fields": [{"name": "a", "type": )" +
            type + "}]}}}}"));
    };
    CHECK(refusal(R"({"list": {"ref": 1}})") == "(it succeeded)");
    CHECK_THAT(refusal(R"({"ref": 1})"), mentions("only inside a list, set, map or optional"));
    CHECK_THAT(refusal(R"({"array": {"ref": 1}, "size": 9999})"), mentions("only inside a list"));
    CHECK_THAT(refusal(R"({"list": {"ref": 2}})"), mentions("no type has the id 2"));
    CHECK_THAT(refusal(R"({"id": 1, "list": {"ref": 1}})"), mentions("two types have the id 1"));
    CHECK_THAT(refusal(R"({"id": 2, "optional": {"ref": 2}})"), mentions("nothing but optionals"));
    CHECK_THAT(refusal(R"({"id": 2, "list": "u8"})"), mentions("only a recursive type can have"));

    Type escaped;
    (void)Type::recursive([&](const Type& self) { return escaped = Type::list(self); });
    CHECK_THAT(failure(escaped.check()), mentions("outside its Type::recursive"));
}

TEST_CASE("types that all hold one another have a short description", "[types]") {
    std::string type = R"({"list": {"ref": 1}})";
    for (int id = 14; id > 0; --id) {
        std::string fields = R"({"name": "n)" + std::to_string(id) + R"(", "type": )" + type + "}";
        for (int other = 1; other <= 14; ++other) {
            fields += R"(, {"name": "to)" + std::to_string(other) +
                      R"(", "type": {"list": {"ref": )" + std::to_string(other) + "}}}";
        }
        type = R"({"id": )" + std::to_string(id) +
               (id == 1 ? R"(, "fields": [)" : R"(, "struct": [)") + fields + "]}";
    }
    const std::string text =
        R"({"format": "stele-world", "version": 2, "schema": {"resources": {"It": )" + type + "}}}";
    const Snapshot world = stele::from_json(text).value();
    CHECK(to_json(world).size() < 2 * text.size());
    CHECK(stele::from_bytes(*stele::to_bytes(world))->hash() == world.hash());
}

TEST_CASE("the limit on depth applies to the values of a recursive type", "[types]") {
    const stele::Limits raised{.max_depth = Type::max_depth};
    CHECK(stele::to_bytes(saved(spine(64))).has_value());
    const Snapshot deep = saved(spine(65));
    const Snapshot base = saved(leg());
    const auto is_refused = [](const auto& result) {
        CHECK(code_of(result) == ErrorCode::limit);
        CHECK_THAT(failure(result),
                   mentions("It of " + to_string(first) + " nests more than 128 deep"));
        CHECK_THAT(failure(result), mentions("max_depth is 32; raise that"));
    };
    is_refused(stele::to_bytes(deep));
    is_refused(stele::from_bytes(*stele::to_bytes(deep, raised)));
    is_refused(stele::from_json(to_json(deep)));
    is_refused(to_delta(base, deep));
    is_refused(apply_delta(base, *to_delta(base, deep, raised)));
    is_refused(stele::patch(base, diff(base, deep).changes()));
    const Folder folder;
    is_refused(stele::save(deep, folder / "deep.json"));
    stele::Journal journal = stele::Journal::open(folder / "run.journal").value();
    is_refused(record_now(journal, deep));

    // Each level is a large value here.
    for (const Snapshot& deepest : {saved(spine(128, 5000)), saved(chain(128))}) {
        CHECK(stele::from_bytes(*stele::to_bytes(deepest, raised), raised)->hash() ==
              deepest.hash());
        CHECK(stele::from_json(to_json(deepest), raised)->hash() == deepest.hash());
    }
}

TEST_CASE("the error for a deep value names its entity, in whichever page that is", "[types]") {
    World world = world_of(spine(1));
    for (int i = 0; i < 3000; ++i) world.spawn(spine(1));
    const Entity deep = world.spawn(spine(65));
    world.spawn(spine(1));
    CHECK_THAT(failure(stele::to_bytes(world)), mentions("It of " + to_string(deep) + " nests"));
}

TEST_CASE("a value that no limit allows is refused, and never cut short", "[types]") {
    World world = world_of(chain(100'000));
    const Folder folder;
    stele::SaveSlots slots(folder / "slots");
    for (const stele::Result<void>& outcome :
         {stele::save(world, folder / "a.stele"), slots.save("a", world),
          slots.save_in_background("a", world).wait()}) {
        CHECK(code_of(outcome) == ErrorCode::limit);
        CHECK_THAT(failure(outcome), mentions("a value of Link nests more than 256 deep"));
    }
    CHECK(code_of(stele::to_bytes(world)) == ErrorCode::limit);
    CHECK(code_of(stele::to_bytes(world_of(bags(100)))) == ErrorCode::limit);
    CHECK_THAT(misuse([&] { (void)world.snapshot(); }), mentions("nests more than 256 deep"));
    CHECK_THAT(misuse([&] { (void)world.get(first, "It"); }), mentions("nests more than 256 deep"));
    world.set(first, chain(2));
    round_trip(world);

    const Value deep = Value::object({{"next", stele::to_value(chain(128))}});
    CHECK(code_of(stele::from_value<Link>(deep)) == ErrorCode::limit);
    stele::SnapshotBuilder builder(world.schema());
    builder.spawn(first).value();
    CHECK_THAT(failure(builder.add(first, "It", deep)), mentions("nests more than 256 deep"));
    std::string path = "It";
    for (int i = 0; i < 20'000; ++i) path += ".next";
    CHECK_THAT(failure(stele::Condition::parse(path + "=null")->check(world.schema())),
               mentions("deeper than any value"));
}

TEST_CASE("paths, conditions, SQL and blame reach every level", "[types]") {
    World world = world_of(behaviour(3, first));
    const std::string path = "what.list[1].what.Invert.inner.what.Wait.ticks";
    const Snapshot before = world.snapshot();
    CHECK(before.get_field(first, "It", path) == Value(3));
    CHECK(world.set_field(first, "It", path, 4));
    CHECK(world.get_field(first, "It", path) == Value(4));
    const Snapshot after = world.snapshot();
    CHECK(diff(before, after).changes().at(0).field == path);

    const auto holds = [&](const std::string& text) {
        return stele::Condition::parse(text)->find(after)->holds;
    };
    CHECK(holds("It." + path + "=4"));
    CHECK_FALSE(holds("It." + path + "=3"));
    CHECK(holds("badly"));
    CHECK_FALSE(holds("sadly"));
    CHECK(stele::sql(saved(leg()), "select json_extract(below, '$[0].below[0].label') from It")
              ->rows.at(0)
              .at(0) == Value("toe"));

    const Folder folder;
    stele::Journal journal = stele::Journal::open(folder / "run.journal").value();
    for (const Snapshot& state : {before, after, after}) record_now(journal, state).value();
    CHECK(stele::blame(journal, 2, first, {.only = {"It." + path}})->fields.at(0).cause->tick == 1);
}

TEST_CASE("an import renumbers the handles at every level", "[types]") {
    World world = world_of(Step{});
    const Snapshot part =
        stele::extract(saved(behaviour(1, first)), {&first, 1}, stele::Outside::refuse).value();
    const Entity copy = world.import(part).value()[first];
    REQUIRE(copy != first);
    CHECK(world.get_field(copy, "It", "what.list[1].what.Invert.inner.actor") == Value(copy));
}

OldJoint old_leg() { return {"hip", 1, 5, {{"knee", 2, 5, {{"toe", 3, 5, {}}}}}}; }

TEST_CASE("a load changes a recursive type at every level, and reports each change once",
          "[types]") {
    OldJoint old = old_leg();
    // Long lists stay packed, also inside one another.
    old.below[0].below.resize(400, {"claw", 4, 5, {}});
    old.below.resize(400, {"rib", 5, 5, {}});
    for (const bool migrates : {false, true}) {
        Schema schema = schema_of<NewJoint>();
        if (migrates) {
            schema.set_version(1).migration(1, [](stele::Migration& save) {
                (*save.find(first, "It"))["children"][0]["children"][1]["length"] = 40;
            });
        }
        World world(schema);
        stele::LoadReport report;
        world.restore(saved(old), {.report = &report}).value();
        const std::vector<NewJoint>& toes = world.get<NewJoint>(first)->children.at(0).children;
        CHECK(toes.at(0).label == "toe");
        CHECK(toes.at(0).length == 3);
        CHECK(toes.at(1).length == (migrates ? 40 : 4));
        CHECK(toes.at(399).weight == 7);
        CHECK(std::ranges::count(report.notes, stele::LoadReport::What::defaulted,
                                 &stele::LoadReport::Note::what) == 1);
    }
    World grown(schema_of<Joint>());
    grown.restore(saved(Label{"hip"})).value();
    CHECK(grown.get(first, "It") == stele::to_value(Joint{"hip", {}}));
}

TEST_CASE("a merge goes part by part as deep as the default limits allow, and asks beyond",
          "[types]") {
    for (const std::size_t joints : {64U, 70U}) {
        const auto edited = [&](const std::string& label, std::size_t more) {
            Joint top = spine(joints - 1);
            Joint* tip = &top;
            while (!tip->below.empty()) tip = tip->below.data();
            tip->label = label;
            tip->below.resize(more);
            return saved(top);
        };
        const stele::Merge merged = stele::merge(edited("a", 0), edited("b", 0), edited("a", 1),
                                                 {.limits = {.max_depth = 64}})
                                        .value();
        REQUIRE(merged.conflicts.size() == (joints == 64 ? 0U : 1U));
        if (joints == 64) CHECK(merged.world->hash() == edited("b", 1).hash());
    }
}

TEST_CASE("a merge joins edits at different levels, and asks once for a new field", "[types]") {
    Joint ours = leg();
    ours.below[0].below[0].label = "claw";
    Joint theirs = leg();
    theirs.below[1].below.push_back({"tuft", {}});
    Joint both = theirs;
    both.below[0] = ours.below[0];
    CHECK(stele::merge(saved(leg()), saved(ours), saved(theirs))->world->hash() ==
          saved(both).hash());

    World weighed(Schema().component("It", Type::recursive([](const Type& self) {
                                         return Type::structure({{"label", TypeKind::string},
                                                                 {"below", Type::list(self)},
                                                                 {"weight", TypeKind::u8}});
                                     })));
    weighed.restore(saved(ours)).value();
    weighed.set_field(first, "It", "below[0].weight", 3);
    const stele::Merge open = stele::merge(saved(leg()), weighed.snapshot(), saved(theirs)).value();
    REQUIRE(open.conflicts.size() == 1);
    CHECK(open.conflicts[0].field == "weight");
    const Snapshot merged = *stele::merge(saved(leg()), weighed.snapshot(), saved(theirs),
                                          {.decisions = {{open.conflicts[0].id, Value(9)}}})
                                 ->world;
    CHECK(merged.get_field(first, "It", "below[0].weight") == Value(3));
    CHECK(merged.get_field(first, "It", "below[0].below[0].label") == Value("claw"));
    CHECK(merged.get_field(first, "It", "below[1].below[0].weight") == Value(9));
}

} // namespace test::recursive
