// The memory of payloads that have strings, in relations of run-time types.
#include "support/allocations.hpp"
#include "world/fixture.hpp"

namespace test::runtime_payloads {

using stele::Type;

stele::Schema notes_schema(bool read) {
    const Type note = Type::structure({{"text", stele::TypeKind::string}});
    stele::Schema schema;
    schema.relation("Note", note).relation("Boss", note, {.exclusive = true});
    if (read) schema.reader("log", "Note");
    return schema;
}

std::string text(std::size_t number) { return std::string(1000, 'x') + std::to_string(number); }
Value note(std::size_t number) { return Value::object({{"text", text(number)}}); }

struct Notes {
    bool read = GENERATE(false, true);
    World world{notes_schema(read)};
    Entity a = world.spawn();
    Entity b = world.spawn();
    stele::Relation<Value> notes = world.relation("Note");

    void drain() {
        if (read) world.reader("log").drain([](const stele::Event<Value>&) {});
    }
};

TEST_CASE_METHOD(Notes, "a payload's memory goes when nothing has its value any more", "[world]") {
    world.on_pair("Note", [](const stele::Event<Value>&) {});
    const Snapshot start = world.snapshot();
    stele::Commands buffer(world);
    const std::vector<std::function<void(std::size_t)>> ways{
        [&](std::size_t i) { notes.set(a, b, note(i)); },
        [&](std::size_t i) { notes.set_field(a, b, "text", text(i)); },
        [&](std::size_t i) { notes.add(a, b, note(i)); },
        [&](std::size_t i) { world.relation("Boss").add(a, i % 2 == 0 ? b : a, note(i)); },
        [&](std::size_t i) {
            const auto lock = world.lock();
            notes.remove(a, b);
            notes.set(a, b, note(i));
            notes.set(a, b, note(i + 1000));
            notes.set_field(a, b, "text", text(i + 2000));
        },
        [&](std::size_t i) {
            buffer.relation("Note").set(a, b, note(i));
            i % 2 == 0 ? buffer.apply() : buffer.clear();
        },
        [&](std::size_t i) {
            world.despawn(stele::Template(world).set_pair("Note", b, note(i)).spawn());
        },
        [&](std::size_t i) {
            const auto lock = world.lock();
            world.query<>().batch().add_pair("Note", b, note(i), stele::IfPresent::replace).apply();
        },
        [&](std::size_t i) {
            notes.set(b, a, note(i));
            const Snapshot with_note = world.snapshot();
            world.restore(start).value();
            world.restore(with_note).value();
            notes.set(b, a, note(i + 1000));
            world.restore(with_note).value();
            notes.clear();
        }};
    for (std::size_t way = 0; way < ways.size(); ++way) {
        CAPTURE(way);
        const auto repeat = [&](std::size_t first) {
            for (std::size_t i = first; i < first + 50; ++i) {
                ways[way](i);
                drain();
            }
        };
        repeat(100);
        CHECK(bytes_kept_by([&] { repeat(200); }) < 5000);
    }
}

TEST_CASE_METHOD(Notes, "removing pairs frees their payloads at once", "[world]") {
    const Entities sources = world.spawn_many(200);
    const auto fill = [&](std::size_t first) {
        for (const Entity source : sources) notes.add(source, b, note(first++));
    };
    const auto empty = [&] {
        notes.clear();
        drain();
    };
    CHECK(bytes_kept_by([&] { fill(0); }) > 200'000);
    CHECK(bytes_kept_by(empty) < -150'000);
}

TEST_CASE("a payload lasts while a pair, a command or an event has it", "[world]") {
    World world(notes_schema(true));
    const Entities e = world.spawn_many(3);
    auto notes = world.relation("Note");
    stele::Commands buffer(world);
    buffer.relation("Note").set(e[1], e[2], note(1));
    const stele::Template pattern = stele::Template(world).set_pair("Note", e[2], note(1));
    std::vector<Value> heard;
    world.on_pair("Note", [&](const stele::Event<Value>& event) {
        if (event.kind == stele::PairEvent::Kind::added && event.source == e[0]) {
            notes.set(e[0], e[1], note(2));
        }
    });
    world.on_pair("Note", [&](const stele::Event<Value>& event) {
        if (event.payload) heard.push_back(*event.payload);
    });
    notes.add(e[0], e[1], note(1));
    notes.remove(e[0], e[1]);
    CHECK(heard == std::vector{note(1), note(2)});

    buffer.apply();
    const Entity spawned = pattern.spawn();
    notes.remove(e[1], e[2]);
    CHECK(notes.get(spawned, e[2]) == note(1));
    world.despawn(spawned);
    round_trip(world);
    std::vector<Value> read;
    world.reader("log").drain([&](const stele::Event<Value>& event) {
        if (event.payload) read.push_back(*event.payload);
    });
    CHECK(read == std::vector{note(1), note(2), note(1), note(1), note(1), note(1)});
}

} // namespace test::runtime_payloads
