#include "world/fixture.hpp"

namespace test::unread_diff {

struct Read {
    World world{game_schema().reader<Aims>("score").reader<Needs>("wants")};
    Entity target = world.spawn();
    /// In the last row, to which it comes back after each pair.
    Entity source = world.spawn();

    /// Leaves two events, and no pair.
    void aim(int shots) {
        world.relation<Aims>().add(source, target, {shots});
        world.relation<Aims>().clear();
    }
};

TEST_CASE_METHOD(Read, "a diff lists unread events from the first that differs",
                 "[diff][readers]") {
    for (int i = 0; i < 600; ++i) aim(i);
    const Snapshot before = world.snapshot();
    aim(7);
    const stele::Diff changes = stele::diff(before, world.snapshot());
    REQUIRE(changes.size() == 1);
    CHECK(changes.changes()[0].subject == stele::Change::Subject::unread);
    CHECK_THAT(
        stele::to_json(changes),
        mentions(
            R"({"op": "layout", "reader": "score", "what": "unread", )"
            R"("old": {"from": 1200, "events": []}, "new": {"from": 1200, "events": [)"
            R"({"source": "2v0", "target": "1v0", "event": "added", "value": {"shots": 7}}, )"
            R"({"source": "2v0", "target": "1v0", "event": "removed", "value": {"shots": 7}}]}})"));
    CHECK_THAT(stele::to_text(changes), mentions("events of score: 1200 -> 1202"));
}

TEST_CASE_METHOD(Read, "with unread events, a diff is empty exactly when the hashes are equal",
                 "[diff][readers]") {
    // States with the same number have the same events.
    std::vector<std::pair<int, Snapshot>> states;
    const auto keep = [&](int number) { states.emplace_back(number, world.snapshot()); };
    const auto read = [&] { REQUIRE(world.reader<Aims>("score").next()); };
    keep(0);
    aim(1);
    keep(1);
    read();
    keep(2);
    aim(1);
    keep(3);
    read();
    keep(1);
    aim(2);
    read();
    read();
    keep(4);
    read();
    read();
    keep(0);
    world.relation<Needs>().add(source, target);
    world.relation<Needs>().clear();
    keep(5);
    for (const auto& [i, before] : states) {
        for (const auto& [j, after] : states) {
            CAPTURE(i, j);
            CHECK((before.hash() == after.hash()) == (i == j));
            CHECK(stele::diff(before, after).empty() == (i == j));
        }
    }
}

TEST_CASE_METHOD(Read, "a reader that comes is a change of schema, and its events are listed",
                 "[diff]") {
    World plain(game_schema().reader<Needs>("wants"));
    plain.spawn_many(2);
    aim(1);
    const std::vector<stele::Change> changes =
        stele::diff(plain.snapshot(), world.snapshot()).changes();
    REQUIRE(changes.size() == 2);
    CHECK(to_json(describe(changes[0])) ==
          R"({"op": "schema", "what": "reader", "name": "score", "new": {"relation": "Aims"}})");
    CHECK((*changes[1].after)["events"].items().size() == 2);
}

} // namespace test::unread_diff
