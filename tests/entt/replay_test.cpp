// Slots, rings, recordings and the sync test, on a registry.
#include "entt/registry_game.hpp"
#include "support/folder.hpp"

namespace test::on_entt {

struct Order {
    unsigned seed = 0;
    entt::entity unit = entt::null;
};
STELE_FIELDS(Order, seed, unit);

namespace {

struct Replaying {
    Replaying() { bridge.input<Order>("Order"); }

    /// Records ticks 0 to 20, and returns their hashes.
    std::vector<std::uint64_t> record(const stele::JournalOptions& options) {
        stele::Journal journal = stele::Journal::open(folder / "run", options).value();
        std::vector<std::uint64_t> hashes{bridge.snapshot().hash()};
        journal.record(bridge.snapshot()).value();
        for (unsigned tick = 1; tick <= 20; ++tick) {
            stele::Step step(bridge);
            step.add(Order{tick, entt::entity{tick / 2}});
            play(game.registry, step);
            journal.record(bridge.snapshot(), step).value();
            hashes.push_back(bridge.snapshot().hash());
        }
        return hashes;
    }

    Folder folder;
    RegistryGame<entt::entity> game{true};
    stele::EnttBridge<> bridge = game.make_bridge();
    /// State outside the registry, which the tick depends on if it is not 0.
    int outside = 0;
    stele::PlayOf<stele::EnttBridge<>> play = [this](entt::registry& registry, stele::Step& step) {
        const Order order = step.input<Order>().value();
        for (unsigned i = 0; &registry == &game.registry && i < 10; ++i) {
            game.operate(order.seed * 10 + i);
        }
        step.checkpoint("operate");
        registry.ctx().get<Turn>().count += registry.valid(order.unit) ? 1 : 2;
        if (outside != 0) registry.ctx().get<Turn>().count += ++outside;
        step.checkpoint("count");
    };
};

} // namespace

TEST_CASE_METHOD(Replaying, "a registry's recording is played again, whole or from its inputs",
                 "[entt]") {
    const std::vector<std::uint64_t> hashes =
        record({.inputs_only = GENERATE(false, true), .keyframe_every = 8});
    const stele::Journal journal =
        stele::Journal::open(folder / "run", {.read_only = true}).value();
    CHECK(resimulate(journal, bridge, play).value().agree());

    stele::JournalCursor cursor = journal.cursor().value();
    cursor.play_with(bridge, play);
    cursor.seek(13).value();
    REQUIRE(cursor.previous().value());
    cursor.restore(bridge).value();
    CHECK(bridge.snapshot().hash() == hashes[12]);
    CHECK(cursor.step(bridge).value().input<Order>().value().unit == entt::entity{6});
    expand(journal, bridge, play, folder / "full").value();
    CHECK(stele::Journal::open(folder / "full").value().at(19).value().hash() == hashes[19]);
    const auto counted = stele::Condition::parse("Turn.count>0").value();
    CHECK(when(journal, bridge, play, counted).value().stretches.at(0).ticks.first == 1);
    CHECK_FALSE(blame(journal, bridge, play, 13, {}).value().fields.empty());

    outside = 1;
    const stele::Comparison found = resimulate(journal, bridge, play).value();
    REQUIRE(found.mismatch);
    CHECK(found.mismatch->checkpoint == "count");
}

TEST_CASE_METHOD(Replaying, "the sync test finds state outside a registry", "[entt]") {
    RegistryGame<entt::entity> second(true);
    stele::EnttBridge<> twin = second.make_bridge();
    twin.input<Order>("Order");
    const auto play_either = [&](entt::registry& registry, stele::Step& step) {
        (&registry == &game.registry ? game : second).operate(step.input<Order>()->seed);
        if (outside != 0) registry.ctx().get<Turn>().count += ++outside;
    };
    for (unsigned tick = 1; tick <= 40; ++tick) {
        outside = tick > 38 ? 1 : 0;
        stele::Step step(bridge);
        step.add(Order{tick});
        const auto found = tick % 2 == 0 ? sync_test(bridge, twin, step, play_either, tick)
                                         : sync_test(bridge, step, play_either, tick);
        CHECK(found.value().agree() == (tick <= 38));
    }
}

TEST_CASE_METHOD(Replaying, "slots and rings take a registry", "[entt]") {
    stele::SaveSlots slots(folder / "saves");
    stele::SnapshotRing ring(4);
    for (unsigned seed = 0; seed < 50; ++seed) game.operate(seed);
    const std::vector<std::string> saved = game.describe();
    ring.push(bridge.snapshot());
    slots.save_in_background("quick", bridge);
    game.registry.clear();
    ring.push(bridge.snapshot());
    REQUIRE(ring.undo(bridge).value());
    CHECK(game.describe() == saved);
    REQUIRE(ring.redo(bridge).value());
    CHECK(game.describe() != saved);
    slots.load("quick", bridge).value();
    CHECK(game.describe() == saved);
}

} // namespace test::on_entt
