#include "support/game.hpp"

#include <algorithm>
#include <functional>
#include <random>

namespace test {

stele::Schema game_schema(unsigned seed) {
    using stele::Cleanup;
    stele::Schema schema;
    std::vector<std::function<void()>> steps{
        [&] { schema.component<Position>("Position"); },
        [&] { schema.component<Velocity>("Velocity"); },
        [&] { schema.component<Health>("Health"); },
        [&] { schema.component<Name>("Name"); },
        [&] { schema.component<Bag>("Bag"); },
        [&] { schema.component<Terrain>("Terrain"); },
        [&] { schema.component<Glow>("Glow", {.aspect = "render"}); },
        [&] { schema.component<Frozen>("Frozen"); },
        [&] { schema.component("Note", stele::TypeKind::string); },
        [&] { schema.relation<Likes>("Likes"); },
        [&] { schema.relation<Queue>("Queue", {.ordered = true}); },
        [&] { schema.relation<Aims>("Aims", {.exclusive = true}); },
        [&] {
            schema.relation<ChildOf>(
                "ChildOf",
                {.exclusive = true, .ordered = true, .on_target_despawn = Cleanup::cascade});
        },
        [&] {
            schema.relation<Needs>("Needs",
                                   {.allow_self = true, .on_target_despawn = Cleanup::cascade});
        },
        [&] { schema.relation<Remembers>("Remembers", {.on_target_despawn = Cleanup::ignore}); },
        [&] { schema.relation<Lights>("Lights", {.aspect = "render"}); },
        [&] { schema.resource<Clock>("Clock"); },
        [&] { schema.input<Input>("Input"); },
    };
    if (seed != 0) std::ranges::shuffle(steps, std::mt19937(seed));
    for (const auto& step : steps) step();
    return schema;
}

stele::Snapshot small_world() {
    stele::World world(game_schema());
    const stele::Entity hero = world.spawn(Name{"Hero"}, Position{1, 2});
    const stele::Entity goblin = world.spawn(Name{"Goblin"}, Health{false, 30});
    const stele::Entity sword = world.spawn(Name{"Sword"}, Frozen{});
    world.relation<Likes>().add(goblin, hero, {0.5F});
    world.relation<ChildOf>().add(sword, hero);
    world.edit_resource<Clock>().turn = 7;
    return world.snapshot();
}

} // namespace test
