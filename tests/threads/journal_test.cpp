#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/game.hpp"

#include <atomic>
#include <thread>

namespace test::journal_threads {

TEST_CASE("a cursor on another thread follows a flight recorder", "[threads][journal]") {
    constexpr stele::Tick ticks = 400;
    const Folder folder;
    stele::World world(game_schema());
    world.spawn_many(1500, Position{});
    stele::Journal journal = *stele::Journal::open(
        folder / "run", {.commit_every = 3, .queue_bytes = 100'000, .keep_last = 20});
    journal.record(world.snapshot()).value();
    journal.flush().value();

    std::atomic<bool> ended = false;
    std::string fault;
    stele::Tick reached = 0;
    std::thread watcher([&] {
        auto cursor = *stele::Journal::open(folder / "run", {.read_only = true})->cursor();
        for (bool last_round = false; fault.empty();) {
            const stele::Result<bool> moved = cursor.next();
            if (moved.has_value() && !*moved && std::exchange(last_round, ended)) break;
            if (!moved.has_value() && moved.error().code() != stele::ErrorCode::stale) {
                fault = moved.error().message();
            }
            // Trimmed away: on to the first tick that is still there.
            for (stele::Tick tick = cursor.tick() + 1; !moved.has_value() && tick < ticks; ++tick) {
                if (cursor.seek(tick)) break;
            }
            reached = cursor.tick();
            if (cursor.snapshot().resource("Clock")["turn"].as_uint() != reached) {
                fault = "wrong turn";
            }
        }
    });
    for (stele::Tick tick = 1; tick < ticks; ++tick) {
        ++world.edit_resource<Clock>().turn;
        world.query<Position>().each([](Position& at) { at.x += 1; });
        CHECK(journal.record(world.snapshot(), Input{1, 0}));
        CHECK(journal.status().durable <= tick);
        if (tick % 50 == 0) CHECK(journal.mark("fifty"));
        if (tick % 70 == 0) CHECK(journal.info(tick));
    }
    CHECK(journal.close());
    ended = true;
    watcher.join();
    CHECK(fault.empty());
    CHECK(reached == ticks - 1);
}

} // namespace test::journal_threads
