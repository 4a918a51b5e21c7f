#include <stele/stele.hpp>

#include <cstdio>

// clang-format off
struct Name { std::string text; };  STELE_FIELDS(Name, text);
struct Health { int hp; };          STELE_FIELDS(Health, hp);
struct Holds {};
// clang-format on

int main() {
    stele::Schema schema;
    schema.component<Name>("Name").component<Health>("Health").relation<Holds>("Holds");

    stele::World world(schema);
    const stele::Entity goblin = world.spawn(Name{"Goblin"}, Health{30});
    if (!stele::save(world, "slot1.stele")) return 1;

    world.edit<Health>(goblin)->hp -= 8;
    world.relation<Holds>().add(goblin, world.spawn(Name{"Arrow"}));

    const stele::Result<stele::Snapshot> saved = stele::load("slot1.stele");
    if (!saved) return 1;
    std::fputs(to_text(diff(*saved, world.snapshot())).c_str(), stdout);
    return world.restore(*saved) ? 0 : 1;
}
