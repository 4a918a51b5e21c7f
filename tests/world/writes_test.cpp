#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::writes {

/// Three pages of rows, each of which likes `map`. Nothing here compares a page that is not marked,
/// and no mark outlasts a snapshot.
struct Pages {
    World world{game_schema(), {.check_stale_writes = false, .snapshots_end_references = true}};
    Entity map = world.spawn(Terrain{stele::Paged<std::uint16_t>(5000)});
    Entities all = world.spawn_many(3000, Position{}, Glow{}, stele::PairTo<Likes>(map, {}));
    /// In the second page.
    Entity one = all[1500];
    stele::Relation<Likes> likes = world.relation<Likes>();
};

TEST_CASE_METHOD(Pages, "every way to write shows up in the next snapshot", "[world]") {
    const Snapshot start = world.snapshot();
    const auto placed = world.query<Position>();
    const auto shows = [&](const char* way, stele::detail::FunctionRef<void()> write) {
        CAPTURE(way);
        write();
        const Snapshot next = world.snapshot();
        CHECK(next.hash() != start.hash());
        CHECK(next.hash() == world.full_snapshot().hash());
        // A restore goes by the same marks, with a snapshot in between or without.
        world.restore(start).value();
        write();
        world.restore(start).value();
        CHECK(world.full_snapshot().hash() == start.hash());
    };
    shows("edit", [&] { world.edit<Position>(one)->x = 1; });
    shows("set", [&] { world.set(one, Position{1, 0}); });
    shows("each", [&] { placed.each([](Position& at) { at.x = 1; }); });
    shows("range-for", [&] {
        for (auto [entity, at] : placed) at.x = 1;
    });
    shows("span",
          [&] { placed.each_span([](auto, std::span<Position> rows) { rows.back().x = 1; }); });
    shows("optional", [&] {
        world.query<stele::Optional<Position>>().each([](Position* at) {
            if (at != nullptr) at->x = 1;
        });
    });
    shows("look-up",
          [&] { world.query<stele::Lookup<Glow>>().each([](Glow& glow) { glow.strength = 1; }); });
    shows("given target",
          [&] { placed.with_relation<Likes>(map).each([](Position& at) { at.x = 1; }); });

    shows("par_each", [&] { placed.par_each([](Position& at) { at.x = 1; }); });

    shows("payload", [&] { likes.edit(one, map)->amount = 1; });
    shows("payload span", [&] { likes.edit_payloads(one)[0].amount = 1; });
    shows("payload set", [&] { likes.set(one, map, {1}); });
    shows("each_pair", [&] {
        world.query<>().each_pair<Likes>([](Entity, Entity, Likes& pair) { pair.amount = 1; });
    });
    shows("a pair's target", [&] {
        world.query<>().each_pair<const Likes, Terrain>(
            [](Entity, Entity, const Likes&, Terrain& land) { land.cells.edit(4000) = 1; });
    });
    shows("shared relation", [&] { world.shared_relation<Likes>().set(0, one, map, {1}); });
    shows("resource", [&] { world.edit_resource<Clock>().turn = 1; });

    shows("Paged set", [&] { world.edit<Terrain>(map)->cells.set(3000, 1); });
    shows("Paged span", [&] { world.edit<Terrain>(map)->cells.edit(1000, 2000).back() = 1; });
    shows("Paged regrown", [&] {
        auto& cells = world.edit<Terrain>(map)->cells;
        cells.resize(10);
        cells.push_back(1);
        cells.resize(5000);
    });

    shows("batch in place", [&] {
        placed.batch().add(Position{1, 0}, stele::IfPresent::replace).apply();
    });
    shows("batch that moves", [&] { placed.batch().add(Velocity{}).apply(); });
    shows("batch there and back", [&] {
        placed.batch().remove<Position>().add(Frozen{}).apply();
        world.query<Frozen>().batch().remove<Frozen>().add(Position{1, 0}).apply();
    });
    shows("template", [&] {
        stele::Template(world).set(Position{}, stele::PairTo<Likes>(map, {})).spawn_many(2000);
    });
    shows("command", [&] {
        stele::Commands commands(world);
        commands.set(one, Position{1, 0});
        commands.apply();
    });
    shows("observer", [&] {
        const auto id = world.on_add<Frozen>([&](Entity) { world.edit<Position>(one)->x = 1; });
        world.add<Frozen>(map);
        world.remove<Frozen>(map);
        world.remove_observer(id);
    });

    shows("by name", [&] { world.set(one, "Position", Value::object({{"x", 1}})); });
    shows("field", [&] { world.set_field(one, "Position", "x", 1); });
    shows("payload field", [&] { likes.set_field(one, map, "amount", 1); });
    shows("Paged field", [&] { world.set_field(map, "Terrain", "cells[4000]", 1); });
    shows("whole Paged field", [&] {
        world.set_field(map, "Terrain", "cells", Value::list(std::vector<Value>(5000, 1)));
    });
    shows("resource by name", [&] { world.set_resource("Clock", Value::object({{"turn", 1}})); });
    shows("resource field", [&] { world.set_resource_field("Clock", "turn", 1); });

    shows("a row moved by a despawn", [&] { world.despawn(all[3]); });
    shows("a row moved by a removal", [&] { world.remove<Glow>(all[3]); });
    shows("a source's neighbour", [&] { likes.remove(all[1021], map); });
    shows("truncation", [&] { placed.truncate(1024); });
}

TEST_CASE_METHOD(Pages, "an edited row stays marked when another's removal moves it", "[world]") {
    (void)world.snapshot();
    world.edit<Position>(all.back())->x = 1;
    world.despawn(all[0]);
    CHECK(world.snapshot().get_field(all.back(), "Position", "x") == Value(1.0F));
}

} // namespace test::writes
