#include "hunt/game.hpp"
#include "support/allocations.hpp"
#include "world/fixture.hpp"

namespace test {
namespace {

struct Family {
    World world{game_schema().reader<ChildOf>("children"), {.threads = 1}};
    Entity root = world.spawn(Position{});
    Entities children = world.spawn_many(3000, Position{}, Glow{1}, stele::PairTo<ChildOf>(root));

    static std::size_t once_warm(stele::detail::FunctionRef<void()> step) {
        for (int warming = 0; warming < 3; ++warming) step();
        return allocations_in(step);
    }
};

} // namespace

TEST_CASE_METHOD(Family, "spelling a query out again and running it allocates nothing", "[world]") {
    const auto nudge = [](Position& position) { position.x += 1; };
    const auto positions = [&] { return world.query<Position>().without<Frozen>(); };
    CHECK(allocations_in([&] { positions().each(nudge); }) != 0);

    CHECK(once_warm([&] { positions().each(nudge); }) == 0);
    CHECK(once_warm([&] { positions().each_immediate([](Entity) {}); }) == 0);
    CHECK(once_warm([&] { positions().par_each(nudge); }) == 0);
    CHECK(once_warm([&] { positions().parents_first<ChildOf>().each(nudge); }) == 0);
    CHECK(once_warm([&] { positions().with_relation<ChildOf>(root).each(nudge); }) == 0);
    CHECK(once_warm([&] { (void)positions().with("Position").any_of<Name, Bag>().count(); }) == 0);
    CHECK(once_warm([&] {
              positions().each_span([&](auto, std::span<Position> table) { nudge(table[0]); });
          }) == 0);
    CHECK(once_warm([&] {
              positions().each_pair<ChildOf, Position>(
                  [&](Entity, Entity, Position&, Position& parent) { nudge(parent); });
          }) == 0);
    CHECK(once_warm([&] {
              for (auto row : world.query<Position, stele::Lookup<Glow>>()) nudge(std::get<1>(row));
          }) == 0);
}

TEST_CASE_METHOD(Family, "queued changes and a reader allocate nothing once warm", "[world]") {
    const auto replace_all = [&] {
        world.query<>().with_relation<ChildOf>().each([&](Entity entity) {
            world.despawn(entity);
            world.add<Frozen>(world.spawn(Position{}, stele::PairTo<ChildOf>(root)));
        });
        world.reader<ChildOf>("children").drain([](const stele::Event<ChildOf>&) {});
    };
    CHECK(once_warm(replace_all) == 0);
    const auto overwrite_behind_removals = [&] {
        world.query<Frozen>().each([&](Entity entity, Frozen) {
            world.remove<Position>(entity);
            world.set(entity, Position{});
        });
    };
    CHECK(once_warm(overwrite_behind_removals) == 0);
    CHECK(world.query<Frozen>().count() == children.size());
}

TEST_CASE_METHOD(Family, "pairs share their memory, and use it again", "[world]") {
    auto likes = world.relation<Likes>();
    const auto each_liking = [&](auto change) {
        for (std::size_t i = 0; i < children.size(); ++i) {
            for (std::size_t k = 1; k <= 3; ++k) {
                change(children[i], children[(i + k) % children.size()]);
            }
        }
    };
    const auto add_and_remove = [&] {
        each_liking([&](Entity source, Entity target) { likes.add(source, target, {1}); });
        each_liking([&](Entity source, Entity target) { likes.remove(source, target); });
    };
    CHECK(allocations_in(add_and_remove) < children.size() / 20);
    CHECK(once_warm(add_and_remove) == 0);
}

TEST_CASE("a tick of hunt allocates nothing once warm", "[world]") {
    World world(hunt::make_schema());
    hunt::start(world, 1);
    const auto play = [&] {
        for (int tick = 0; tick < 300; ++tick) {
            stele::Step step(world, stele::Checkpoints::off);
            hunt::play(world, step.add(hunt::Input{1, 0}));
        }
    };
    CHECK(allocations_in(play) != 0);
    const std::uint32_t caught = world.resource<hunt::Score>().caught;
    CHECK(allocations_in(play) == 0);
    CHECK(world.resource<hunt::Score>().caught > caught);
}

} // namespace test
