// A tour of the core calls, for timing the compiler. with_entt.cpp does the same.
#include <stele/stele.hpp>

#include <cstdio>

struct Position {
    float x, y;
};
STELE_FIELDS(Position, x, y);
struct Velocity {
    float x, y;
};
STELE_FIELDS(Velocity, x, y);
enum class Kind : std::uint8_t { sword, potion };
STELE_ENUM(Kind, sword, potion);
struct Item {
    Kind kind;
    std::string name;
};
STELE_FIELDS(Item, kind, name);
struct Likes {
    float amount;
};
STELE_FIELDS(Likes, amount);
struct Clock {
    std::uint32_t turn = 0;
};
STELE_FIELDS(Clock, turn);
struct Input {
    float dx, dy;
};
STELE_FIELDS(Input, dx, dy);
struct Frozen {};
struct ChildOf {};

int main() {
    stele::Schema schema;
    schema.component<Position>("Position");
    schema.component<Velocity>("Velocity");
    schema.component<Item>("Item");
    schema.component<Frozen>("Frozen");
    schema.relation<Likes>("Likes");
    schema.relation<ChildOf>(
        "ChildOf",
        {.exclusive = true, .ordered = true, .on_target_despawn = stele::Cleanup::cascade});
    schema.resource<Clock>("Clock");
    schema.input<Input>("Input");

    stele::World world(schema);
    const stele::Entity hero = world.spawn(Position{1, 2}, Velocity{0, 1});
    const stele::Entity sword = world.spawn(Item{Kind::sword, "Sting"});
    if (world.get<Position>(hero) != nullptr) world.edit<Position>(hero)->x += 1;
    world.set(hero, Frozen{});
    world.edit_resource<Clock>().turn++;

    world.relation<ChildOf>().add(sword, hero);
    auto likes = world.relation<Likes>();
    likes.add(hero, sword, Likes{0.9F});
    for (const stele::Entity fan : likes.sources(sword)) std::printf("%u\n", fan.index());

    world.query<Position, const Velocity>().without<Frozen>().each(
        [](stele::Entity, Position& p, const Velocity& v) { p.x += v.x; });

    const stele::Snapshot before = world.snapshot();
    world.despawn(hero);
    const stele::Diff changes = stele::diff(before, world.snapshot());

    if (changes.empty() || !stele::save(world, "slot1.stele")) return 1;
    const stele::Result<stele::Snapshot> loaded = stele::load("slot1.stele");
    if (!loaded || !world.restore(*loaded)) return 1;

    stele::Result<stele::Journal> journal = stele::Journal::open("run.journal");
    return journal && journal->record(world.snapshot(), Input{1, 0}) && journal->at(0) ? 0 : 1;
}
