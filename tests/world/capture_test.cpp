#include "support/folder.hpp"
#include "world/fixture.hpp"

#include <thread>

namespace test {

TEST_CASE("a snapshot copies only the pages that changed", "[world]") {
    World world(game_schema());
    const Entities all = world.spawn_many(10'000, Position{}, Name{"same"});
    const Snapshot first = world.snapshot();

    world.query<Position, Name>().each([](Position&, Name&) {});
    CHECK(world.snapshot().pages(first).pages == 0);

    world.edit<Position>(all[5000])->x = 1;
    const Snapshot second = world.snapshot();
    CHECK(second.pages(first).pages == 1);
    CHECK(first.get(all[5000], "Position") == Value::object({{"x", 0.0F}, {"y", 0.0F}}));

    REQUIRE(world.restore(first));
    CHECK(world.snapshot().pages(first).pages == 0);
}

namespace strings_and_vectors {

struct Note {
    std::string title;
    bool seen = false;
    std::vector<std::uint16_t> words;
};
STELE_FIELDS(Note, title, seen, words);

TEST_CASE("strings and vectors of any length give the pages that their values do", "[world]") {
    // With the longest, one row has a large value. With the middle one, a range has several pages.
    const std::size_t longest = GENERATE(3U, 90U, 2049U);
    World world(stele::Schema().component<Note>("Note").component<std::string>("Text"));
    for (std::size_t i = 0; i < 1100; ++i) {
        const std::size_t length = i == 700 ? longest : i % std::min<std::size_t>(longest, 90);
        world.spawn(Note{std::string(i % 5, 'a'), i % 3 == 0,
                         std::vector(length, static_cast<std::uint16_t>(i))},
                    std::string(length * 2, 'b'));
    }
    const Snapshot taken = world.snapshot();
    CHECK(stele::from_json(to_json(taken))->hash() == taken.hash());
    CHECK(world.full_snapshot().pages(taken).pages == 0);
}

} // namespace strings_and_vectors

TEST_CASE("a save sees a write through a stale reference, and leaves the marks alone", "[world]") {
    World world(game_schema(), {.check_stale_writes = false});
    const Entity entity = world.spawn(Position{}, Velocity{});
    auto* stale = world.edit<Position>(entity);
    (void)world.snapshot();
    world.spawn();
    const Snapshot before = world.snapshot();
    stale->x = 5;
    // Neither reads nor a save mark a page, so a snapshot still does not look at it.
    (void)world.get<Position>(entity);
    world.query<const Position>().each([](const Position&) {});
    world.edit<Velocity>(entity)->x = 6;

    const Folder folder;
    REQUIRE(stele::save(world, folder / "save"));
    CHECK(stele::load(folder / "save")->get(entity, "Position") ==
          Value::object({{"x", 5.0F}, {"y", 0.0F}}));
    const stele::Diff seen = stele::diff(before, world.snapshot());
    REQUIRE(seen.size() == 1);
    CHECK(seen.changes()[0].type == "Velocity");
}

TEST_CASE("a column of pointers is compared at every capture", "[world]") {
    World world(stele::Schema().component<std::unique_ptr<int>>("Boxed"));
    const Entity entity = world.spawn(std::make_unique<int>(1));
    const Snapshot before = world.snapshot();
    **world.get<std::unique_ptr<int>>(entity) = 2;
    CHECK(world.snapshot().hash() != before.hash());
    **world.get<std::unique_ptr<int>>(entity) = 3;
    REQUIRE(world.restore(before));
    CHECK(**world.get<std::unique_ptr<int>>(entity) == 1);
}

TEST_CASE(
    "one changed cell of a large value stores one page, in a vector and in a Paged list alike",
    "[world]") {
    using Plain = std::vector<std::uint16_t>;
    using Cells = stele::Paged<std::uint16_t>;
    World plain(stele::Schema().component<Plain>("Map"));
    World paged(stele::Schema().component<Cells>("Map"));
    const Entity map = plain.spawn(Plain(1 << 20));
    paged.spawn(Cells(1 << 20));
    const Snapshot plain_before = plain.snapshot();
    const Snapshot paged_before = paged.snapshot();
    CHECK(plain_before.hash() == paged_before.hash());

    (*plain.edit<Plain>(map))[777'777] = 1;
    paged.edit<Cells>(map)->edit(777'777) = 1;
    CHECK(plain.snapshot().pages(plain_before).pages == 1);
    CHECK(paged.snapshot().pages(paged_before).pages == 1);
    CHECK(plain.snapshot().hash() == paged.snapshot().hash());

    for (std::uint16_t& cell : paged.edit<Cells>(map)->edit(1020, 1030)) cell = 2;
    CHECK(paged.snapshot().pages(paged_before).pages == 4);
    REQUIRE(paged.restore(paged_before));
    CHECK(*paged.get<Cells>(map) == Cells(1 << 20));
}

TEST_CASE("a value that becomes large does not disturb the large values after it", "[world]") {
    using List = std::vector<std::size_t>;
    World world(stele::Schema().component<List>("List"));
    const Entity first = world.spawn(List());
    for (std::size_t i = 0; i < 50; ++i) world.spawn(List(1000, i));
    const Snapshot before = world.snapshot();
    world.set(first, List(1000, 99));
    CHECK(world.snapshot().pages(before).pages == 2);
}

TEST_CASE("one change to a long ordered list dirties a few pages, on either side", "[world]") {
    World world(game_schema());
    const Entity hub = world.spawn();
    const Entities many = world.spawn_many(50'000);
    auto queue = world.relation<Queue>();
    for (const Entity other : many) {
        queue.add(hub, other, {});
        queue.add(other, hub, {});
        queue.add(other, many.back(), {});
    }
    const Snapshot before = world.snapshot();
    queue.remove(many[2000], hub);
    const Snapshot between = world.snapshot();
    CHECK(between.pages(before).pages <= 2);
    queue.remove(hub, many[10]);
    CHECK(world.snapshot().pages(between).pages <= 2);
}

TEST_CASE("a snapshot can be read on other threads while the world runs on", "[world]") {
    World world(game_schema());
    const Entities all = world.spawn_many(3000, Name{"before"});
    const Snapshot held = world.snapshot();
    std::array<std::string, 2> texts;
    std::thread first([&] { texts[0] = stele::to_json(held); });
    std::thread second([&] { texts[1] = stele::to_json(held); });
    for (const Entity entity : all) world.despawn(entity);
    CHECK(world.snapshot().size() == 0);
    first.join();
    second.join();
    for (const std::string& text : texts) CHECK(stele::from_json(text)->hash() == held.hash());
}

} // namespace test
