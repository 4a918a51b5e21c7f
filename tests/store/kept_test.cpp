#include "support/catch.hpp"
#include "support/folder.hpp"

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

} // namespace test::kept_files
