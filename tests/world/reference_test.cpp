#include "support/folder.hpp"
#include "world/fixture.hpp"

#include <random>

namespace test::reference {

// clang-format off
struct Position { float x, y, z; };  STELE_FIELDS(Position, x, y, z);
struct Velocity { float x, y, z; };  STELE_FIELDS(Velocity, x, y, z);
struct Health { int now, most; };    STELE_FIELDS(Health, now, most);
// clang-format on

TEST_CASE("the million-entity reference world saves and loads, and an idle snapshot copies no page",
          "[million]") {
    stele::Schema schema;
    schema.component<Position>("Position")
        .component<Velocity>("Velocity")
        .component<Health>("Health")
        .component<Name>("Name");
    schema
        .relation<ChildOf>("ChildOf",
                           {.exclusive = true, .on_target_despawn = stele::Cleanup::cascade})
        .relation<Likes>("Likes");

    constexpr std::size_t count = 1'000'000;
    std::mt19937 random(1);
    const auto within = [&](float limit) {
        return (static_cast<float>(random() >> 8) * 0x1p-23F - 1) * limit;
    };
    World world(schema);
    Entities all;
    for (std::size_t i = 0; i < count; ++i) {
        const Entity entity =
            all.emplace_back(world.spawn(Position{within(1000), within(1000), within(1000)}));
        if (i % 2 == 0) world.set(entity, Velocity{within(1), within(1), within(1)});
        if (i % 4 == 0) world.set(entity, Health{static_cast<int>(random() % 100), 100});
        if (i % 10 == 0) world.set(entity, Name{"unit-" + std::to_string(i)});
        if (i % 2 == 1) world.relation<ChildOf>().add(entity, all[i / 16]);
    }
    for (std::size_t i = 3; i < count; i += 10) {
        while (world.relation<Likes>().targets(all[i]).size() < 3) {
            const Entity target = all[random() % count];
            world.relation<Likes>().add(all[i], target, {within(1)});
        }
    }

    const Snapshot first = world.snapshot();
    CHECK(first.pages().pages > 3000);
    CHECK(world.snapshot().pages(first).pages == 0);

    const Folder folder;
    REQUIRE(stele::save(world, folder / "big.stele"));
    World other(schema);
    const Snapshot loaded = *stele::load(folder / "big.stele");
    REQUIRE(other.restore(loaded));
    CHECK(other.size() == count);
    CHECK(other.get<Name>(all[999'990])->text == "unit-999990");
    CHECK(other.relation<Likes>().size() == 300'000);
    CHECK(listed(other.relation<ChildOf>().sources(all[5])) ==
          listed(world.relation<ChildOf>().sources(all[5])));
    CHECK(other.snapshot().pages(loaded).pages == 0);
    CHECK(other.full_snapshot().hash() == first.hash());
}

} // namespace test::reference
