#include "rules/event_text.hpp"
#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::readers {

using stele::Event;
using stele::PairTo;
using Lines = std::vector<std::string>;

struct Read {
    World world{game_schema()
                    .reader<Aims>("score")
                    .reader<Aims>("sound")
                    .reader<Queue>("line")
                    .reader<ChildOf>("family")};
    Entity a = world.spawn();
    Entity b = world.spawn();
    Entity c = world.spawn();
    stele::Relation<Aims> aims = world.relation<Aims>();
    stele::Relation<Queue> queue = world.relation<Queue>();

    Lines drained(std::string_view reader) {
        Lines lines;
        world.reader(reader).drain([&](const Event<Value>& event) {
            lines.push_back(event_text(event) +
                            (event.payload ? ' ' + to_string(*event.payload) : ""));
        });
        return lines;
    }
};

TEST_CASE_METHOD(Read,
                 "a reader sees each event once and in order, and a removal's payload and cause",
                 "[readers]") {
    aims.add(a, b, {1});
    aims.set(a, b, {2});
    aims.add(a, c, {3});
    aims.edit(a, c)->shots = 4;
    world.despawn(c);
    aims.add(a, b, {5});
    aims.remove(a, b);
    world.despawn(world.spawn(PairTo<Aims>(a, {6})));
    if (GENERATE(false, true)) round_trip(world);
    CHECK(drained("score") == Lines{"1v0>2v0 added {shots: 1}", "1v0>2v0 changed",
                                    "1v0>2v0 replaced {shots: 2}", "1v0>3v0 added {shots: 3}",
                                    "1v0>3v0 changed", "1v0>3v0 target_despawned {shots: 4}",
                                    "1v0>2v0 added {shots: 5}", "1v0>2v0 removed {shots: 5}",
                                    "3v1>1v0 added {shots: 6}",
                                    "3v1>1v0 source_despawned {shots: 6}"});
    round_trip(world);
    CHECK(drained("score").empty());
    CHECK(drained("line").empty());
}

TEST_CASE_METHOD(Read, "every way to write a payload is a change for each of its pairs",
                 "[readers]") {
    queue.add(a, b, {});
    queue.add(a, c, {});
    drained("line");
    const Lines both{"1v0>2v0 changed", "1v0>3v0 changed"};
    (void)queue.edit_payloads(a);
    CHECK(drained("line") == both);
    world.query<>().each_pair<Queue>([](Entity, Entity, Queue&) {});
    CHECK(drained("line") == both);
    queue.set_field(a, b, "ticket", 1);
    world.relation("Queue").set(a, c, Value::object({}));
    CHECK(drained("line") == both);
}

TEST_CASE_METHOD(Read, "reads, moves, failures and captures are no events", "[readers]") {
    queue.add(a, b, {});
    queue.add(a, c, {});
    world.relation<ChildOf>().add(a, b);
    const Snapshot before = world.snapshot();
    queue.add(a, b, {1});
    queue.remove(b, a);
    (void)queue.edit(b, a);
    (void)queue.payloads(a);
    queue.move(a, b, {.in_targets = 1});
    queue.move(a, b, {.in_targets = 0});
    world.relation<ChildOf>().set(a, b);
    world.query<>().each_pair<const Queue>([](Entity, Entity, const Queue&) {});
    CHECK(world.snapshot().hash() == before.hash());
    CHECK(world.full_snapshot().hash() == before.hash());
    CHECK(world.reader<Queue>("line").size() == 2);
    CHECK(world.reader<ChildOf>("family").size() == 1);
}

TEST_CASE_METHOD(Read, "bulk changes and cascades report each pair", "[readers]") {
    const auto adopt = [&] { world.query<>().batch().add(PairTo<ChildOf>(a)).apply(); };
    adopt();
    world.relation<ChildOf>().clear();
    CHECK(drained("family") ==
          Lines{"2v0>1v0 added", "3v0>1v0 added", "2v0>1v0 removed", "3v0>1v0 removed"});
    world.relation<ChildOf>().add(c, b);
    world.relation<ChildOf>().add(b, a);
    drained("family");
    round_trip(world);
    world.despawn(b);
    CHECK(drained("family") == Lines{"2v0>1v0 source_despawned", "3v0>2v0 target_despawned"});
}

TEST_CASE_METHOD(Read,
                 "an event is kept until the slowest reader has it, and without readers never",
                 "[readers]") {
    const std::uint64_t quiet = world.snapshot().hash();
    world.relation<Likes>().add(a, b, {});
    world.relation<Likes>().clear();
    aims.add(a, b, {1});
    aims.remove(a, b);
    CHECK(drained("score").size() == 2);
    CHECK(world.reader<Aims>("sound").next()->kind == stele::PairEvent::Kind::added);
    round_trip(world);
    CHECK(world.snapshot().usage(stele::Role::reader, "score").bytes == 0);
    CHECK(world.snapshot().hash() != quiet);
    CHECK(drained("sound") == Lines{"1v0>2v0 removed {shots: 1}"});
    CHECK_FALSE(world.reader<Aims>("sound").next());
    CHECK(world.snapshot().pages().pages == 2); // the three entities, and the clock
}

TEST_CASE_METHOD(Read, "a reader that lags by pages loses nothing to captures and rollbacks",
                 "[readers]") {
    auto line = world.reader<Queue>("line");
    int written = 0;
    int read = 0;
    for (const auto& [writes, reads] :
         {std::pair(1024, 0), {1, 1}, {1500, 1024}, {0, 1499}, {700, 701}}) {
        const Snapshot before = world.snapshot();
        (void)line.next();
        queue.add(b, c, {-1});
        world.restore(before).value();
        for (int i = 0; i < writes; ++i) queue.add(a, world.spawn(), {written++});
        for (int i = 0; i < reads; ++i) {
            const std::optional<Event<Queue>> event = line.next();
            if (event->payload->ticket != read++) FAIL("event " << read << " is out of order");
        }
        CHECK(world.snapshot().hash() == world.full_snapshot().hash());
        CHECK(line.size() == static_cast<std::size_t>(written - read));
    }
}

TEST_CASE_METHOD(Read, "the events that a drain causes wait for the next", "[readers]") {
    aims.add(a, b, {1});
    aims.add(b, c, {2});
    world.reader<Aims>("score").drain([&](const Event<Aims>& event) {
        CHECK(event.relation->name == "Aims");
        CHECK(aims.remove(event.source, event.target));
    });
    CHECK(drained("score") == Lines{"1v0>2v0 removed {shots: 1}", "2v0>3v0 removed {shots: 2}"});
}

TEST_CASE_METHOD(Read, "a reader must be declared, and of its relation", "[readers]") {
    aims.add(a, b, {});
    CHECK_THAT(misuse_in(world, [&] { (void)world.reader<Aims>("music"); }),
               mentions("no reader named \"music\""));
    CHECK_THAT(misuse_in(world, [&] { (void)world.reader<Queue>("score"); }),
               mentions("score") && mentions("Aims") && mentions("Queue"));
    CHECK_THAT(misuse([] { stele::Schema().reader<Aims>("score"); }),
               mentions("Aims as a relation before its readers"));
}

TEST_CASE("a restore puts back a log of several pages, however far it was read", "[readers]") {
    World world(game_schema().reader<Likes>("fans"));
    const Entity idol = world.spawn();
    const Entities fans = world.spawn_many(3000, stele::PairTo<Likes>(idol, {1}));
    const Snapshot before = world.snapshot();
    auto reader = world.reader<Likes>("fans");
    if (GENERATE(true, false)) reader.next();
    world.despawn(idol);
    if (GENERATE(true, false)) (void)world.snapshot();
    world.restore(before).value();
    CHECK(world.full_snapshot().hash() == before.hash());
    Entities seen;
    reader.drain([&](const stele::Event<Likes>& event) { seen.push_back(event.source); });
    CHECK(seen == fans);
}

} // namespace test::readers
