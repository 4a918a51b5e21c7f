// Stats is split in two, which takes a migration, and it no longer rains, which takes a `removed`.
// The rest migrates by itself: items get a count, there is a new kind in front of the others, and
// the clock counts higher.
#include "release.hpp"

namespace rpg {

void split_stats(stele::Migration& save) {
    save.each("Stats", [&](stele::Entity entity, stele::Value& stats) {
        save.set(entity, "Health", stele::Value::object({{"hp", stats["hp"]}}));
        save.set(entity, "Strength", stele::Value::object({{"level", stats["strength"]}}));
    });
}

namespace v2 {

// clang-format off
struct Name { std::string text; };                         STELE_FIELDS(Name, text);
struct Health { int hp = 0, most = 30; };                  STELE_FIELDS(Health, hp, most);
struct Strength { int level; };                            STELE_FIELDS(Strength, level);
struct Position { int x, y; };                             STELE_FIELDS(Position, x, y);  // in tiles
enum class Kind : std::uint8_t { shield, sword, potion };  STELE_ENUM(Kind, shield, sword, potion);
struct Item { Kind kind{}; stele::Entity owner; int count = 1; };  STELE_FIELDS(Item, kind, owner, count);
struct Clock { std::uint32_t day = 1; };                   STELE_FIELDS(Clock, day, removed("rain"));
// clang-format on

stele::Schema schema() {
    stele::Schema schema;
    schema.set_version(2).migration(2, split_stats).removed("Stats");
    schema.component<Name>("Name").component<Health>("Health").component<Strength>("Strength");
    schema.component<Position>("Position").component<Item>("Item").resource<Clock>("Clock");
    return schema;
}

void start(stele::World& world) {
    const stele::Entity hero = world.spawn(Name{"Hero"}, Health{30}, Strength{7}, Position{3, 4});
    world.spawn(Name{"Sword"}, Item{Kind::sword, hero});
    world.spawn(Name{"Red flask"}, Item{Kind::potion, hero});
}

void play(stele::World& world) {
    ++world.edit_resource<Clock>().day;
    world.query<Health, Position>().each([](Health& health, Position& at) {
        --health.hp;
        ++at.x;
    });
}

} // namespace v2

const Release version2{v2::schema, v2::start, v2::play};

} // namespace rpg
