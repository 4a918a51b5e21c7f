// A long list changes its type without becoming one `Value` for each element.
#include "evolve/releases.hpp"
#include "support/allocations.hpp"

namespace test::releases::long_lists {

constexpr std::size_t length = 20'000;

int last_serial = 0;
struct Tile {
    std::uint8_t height = 0;
    int serial = ++last_serial;
};
STELE_FIELDS(Tile, was(height, "level"), serial);

Type old_tile() { return Type::structure({{"level", Kind::u8}}); }
Value tile(std::size_t level) { return object({{"level", level}}); }
Value number(std::size_t cell) { return cell; }

/// Its cells count up to 99 again and again, but the last is `last`.
Snapshot grid(const Type& element, Value (*make)(std::size_t), std::size_t last = 7,
              std::size_t size = length) {
    std::vector<Value> cells(size);
    for (std::size_t i = 0; i < size; ++i) cells[i] = make(i + 1 == size ? last : i % 100);
    return boxed(Type::list(element), plain(list(std::move(cells))));
}

std::string cell_of(const Snapshot& world, std::size_t index) {
    return to_string(world.get(e1, "Box").value()["value"].item(index));
}

Snapshot while_packed(stele::detail::FunctionRef<Result<Snapshot>()> action) {
    std::optional<Snapshot> made;
    CHECK(largest_allocation_in([&] { made = action().value(); }) < length * sizeof(Value) / 2);
    return *made;
}

Snapshot evolved(const Schema& schema, const Snapshot& save) {
    const World world(schema);
    return while_packed([&] { return world.evolve(save); });
}

/// In half of the runs a migration has the values first.
Schema second_release() {
    if (GENERATE(false, true)) return release(2);
    return release(2).migration(2, [](Migration& save) { (void)save.find(e1, "Box"); });
}

TEST_CASE("a migration can set a long list again and again at the same cost", "[evolve][packed]") {
    const Snapshot save = grid(old_tile(), tile, 7, 500);
    const auto allocations = [&](int rounds) {
        const World world(
            release(2).component<std::vector<Tile>>("Box").migration(2, [=](Migration& all) {
                for (int i = 0; i < rounds; ++i) all.set(e1, "Box", *all.find(e1, "Box"));
            }));
        return allocations_in([&] {
            CHECK(world.evolve(save)->get_field(e1, "Box", "value[499].height") == Value(7));
        });
    };
    CHECK(allocations(200) < 2 * allocations(2));
}

TEST_CASE("a load widens the elements of a long list", "[evolve][packed]") {
    const Schema schema = second_release().component("Box", Type::list(Kind::u16));
    CHECK(evolved(schema, grid(Kind::u8, number)).get(e1, "Box") ==
          grid(Kind::u16, number).get(e1, "Box"));
}

TEST_CASE("a load says which element of a long list does not fit", "[evolve][packed]") {
    const Schema schema = second_release().component("Box", Type::list(Kind::u8));
    CHECK_THAT(refusal(schema, grid(Kind::u16, number, 300)),
               mentions("Box.value[19999] of 1v0 is 300, which does not fit"));
}

TEST_CASE("each element of a long list takes new fields from an object of its own",
          "[evolve][packed]") {
    const Snapshot world =
        evolved(second_release().component<std::vector<Tile>>("Box"), grid(old_tile(), tile));
    const Value tiles = world.get(e1, "Box").value()["value"];
    CHECK(tiles.item(length - 1)["height"] == Value(7));
    CHECK(tiles.item(length - 1)["serial"].as_int() > tiles.item(length - 2)["serial"].as_int());
}

TEST_CASE("a long array that is new or has grown is filled with zeros", "[evolve][packed]") {
    const Type huge = Type::array(Kind::u8, std::size_t{1} << 22);
    const Snapshot world = evolved(
        second_release().component("Box", Type::structure({{"value", huge}, {"fog", huge}})),
        grid(Kind::u8, number, 7, 2048));
    CHECK(cell_of(world, 2047) == "7");
    CHECK(cell_of(world, 2048) == "0");
    CHECK(world.get(e1, "Box").value()["fog"].size() == huge.size());
}

TEST_CASE("a migration sees the elements of a long list as it does those of a short one",
          "[evolve][packed]") {
    const Type renamed = Type::structure({{"height", Kind::u8, {"level"}}});
    const bool renamed_before = GENERATE(false, true);
    const Snapshot save = renamed_before ? evolved(release(1).component("Box", Type::list(renamed)),
                                                   grid(old_tile(), tile))
                                         : grid(old_tile(), tile);
    Value kept;
    evolved(release(2)
                .component("Box", Type::list(renamed))
                .migration(2,
                           [&](Migration& old) {
                               kept = (*old.find(e1, "Box"))["value"];
                               CHECK(kept.item(5)["level"] == Value(5));
                               CHECK_THROWS_WITH(kept.item(5).find("hieght"),
                                                 mentions(R"(did you mean "height"?)"));
                           }),
            save);
    CHECK(to_string(kept.item(6)) == "{height: 6}");
}

TEST_CASE("a patch changes the type of a long list and one of its cells", "[patch][packed]") {
    const Snapshot narrow = grid(Kind::u8, number);
    const Snapshot wide = grid(Kind::u16, number, 300);
    const auto changes = *stele::changes_from_json(to_json(stele::diff(narrow, wide)));
    CHECK(while_packed([&] { return stele::patch(narrow, changes); }).hash() == wide.hash());
    CHECK(while_packed([&] { return stele::patch(wide, changes, {.reverse = true}); }).hash() ==
          narrow.hash());
}

TEST_CASE("a patch takes a whole long list from JSON", "[patch][packed]") {
    const Kind kind = GENERATE(Kind::u8, Kind::f32);
    const Snapshot few = grid(kind, number, 7, 3);
    const Snapshot many = grid(kind, number);
    const auto changes = *stele::changes_from_json(to_json(stele::diff(few, many)));
    CHECK(while_packed([&] { return stele::patch(few, changes); }).hash() == many.hash());
}

TEST_CASE("a patch of one cell costs the same in a longer list", "[patch][packed]") {
    const auto row = [](std::size_t cell) { return list({cell, 1}); };
    const auto [element, make] = GENERATE_COPY(table<Type, Value (*)(std::size_t)>(
        {{Kind::u8, number}, {old_tile(), tile}, {Type::list(Kind::u8), +row}}));
    std::vector<std::size_t> costs;
    for (const std::size_t size : {8U * 1024, 24U * 1024}) {
        const Snapshot before = grid(element, make, 7, size);
        const Snapshot after = grid(element, make, 8, size);
        const auto changes = stele::diff(before, after).changes();
        CHECK(while_packed([&] { return stele::patch(before, changes); }).hash() == after.hash());
        costs.push_back(allocations_in([&] { (void)stele::patch(before, changes); }));
    }
    CHECK(costs[1] < costs[0] + 200);
}

} // namespace test::releases::long_lists
