#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/saves.hpp"

namespace test::kept_files {

stele::Schema with_module(stele::Schema game, const stele::Schema& mod) {
    game.extend(mod).value();
    return game;
}

TEST_CASE("mods that come and go leave one kept file for each set of types", "[store]") {
    const Folder folder;
    stele::SaveSlots slots(folder / "");
    stele::Pending<void> saving;
    for (std::size_t round = 0; round < 8; ++round) {
        REQUIRE(saving.wait());
        const std::string name = round % 2 == 0 ? "Cave" : "Town";
        stele::World world(with_module({}, stele::Schema::for_module(name, 1).component(name)));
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
        stele::World world(with_module(
            clock_schema(), stele::Schema::for_module("mod", 1).component<Glow>("Glow")));
        if (strength != 0) world.spawn(Glow{strength});
        world.edit_resource<Clock>().turn = ++turn;
        REQUIRE(slots.save("a", world));
        save_turns(slots, 100, 100);
    }
    CHECK_THAT(told(slots.list()->at(0).kept),
               Catch::Matchers::UnorderedEquals(Texts{"turn 1", "turn 2", "turn 3"}));
}

TEST_CASE("each save of a newer build is kept, though no version was raised", "[store]") {
    const Folder folder;
    stele::SaveSlots slots(folder / "");
    const stele::Schema mod = stele::Schema::for_module("mod", 1);
    const stele::Schema older = with_module(clock_schema(), mod);
    const stele::Schema newer =
        GENERATE(false, true)
            ? with_module(older, stele::Schema(mod).resource("Bank", stele::TypeKind::i32))
            : stele::Schema(older).resource("Bank", stele::TypeKind::i32);
    for (const std::uint32_t turn : {10U, 500U}) {
        save_turns(slots, turn, turn, newer);
        save_turns(slots, 1, 4, older);
    }
    CHECK_THAT(told(slots.list()->at(0).kept),
               Catch::Matchers::UnorderedEquals(Texts{"turn 10", "turn 500"}));
}

} // namespace test::kept_files
