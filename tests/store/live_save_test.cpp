// Saving a world reads plain columns where they lie.
#include "support/catch.hpp"
#include "support/random_play.hpp"

namespace test::live_save {

struct Meddler {
    stele::World* world = nullptr;
};

} // namespace test::live_save

template <> struct stele::Adapter<test::live_save::Meddler> {
    static int save(const test::live_save::Meddler& meddler, Context) {
        if (meddler.world != nullptr) meddler.world->edit<test::Position>({1, 0})->x += 1;
        return 0;
    }
    static Result<test::live_save::Meddler> load(const int&, Context) {
        return test::live_save::Meddler{};
    }
};

namespace test::live_save {

TEST_CASE("saving a world gives the bytes of its snapshot, and leaves its tracking alone",
          "[store]") {
    for (const unsigned seed : {1U, 4U, 8U}) {
        stele::World world(game_schema());
        RandomPlay play(seed);
        play.populate(world);
        for (int round = 0; round < 4; ++round) {
            play.play(world, 100);
            const std::vector<std::byte> saved = *stele::to_bytes(world);
            CHECK((saved == *stele::to_bytes(world.snapshot())));
        }
    }
}

TEST_CASE("a save loads even if an adapter wrote to the world meanwhile", "[store]") {
    stele::World world(
        stele::Schema().component<Position>("Position").resource<Meddler>("Meddler"));
    const stele::Entity entity = world.spawn(Position{});
    world.edit_resource<Meddler>().world = &world;
    const std::vector<std::byte> saved = *stele::to_bytes(world);
    REQUIRE(world.get<Position>(entity)->x != 0);
    CHECK(stele::from_bytes(saved)->entities().size() == 1);
}

} // namespace test::live_save
