#include "journal/playback.hpp"
#include "support/random_play.hpp"

namespace test::playback::history {

using stele::Change;

bool same(const Change& a, const Change& b) {
    const auto all = [](const Change& c) {
        return std::tie(c.op, c.entity, c.role, c.type, c.target, c.field, c.subject, c.before,
                        c.after);
    };
    return all(a) == all(b);
}

bool wanted(const stele::DiffFilter& filter, const Change& change) {
    const auto has = [](const auto& list, const auto& item) {
        return std::ranges::count(list, item) != 0;
    };
    if (!filter.only.empty() && !has(filter.only, change.type)) return false;
    if (!change.entity) {
        return change.role == stele::Role::resource && has(filter.entities, Entity());
    }
    return has(filter.entities, change.entity) ||
           (filter.incoming && change.target && has(filter.entities, change.target));
}

TEST_CASE("a replay for some entities is the whole diff with the rest struck out", "[journal]") {
    const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
    const Folder folder;
    Journal journal = *Journal::open(folder / "run.journal", {.commit_every = 0});
    World world(game_schema());
    RandomPlay play(seed);
    play.populate(world);
    std::vector<stele::Diff> whole;
    Entities touched{Entity()};
    for (Tick tick = 0; tick < 12; ++tick) {
        const Snapshot before = world.snapshot();
        if (tick != 0) play.play(world, 40);
        journal.record(world.snapshot()).value();
        for (const Change& change : whole.emplace_back(diff(before, world.snapshot()))) {
            if (change.type != "Terrain") touched.push_back(change.entity);
        }
    }
    std::size_t seen = 0;
    for (int round = 0; round < (seed == 4 ? 4 : 20); ++round) {
        stele::DiffFilter filter{.incoming = round % 2 == 0};
        if (round % 3 == 0) filter.only = {"Likes", "Position", "Queue"};
        if (round % 4 == 0) filter.entities = {Entity()};
        if (round % 12 == 0) filter.only.emplace_back("Clock");
        for (int i = 0; i < 3; ++i) filter.entities.push_back(touched[play.below(touched.size())]);
        const auto visit = [&](const stele::ReplayedTick& replayed) {
            const auto& [info, changes, start] = replayed;
            CAPTURE(seed, round, info.tick, filter.entities);
            std::vector<Change> expected;
            std::ranges::copy_if(whole.at(info.tick), std::back_inserter(expected),
                                 [&](const Change& change) { return wanted(filter, change); });
            REQUIRE(changes.size() == expected.size());
            REQUIRE(std::ranges::equal(changes, expected, same));
            seen += expected.size();
        };
        replay(journal, visit, {.filter = filter}).value();
    }
    CHECK(seen > 10);
}

} // namespace test::playback::history
