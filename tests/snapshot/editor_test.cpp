// What patches, merges and loads write again, and what they share with the world they start from.
#include "support/catch.hpp"
#include "support/game.hpp"

namespace test::editing {

using stele::Entity;
using stele::Snapshot;
using stele::World;

constexpr std::uint32_t crowd = 20'000;

/// Twenty ranges of entities, each a child of the one at half its index.
Snapshot big_world() {
    World world(game_schema());
    for (std::uint32_t i = 1; i <= crowd; ++i) {
        const Entity entity = world.spawn(Position{static_cast<float>(i), 0}, Name{"someone"});
        if (i > 1) world.relation<ChildOf>().add(entity, Entity(i / 2, 0));
    }
    return world.snapshot();
}

/// Through a file's bytes, so that it shares no page with `start`.
template <class Edit> Snapshot edited(const Snapshot& start, const Edit& edit) {
    World world(game_schema());
    world.restore(start).value();
    edit(world);
    return *stele::from_bytes(*stele::to_bytes(world));
}

TEST_CASE("a patch writes only the pages that differ", "[patch]") {
    const Snapshot base = big_world();
    const auto check = [&](std::size_t most_pages, const auto& edit) {
        const Snapshot goal = edited(base, edit);
        const Snapshot patched = stele::patch(base, stele::diff(base, goal).changes()).value();
        CHECK(patched.hash() == goal.hash());
        CHECK(patched.pages(base).pages <= most_pages);
    };
    REQUIRE(base.pages().pages > 80);
    check(1, [](World& world) { world.edit<Position>(Entity(7000, 0))->x = -1; });
    check(3, [](World& world) { world.relation<ChildOf>().add(Entity(15'000, 0), Entity(3, 0)); });
    check(9, [](World& world) { world.despawn(Entity(15'000, 0)); });
    check(2, [](World& world) { world.spawn(Health{}); });
}

TEST_CASE("a merge shares the pages of ours, and has the rows that playing both sides gives",
          "[merge]") {
    const Snapshot base = big_world();
    const auto ours_edit = [](World& world) { world.spawn(Health{}); };
    const auto theirs_edit = [](World& world) {
        world.remove<Name>(Entity(5000, 0));
        world.edit<Position>(Entity(9000, 0))->y = 1;
    };
    const Snapshot ours = edited(base, ours_edit);
    const Snapshot merged = stele::merge(base, ours, edited(base, theirs_edit))->world.value();
    CHECK(merged.hash() == edited(ours, theirs_edit).hash());
    CHECK(merged.pages(ours).pages <= 9);
}

TEST_CASE("a patch is refused if it breaks a pair in a page that it does not name", "[patch]") {
    const Snapshot base = big_world();
    std::vector<stele::Change> changes =
        stele::diff(base, edited(base, [](World& world) { world.despawn(Entity(9000, 0)); }))
            .changes();
    std::erase_if(changes,
                  [](const stele::Change& change) { return change.entity.index() == 18'001; });
    CHECK(failure(stele::patch(base, changes)) ==
          "it would leave a broken world: ChildOf of 18001v0: the target 9000v0 is not alive");
}

TEST_CASE("a resource with no fields loads into another aspect", "[evolve]") {
    const auto world_with = [](const std::string& aspect) {
        stele::Schema schema;
        schema.declare({stele::Role::resource, "Paused", {}, {.aspect = aspect}}).value();
        return World(schema);
    };
    CHECK(world_with("menu").evolve(world_with("").snapshot())->hash() ==
          world_with("menu").snapshot().hash());
}

} // namespace test::editing
