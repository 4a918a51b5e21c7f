#include "support/folder.hpp"
#include "world/fixture.hpp"

namespace test::unread_journal {

TEST_CASE("a journal has each tick's unread events", "[journal][readers]") {
    const Folder folder;
    World world(game_schema().reader<Aims>("score"));
    const Entity target = world.spawn();
    auto score = world.reader<Aims>("score");
    std::vector<std::pair<std::uint64_t, std::size_t>> ticks;
    stele::Journal journal = *stele::Journal::open(folder / "run.journal", {.commit_every = 0});
    // The log grows past a page, is read in part, is emptied, and starts again.
    for (const auto& [writes, reads] :
         {std::pair(0U, 0U), {1000U, 0U}, {30U, 0U}, {1U, 500U}, {0U, 0U}, {0U, 531U}, {2U, 1U}}) {
        world.spawn_many(writes, stele::PairTo<Aims>(target, {static_cast<int>(writes)}));
        for (unsigned i = 0; i < reads; ++i) (void)score.next();
        journal.record(world.snapshot()).value();
        ticks.emplace_back(world.full_snapshot().hash(), score.size());
    }
    journal.close().value();

    journal = *stele::Journal::open(folder / "run.journal", {.read_only = true});
    journal.verify().value();
    for (stele::Tick tick = ticks.size(); tick-- > 0;) {
        world.restore(*journal.at(tick)).value();
        CHECK(world.full_snapshot().hash() == ticks[tick].first);
        CHECK(score.size() == ticks[tick].second);
    }
    CHECK(journal.at(3)->unread("score").at(500)["value"]["shots"] == 30);
}

} // namespace test::unread_journal
