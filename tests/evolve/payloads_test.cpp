// Run-time relations whose payloads hold strings and lists, which a mod's can.
#include "evolve/releases.hpp"

namespace test::releases::payloads {

struct Letters {
    Schema schema = Schema()
                        .relation("Writes", Type::structure({{"text", Kind::string},
                                                             {"about", Type::list(Kind::entity)}}))
                        .reader("Post", "Writes");
    World world = world_of(schema, 3);
    stele::Relation<Value> writes = world.relation("Writes");

    static Value letter(const std::string& text, Entity about = e3) {
        return object({{"text", text}, {"about", list({about})}});
    }
};

TEST_CASE_METHOD(Letters, "a payload with strings and lists is read, written and saved by name",
                 "[evolve]") {
    const std::size_t size = GENERATE(0U, 5U, 9000U);
    const Value first = letter(std::string(size, 'a'));
    const Value second = letter(std::string(size, 'b'));
    writes.add(e1, e2, first);
    writes.add(e1, e3, first);
    writes.add(e2, e1, {});
    const Snapshot before = world.snapshot();
    writes.set(e1, e3, second);
    round_trip(world);
    CHECK(writes.get(e1, e2) == first);
    CHECK(writes.get(e1, e3) == second);
    CHECK(to_string(writes.get(e2, e1).value()) == R"({text: "", about: []})");
    REQUIRE(world.restore(before));
    CHECK(writes.get(e1, e3) == first);
}

TEST_CASE_METHOD(Letters, "editing a payload's field changes no equal payload", "[evolve]") {
    writes.add(e1, e2, letter("hello"));
    writes.add(e1, e3, letter("hello"));
    CHECK(writes.set_field(e1, e2, "text", "bye"));
    CHECK(writes.set_field(e1, e2, "about[0]", e1));
    CHECK(writes.get_field(e1, e2, "about[0]") == Value(e1));
    CHECK(saved(world).pairs("Writes", e1).at(0).payload == letter("bye", e1));
    CHECK(writes.get(e1, e3) == letter("hello"));
    CHECK(world.reader("Post").next()->payload == letter("hello"));
}

TEST_CASE_METHOD(Letters, "such payloads reach observers and readers, from queues and batches",
                 "[evolve]") {
    std::vector<Value> seen;
    world.on_pair("Writes",
                  [&](const stele::Event<Value>& event) { seen.push_back(event.payload.value()); });
    {
        const stele::Lock lock = world.lock();
        writes.add(e1, e2, letter("queued"));
    }
    world.query<>()
        .with_relation("Writes")
        .batch()
        .add_pair("Writes", e3, letter("all"), stele::IfPresent::preserve)
        .apply();
    world.despawn(e2);
    const std::vector<Value> expected{letter("queued"), letter("all"), letter("queued")};
    CHECK(seen == expected);

    seen.clear();
    loaded(schema, saved(world)).reader("Post").drain([&](const stele::Event<Value>& event) {
        seen.push_back(event.payload.value());
    });
    CHECK(seen == expected);
}

TEST_CASE_METHOD(Letters, "such a payload must fit, and cannot hold a local entity", "[evolve]") {
    CHECK_THAT(misuse_in(world,
                         [&] {
                             writes.add(e1, e2, object({{"text", 1}}));
                         }),
               mentions("Writes.text of 1v0: expected a string, found 1"));
    const Entity local = world.spawn_local();
    CHECK_THAT(misuse_in(world, [&] { writes.add(e1, e2, letter("", local)); }), mentions("local"));
}

} // namespace test::releases::payloads
