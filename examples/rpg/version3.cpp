// Positions are in metres, and an item's owner has become a relation: both take a migration. A
// type, a field and an enum value have new names, which takes one `was` each.
#include "release.hpp"

namespace rpg {
namespace v3 {

// clang-format off
struct Label { std::string text; };                        STELE_FIELDS(Label, text);
struct Health { int points = 0, most = 30; };              STELE_FIELDS(Health, was(points, "hp"), most);
struct Strength { int level; };                            STELE_FIELDS(Strength, level);
struct Position { float x, y; };                           STELE_FIELDS(Position, x, y);  // in metres
enum class Kind : std::uint8_t { shield, sword, elixir };  STELE_ENUM(Kind, shield, sword, was(elixir, "potion"));
struct Item { Kind kind{}; int count = 1; };               STELE_FIELDS(Item, kind, count);
struct HeldBy {};
struct Clock { std::uint32_t day = 1; };                   STELE_FIELDS(Clock, day, removed("rain"));
// clang-format on

void to_metres_and_pairs(stele::Migration& save) {
    const float scale = save.context().get<Rules>().metres_per_tile;
    save.each("Position", [&](stele::Entity, stele::Value& at) {
        at["x"] = at["x"].as_float() * scale;
        at["y"] = at["y"].as_float() * scale;
    });
    save.each("Item", [&](stele::Entity item, stele::Value& value) {
        save.link(item, "HeldBy", value.take("owner").as_entity());
    });
}

stele::Schema schema() {
    stele::Schema schema;
    schema.set_version(3).migration(2, split_stats).migration(3, to_metres_and_pairs);
    schema.removed("Stats");
    schema.component<Label>("Label").was("Name");
    schema.component<Health>("Health").component<Strength>("Strength");
    schema.component<Position>("Position").component<Item>("Item").resource<Clock>("Clock");
    schema.relation<HeldBy>("HeldBy", {.exclusive = true, .ordered = true});
    return schema;
}

void start(stele::World& world) {
    const stele::Entity hero = world.spawn(Label{"Hero"}, Health{30}, Strength{7}, Position{6, 8});
    world.spawn(Label{"Sword"}, Item{Kind::sword}, stele::PairTo<HeldBy>{hero});
    world.spawn(Label{"Red flask"}, Item{Kind::elixir}, stele::PairTo<HeldBy>{hero});
}

void play(stele::World& world) {
    ++world.edit_resource<Clock>().day;
    world.query<Health, Position>().each([](Health& health, Position& at) {
        --health.points;
        at.x += 2;
    });
}

} // namespace v3

const Release version3{v3::schema, v3::start, v3::play};

} // namespace rpg
