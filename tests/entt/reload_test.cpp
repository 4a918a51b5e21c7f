// A registry that is saved, loaded and rolled back, against one that never is.
#include "entt/registry_game.hpp"

namespace test::on_entt {
namespace {

template <class Id> struct Saved {
    explicit Saved(bool listens) : game(listens) {}

    void play(std::mt19937& random, std::size_t operations) {
        for (; operations != 0; --operations) game.operate(static_cast<unsigned>(random()));
    }

    RegistryGame<Id> game;
    stele::EnttBridge<entt::basic_registry<Id>> bridge = game.make_bridge();
};

template <class Id> void check_against_unsaved(unsigned seed) {
    CAPTURE(seed);
    const bool listens = seed % 2 == 1;
    std::mt19937 random(seed);
    RegistryGame<Id> never_saved(listens);
    auto saved = std::make_unique<Saved<Id>>(listens);
    for (int round = 0; round < 40; ++round) {
        for (auto count = random() % 30; count != 0; --count) {
            const auto operation = static_cast<unsigned>(random());
            never_saved.operate(operation);
            saved->game.operate(operation);
        }
        const stele::Snapshot now = saved->bridge.snapshot();
        const auto way = random() % 6;
        CAPTURE(round, way);
        if (way < 2) {
            saved = std::make_unique<Saved<Id>>(listens);
            const auto loaded = way == 0 ? stele::from_bytes(*stele::to_bytes(now))
                                         : stele::from_json(to_json(now));
            REQUIRE(failure(saved->bridge.restore(*loaded)) == failure(stele::Result<void>()));
        } else {
            saved->play(random, random() % 40);
            if (way == 2) (void)saved->bridge.snapshot();
            saved->bridge.restore(now, {.keep_transient = way != 5}).value();
        }
        REQUIRE(saved->game.describe() == never_saved.describe());
        REQUIRE(saved->bridge.snapshot().hash() == now.hash());
    }
}

} // namespace

TEST_CASE("saves, loads and rollbacks change no id and no order of a registry", "[entt]") {
    for (unsigned seed = 0; seed < 6; ++seed) check_against_unsaved<entt::entity>(seed);
}

TEST_CASE("so it is with an entity type whose versions go round", "[entt]") {
    for (unsigned seed = 10; seed < 16; ++seed) check_against_unsaved<SmallId>(seed);
}

TEST_CASE("a registry's diff patches it exactly, and a merge leaves its groups right", "[entt]") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Saved<entt::entity> saved(seed % 2 == 1);
        saved.play(random, 300);
        const stele::Snapshot base = saved.bridge.full_snapshot();
        std::array<stele::Snapshot, 2> sides;
        for (stele::Snapshot& side : sides) {
            saved.bridge.restore(base).value();
            saved.play(random, 40);
            side = saved.bridge.full_snapshot();
        }
        const auto changes = stele::changes_from_json(to_json(diff(base, sides[0]))).value();
        CHECK(patch(base, changes).value().hash() == sides[0].hash());
        CHECK(patch(sides[0], changes, {.reverse = true}).value().hash() == base.hash());

        stele::MergeOptions options;
        stele::Merge merged = merge(base, sides[0], sides[1]).value();
        while (!merged.world) {
            for (const stele::Conflict& conflict : merged.conflicts) {
                REQUIRE(conflict.type != stele::layout_resource);
                options.decisions[conflict.id] = stele::Side::ours;
            }
            merged = merge(base, sides[0], sides[1], options).value();
        }
        saved.bridge.restore(*merged.world, {.keep_transient = seed % 4 < 2}).value();
        CHECK(saved.game.groups_are_right());
        const stele::Snapshot restored = saved.bridge.snapshot();
        const stele::DiffFilter state{.ignore_layout = true};
        CHECK_THAT(to_text(diff(*merged.world, restored, state)), Catch::Matchers::Equals(""));

        // Whatever the registry held before, the result is the same.
        Saved<entt::entity> fresh(false);
        fresh.bridge.restore(*merged.world).value();
        CHECK(fresh.bridge.snapshot().hash() == restored.hash());
        saved.play(random, 100);
        CHECK(saved.game.groups_are_right());
    }
}

} // namespace test::on_entt
