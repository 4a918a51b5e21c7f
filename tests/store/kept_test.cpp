#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/saves.hpp"

namespace test::kept_files {

TEST_CASE("mods that come and go leave one kept file for each set of types", "[store]") {
    const Folder folder;
    stele::SaveSlots slots(folder / "");
    stele::Pending<void> saving;
    for (std::size_t round = 0; round < 8; ++round) {
        REQUIRE(saving.wait());
        stele::World world(stele::Schema().component(round % 2 == 0 ? "Cave" : "Town"));
        world.spawn_many(round);
        saving = slots.save_in_background("auto", world);
    }
    REQUIRE(slots.finish());
    CHECK(slots.list()->at(0).kept.size() == 2);
}

TEST_CASE("a kept file stays when a later save has the same types and other values", "[store]") {
    const Folder folder;
    stele::SaveSlots slots(folder / "");
    std::uint32_t turn = 0;
    for (const float strength : {5.0F, 0.0F, 7.0F, 5.0F, 0.0F}) {
        stele::World world(clock_schema().component<Glow>("Glow"));
        if (strength != 0) world.spawn(Glow{strength});
        world.edit_resource<Clock>().turn = ++turn;
        REQUIRE(slots.save("a", world));
        save_turns(slots, 100, 100);
    }
    CHECK_THAT(told(slots.list()->at(0).kept),
               Catch::Matchers::UnorderedEquals(Texts{"turn 1", "turn 2", "turn 3"}));
}

} // namespace test::kept_files
