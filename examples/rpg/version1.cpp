#include "release.hpp"

namespace rpg {
namespace v1 {

// clang-format off
struct Name { std::string text; };                       STELE_FIELDS(Name, text);
struct Stats { std::int16_t hp, strength; };             STELE_FIELDS(Stats, hp, strength);
struct Position { int x, y; };                           STELE_FIELDS(Position, x, y);  // in tiles
enum class Kind : std::uint8_t { sword, potion };        STELE_ENUM(Kind, sword, potion);
struct Item { Kind kind; stele::Entity owner; };         STELE_FIELDS(Item, kind, owner);
struct Clock { std::uint16_t day = 1; bool rain = false; };  STELE_FIELDS(Clock, day, rain);
// clang-format on

stele::Schema schema() {
    stele::Schema schema;
    schema.set_version(1);
    schema.component<Name>("Name").component<Stats>("Stats").component<Position>("Position");
    schema.component<Item>("Item").resource<Clock>("Clock");
    return schema;
}

void start(stele::World& world) {
    const stele::Entity hero = world.spawn(Name{"Hero"}, Stats{30, 7}, Position{3, 4});
    world.spawn(Name{"Sword"}, Item{Kind::sword, hero});
    world.spawn(Name{"Red flask"}, Item{Kind::potion, hero});
}

void play(stele::World& world) {
    ++world.edit_resource<Clock>().day;
    world.query<Stats, Position>().each([](Stats& stats, Position& at) {
        --stats.hp;
        ++at.x;
    });
}

} // namespace v1

const Release version1{v1::schema, v1::start, v1::play};

} // namespace rpg
