#include "formats/backlog.hpp"

namespace test::backlog {

void write_journal(const std::filesystem::path& path) {
    stele::Schema schema;
    schema.relation("Says", stele::Type::structure({{"text", stele::TypeKind::string}}));
    stele::World world(schema.reader("log", "Says"));
    const stele::Entity listener = world.spawn();
    const auto say = [&](std::size_t size) {
        world.relation("Says").add(world.spawn(), listener,
                                   stele::Value::object({{"text", std::string(size, 'a')}}));
    };
    for (std::size_t i = 0; i < 1100; ++i) say(i % 500 == 2 ? 5000 : i % 40);
    const stele::Snapshot first = world.snapshot();
    stele::Journal journal = *stele::Journal::open(path, {.commit_every = 0});
    (void)journal.record(first).value();
    for (int tick = 1; tick < 3; ++tick) {
        for (int i = 0; i < 2; ++i) (void)world.reader("log").next();
        say(5000);
        (void)journal.record(world.snapshot()).value();
    }
    (void)journal.record(first).value();
    journal.close().value();
}

} // namespace test::backlog
