#include "formats/museum.hpp"

#include <bit>
#include <limits>

namespace test::museum {
namespace {

using stele::Entity;
using stele::PairTo;
using stele::World;

template <class Real, class Bits> std::vector<Real> odd_reals(Bits unusual_nan) {
    using Limits = std::numeric_limits<Real>;
    return {Real(0.1),           -Real{},
            Limits::max(),       Limits::denorm_min(),
            Limits::infinity(),  -Limits::infinity(),
            Limits::quiet_NaN(), std::bit_cast<Real>(unusual_nan)};
}

Exhibit the_vase() {
    return {.name = "Vase \"\xE7\xA3\x81\"\n",
            .wing = Wing::west,
            .floor = Floor::cellar,
            .seal = Seal::royal,
            .donor = guard,
            .corners = {{{1, 2}, {3, 4}}},
            .year = std::optional<std::int16_t>(-300),
            .keeper = Entity(),
            .place = Spot{5, 6},
            .tours = {{"long", {hall, mosaic}}, {"a.b", {}}},
            .prices = {-1, 2.5F},
            .label = {7, "not \xFF UTF-8"},
            .lights = 0b101};
}

/// One of each event, left unread, and a dead target.
void meet(World& world) {
    auto admires = world.relation<Admires>();
    auto guards = world.relation<Guards>();
    const Entity visitor = world.spawn(Exhibit{.wing = Wing{9}, .place = "shop"});
    const Entity ghost = world.spawn(PairTo<Guards>(vase, {1}));
    admires.add(guard, vase, {0.5F});
    admires.add(hall, vase, {1});
    admires.add(guard, guard, {-1});
    admires.add(visitor, ghost, {2});
    admires.set(guard, vase, {0.75F});
    admires.add(vase, hall, {3});
    admires.remove(vase, hall);
    guards.add(guard, vase, {2});
    guards.add(guard, mosaic, {3});
    world.relation<Recalls>().add(guard, ghost);
    world.edit<Exhibit>(visitor)->donor = ghost;
    world.despawn(ghost);
}

} // namespace

stele::Schema schema(std::uint32_t version) {
    using stele::Cleanup;
    stele::Schema types;
    types.set_version(version).resource<Day>("Day").input<Nudge>("Nudge");
    types.component<Spot>("Spot").component<Numbers>("Numbers").component<Exhibit>("Exhibit");
    types.component<Mosaic>("Mosaic").component<Crate>("Crate").component<std::string>("Name");
    types.component<Lit>("Lit", {.aspect = "lighting"});
    types.relation<Inside>(
        "Inside", {.exclusive = true, .ordered = true, .on_target_despawn = Cleanup::cascade});
    types.relation<Admires>("Admires", {.allow_self = true});
    types.relation<Guards>("Guards", {.exclusive = true, .aspect = "staff"});
    types.relation<Recalls>("Recalls", {.on_target_despawn = Cleanup::ignore});
    types.relation<Catalogues>("Catalogues", {.ordered = true});
    types.reader<Admires>("gossip").reader<Guards>("rota").reader<Recalls>("diary");
    stele::Schema shop = stele::Schema::for_module("shop", 3);
    shop.component("Price", stele::TypeKind::u32).resource("Till", stele::TypeKind::i64);
    types.extend(shop).value();
    if (version >= 2) types.component("Alarm");
    return types;
}

void start(World& world) {
    world.spawn(std::string("Hall"), Spot{}, Lit{});
    world.spawn(the_vase(), Spot{1, 1}, PairTo<Inside>(hall));
    std::vector<std::string> notes(1030);
    notes[1].assign(5000, 'n');
    world.spawn(Mosaic{stele::Paged<std::uint16_t>(3500, 7), notes, {1}});
    world.spawn(std::string("Guard"), Spot{},
                Numbers{true, INT8_MIN, INT16_MIN, INT32_MIN, INT64_MIN, UINT8_MAX, UINT16_MAX,
                        UINT32_MAX, UINT64_MAX, '\xE9', odd_reals<float>(0xFFC0'0001U),
                        odd_reals<double>(std::uint64_t{0xFFF8'0000'0000'0001})});
    world.relation<Inside>().insert(mosaic, hall, {.in_sources = 0});
    world.set(vase, "Price", stele::Value::object({{"value", 900}}));
    for (int i = 0; i < 24; ++i) world.spawn(Spot{static_cast<float>(i), 0});
    world.spawn();
    world.despawn(Entity(6, 0));
    world.despawn(Entity(9, 0));
    world.despawn(world.spawn());
    meet(world);
}

void play(World& world, stele::Step& step) {
    const std::uint32_t day = ++world.edit_resource<Day>().number;
    for (const auto& [player, nudge] : *step.inputs<Nudge>()) {
        world.edit<Spot>(nudge.whom)->x += nudge.by * static_cast<float>(player + 1);
    }
    step.checkpoint("nudge");
    world.edit<Mosaic>(mosaic)->tiles.edit(std::size_t{day} * 97) = 1;
    if (day == 3) world.spawn(Spot{3, 4});
    if (day % 3 == 0) world.query<Spot>().each([](Spot& spot) { spot.y += 1.0F / 3; });
    step.checkpoint("drift");
    // The mosaic's large values move to another table, and back.
    if (day % 4 == 2) world.add<Spot>(mosaic);
    if (day % 4 == 0) world.remove<Spot>(mosaic);
    if (day == 6) world.spawn(Spot{1, 2});
    if (day == 7) world.spawn_many(300, Crate{});
    if (day == 8) world.edit<Crate>(world.query<const Crate>().entities().back())->stamps[0] = 1;
    if (day == 9) world.despawn_all<Crate>();
    if (day == 11) world.edit<Mosaic>(mosaic)->tiles.resize(3000);
    if (day % 5 == 0) world.despawn(world.spawn(PairTo<Admires>(vase, {4})));
}

} // namespace test::museum
