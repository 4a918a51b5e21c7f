#include "world/fixture.hpp"

namespace test::unread {

using Titles = std::vector<std::string>;
struct Title {
    const std::string* text = nullptr;
};

// clang-format off
struct Serves { Title title; Entity witness; int cached = -1; };
STELE_FIELDS(Serves, title, witness, transient(cached));
// clang-format on

} // namespace test::unread

template <> struct stele::Adapter<test::unread::Title> {
    static std::string save(test::unread::Title title, Context) { return *title.text; }
    static Result<test::unread::Title> load(const std::string& text, Context context) {
        const auto& titles = context.get<const test::unread::Titles>();
        const auto found = std::ranges::find(titles, text);
        if (found == titles.end()) return Error(ErrorCode::not_found, "no title " + text);
        return test::unread::Title{&*found};
    }
};

namespace test::unread {

stele::Schema read_schema() {
    return game_schema().reader<Aims>("score").reader<ChildOf>("family");
}

/// What is wrong with a world that has only these readers and this `layout.unread`, on line 2.
std::string error_in(const std::string& readers, const std::string& unread) {
    return failure(stele::from_json(
        R"({"format": "stele-world", "version": 1, "schema": {"relations": {"Knows": {}, )"
        R"("Owes": {"fields": [{"name": "coins", "type": "u8"}]}}, "readers": )" +
        readers + "}, \"layout\": {\"unread\":\n" + unread + "}}"));
}

TEST_CASE("unread events survive binary and JSON with the same hash", "[codec][readers]") {
    World world(read_schema());
    const Entities e = world.spawn_many(3);
    world.relation<Aims>().add(e[0], e[1], {1});
    world.relation<Aims>().edit(e[0], e[1])->shots = 2;
    world.despawn(e[1]);
    world.spawn_many(1500, stele::PairTo<ChildOf>(e[2]));
    world.despawn(e[2]);
    const Snapshot saved = world.snapshot();
    CHECK(
        to_json(Value::list(saved.unread("score"))) ==
        R"([{"source": "1v0", "target": "2v0", "event": "added", "value": {"shots": 1}}, )"
        R"({"source": "1v0", "target": "2v0", "event": "changed", "value": null}, )"
        R"({"source": "1v0", "target": "2v0", "event": "target_despawned", "value": {"shots": 2}}])");

    for (const Snapshot& loaded :
         {*stele::from_bytes(*stele::to_bytes(saved)), *stele::from_json(stele::to_json(saved))}) {
        CHECK(loaded.hash() == saved.hash());
        World typed(read_schema());
        typed.restore(loaded).value();
        CHECK(typed.reader<Aims>("score").next()->payload->shots == 1);
        World by_name(loaded.schema());
        by_name.restore(loaded).value();
        CHECK(by_name.reader("family").size() == 3000);
        CHECK(by_name.reader("score").next()->payload == Value::object({{"shots", 1}}));
        CHECK(by_name.snapshot().hash() == typed.snapshot().hash());
    }
}

TEST_CASE("a save from before a reader was declared leaves it nothing to read",
          "[codec][readers]") {
    World world(read_schema());
    world.spawn(stele::PairTo<Aims>(world.spawn(), {}));
    const Snapshot with_events = world.snapshot();
    world.restore(small_world()).value();
    CHECK(world.reader<Aims>("score").empty());
    CHECK(world.snapshot().hash() == small_world().hash());
    CHECK(World(game_schema())
              .evolve(with_events, {.unknown = stele::Unknown::carry})
              ->unread("score") == with_events.unread("score"));
}

TEST_CASE("a bad reader in JSON is an error that names its place", "[codec]") {
    CHECK_THAT(error_in(R"({"r": {"relation": "Hates"}})", "{}"),
               mentions("line 1") && mentions(R"(reader "r": there is no relation "Hates")"));
    CHECK_THAT(error_in(R"({"r": {}})", "{}"),
               mentions(R"(the reader "r" needs the key "relation")"));
    CHECK_THAT(error_in(R"({"r": {"relation": "Owes", "fields": []}})", "{}"),
               mentions(R"(unknown key "fields" in the reader "r")"));
    CHECK_THAT(error_in(R"({"r": {"relation": "Owes"}})", R"({"r": {}})"),
               mentions("line 2, column 7 (layout.unread.r): unread: expected an array"));
    CHECK_THAT(error_in("{}", R"({"gone": [{}]})"), mentions(R"(unknown reader "gone")"));
}

TEST_CASE("a bad event in JSON is an error that names its place", "[codec]") {
    const auto event = [](const std::string& relation, const std::string& rest) {
        return error_in(R"({"r": {"relation": ")" + relation + "\"}}",
                        R"({"r": [{"source": "1v0", )" + rest + "}]}");
    };
    const std::string needs_value = "line 2, column 8 (layout.unread.r[0]): r: a change has no "
                                    "value, and every other event has one";
    CHECK(event("Owes", R"("target": "2v0", "event": "removed")") == needs_value);
    CHECK(event("Owes", R"("target": "2v0", "event": "changed", "value": {})") == needs_value);
    CHECK(event("Knows", R"("event": "added")") ==
          "line 2, column 8 (layout.unread.r[0]): r: an event lacks its source or its target");
    CHECK(event("Knows", R"("target": "2v0", "event": 6)") ==
          "line 2, column 8 (layout.unread.r[0]): r: an event is of no known kind");
    CHECK_THAT(event("Knows", R"("target": "2v0", "event": "lost")"),
               mentions(R"(r.event: "lost" is not in enum)"));
    CHECK_THAT(event("Knows", R"("target": "2v0", "value": {})"),
               mentions(R"(r: unknown field "value")"));
    CHECK_THAT(event("Owes", R"("target": "2v0", "value": {"coins": 256})"),
               mentions("r.value.coins: 256 does not fit u8"));
    CHECK_THAT(event("Knows", R"("target": "4026531840v0")"),
               mentions("r.target: expected an entity that is not local"));

    stele::SnapshotBuilder builder(read_schema());
    CHECK_FALSE(builder.add_unread("family", Value::object({{"source", Entity(1, 0)}})));
    CHECK(builder.build()->unread("family").empty());
}

/// A pair that has come and gone, so that only the reader has its payload.
struct Dismissed {
    Titles titles{"cook", "groom"};
    stele::Schema schema = stele::Schema().relation<Serves>("Serves").reader<Serves>("staff");
    World world{schema, {.context = &titles}};
    Entity lord = world.spawn();
    Entity servant = world.spawn(stele::PairTo<Serves>(lord, {{&titles[1]}, lord, 5}));

    Dismissed() { world.relation<Serves>().clear(); }
};

TEST_CASE_METHOD(Dismissed,
                 "an unread payload goes through its adapter, without its transient fields",
                 "[codec][readers]") {
    const Snapshot saved = *stele::from_json(stele::to_json(world.snapshot()));
    CHECK(to_string(saved.unread("staff").at(1)["value"]) == R"({title: "groom", witness: 1v0})");
    CHECK(world.reader<Serves>("staff").next()->payload->cached == 5);

    Titles others{"groom"};
    World other(schema, {.context = &others});
    other.restore(saved).value();
    const std::optional<stele::Event<Serves>> event = other.reader<Serves>("staff").next();
    CHECK(event->payload->title.text == others.data());
    CHECK(event->payload->cached == -1);

    others[0] = "page";
    const Snapshot renamed = other.snapshot();
    CHECK(renamed.unread("staff").at(0)["value"]["title"] == "page");
    CHECK(failure(other.restore(saved)) ==
          "the unread events of staff: Serves.title of 2v0: no title groom");
    CHECK(other.full_snapshot().hash() == renamed.hash());
}

TEST_CASE_METHOD(Dismissed, "an unread payload that names a local entity cannot be saved",
                 "[codec][readers]") {
    auto serves = world.relation<Serves>();
    serves.add(servant, lord, {{titles.data()}, {}});
    (void)world.snapshot();
    serves.edit(servant, lord)->witness = world.spawn_local();
    serves.clear();
    CHECK_THAT(misuse([&] { (void)world.snapshot(); }),
               mentions("Serves") && mentions("2v0") && mentions("local"));
    world.reader<Serves>("staff").drain([](const stele::Event<Serves>&) {});
    CHECK(stele::verify(world.snapshot()));
}

} // namespace test::unread
