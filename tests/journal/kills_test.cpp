// Real processes, killed while they record.
#include "journal/faulty_run.hpp"
#include "store/child.hpp"

namespace test::faulty::kills {

struct Report {
    enum Kind : std::uint8_t { recording, flushed, rewinding, rewound, done };
    Kind kind = done;
    Tick tick = 0;
    std::uint64_t turn = 0;
};

struct Victim : Run {
    stele::JournalOptions options;
    bool rewinds = false;
    std::map<Tick, std::uint64_t> turns;
    /// The journal's end is between these.
    Tick least = 0;
    Tick most = 0;

    /// Opens, records and closes a few times, and then waits to be killed.
    [[noreturn]] void play(int pipe, std::uint64_t seed) const {
        std::mt19937_64 random(seed);
        const auto tell = [&](Report report) {
            if (write(pipe, &report, sizeof report) < 0) _exit(1);
        };
        for (int opening = 0; opening < 4; ++opening) {
            Journal journal = *Journal::open(path, options);
            for (std::uint64_t i = 0, turn = random() % 100; i < 12; ++i, ++turn) {
                tell({Report::recording, journal.status().next, turn});
                const Tick tick = *journal.record(world_at(turn));
                if (random() % 3 != 0) continue;
                journal.flush().value();
                tell({Report::flushed, tick});
                if (!rewinds || random() % 2 != 0) continue;
                const Tick back = journal.last(3)->first;
                tell({Report::rewinding, back});
                (void)journal.rewind(back).value();
                tell({Report::rewound, back});
            }
            journal.close().value();
        }
        tell({});
        for (;;) pause();
    }

    bool hear(int pipe) {
        Report report;
        if (read(pipe, &report, sizeof report) <= 0 || report.kind == Report::done) return false;
        if (report.kind == Report::recording) turns[report.tick] = report.turn;
        (report.kind == Report::flushed || report.kind == Report::rewinding ? least : most) =
            report.tick + 1;
        return true;
    }

    /// At a seeded file operation, or from outside after a seeded number of reports.
    void kill(std::mt19937& random, bool from_outside) {
        const std::uint64_t seed = random();
        int ends[2];
        REQUIRE(pipe(ends) == 0);
        Child child([&]() -> bool {
            FaultyDisk disk;
            if (!from_outside) disk.plan(Fault::kill, seed % 300);
            play(ends[1], seed);
        });
        close(ends[1]);
        auto left = from_outside ? seed % 30 + 1 : SIZE_MAX;
        while (left != 0 && hear(ends[0])) --left;
        REQUIRE(child.kill());
        while (hear(ends[0])) continue;
        close(ends[0]);
    }

    void check() {
        // A journal that was never made is not one to a reader.
        if (turns.empty()) REQUIRE(failure(Journal::open(path)) == fine);
        const Journal journal = reader();
        REQUIRE(failure(journal.verify()) == fine);
        const TickRange held = *journal.ticks();
        REQUIRE((held.end >= least && held.end <= most));
        REQUIRE(journal.ranges()->size() <= 1);
        if (options.keep_last == 0) REQUIRE(held.first == 0);
        if (!rewinds) REQUIRE(held.size() >= std::min(held.end, options.keep_last));
        for (Tick tick = held.first; tick < held.end; ++tick) {
            REQUIRE(journal.info(tick)->hash == world_at(turns.at(tick)).hash());
        }
        least = most = held.end;
    }
};

TEST_CASE("200 kills of a recorder each leave a journal that verifies and holds what was flushed",
          "[journal]") {
    std::mt19937 random(1);
    int while_open = 0;
    const unsigned journals = thinned ? 6 : 40;
    for (unsigned number = 0; number < journals; ++number) {
        Victim victim;
        victim.options = with_append({.commit_every = number % 3,
                                      .keep_last = number % 2 == 0 ? 0U : 8U,
                                      .inputs_only = number % 5 == 4,
                                      .keyframe_every = 4});
        victim.rewinds = number % 4 >= 2 && !victim.options.inputs_only;
        for (int round = 0; round < 5; ++round) {
            CAPTURE(number, round);
            victim.kill(random, round % 2 == 1);
            while_open += std::ranges::any_of(victim.folder.names(), is_leftover) ? 1 : 0;
            victim.check();
        }
        Journal journal = *Journal::open(victim.path, appending);
        REQUIRE(*journal.record(world_at(0)) == victim.least);
        REQUIRE(journal.close());
        REQUIRE(victim.reader().verify());
        REQUIRE(victim.folder.names() == Texts{"run"});
    }
    CHECK(while_open > static_cast<int>(journals * 2));
}

TEST_CASE("a kill at any file operation of a migration leaves the version 1 journal whole",
          "[journal]") {
    const bool crashed = GENERATE(false, true);
    at_each_operation(Fault::kill, [&](std::size_t after) {
        const OldRun run(crashed);
        Child child([&] {
            FaultyDisk disk;
            disk.plan(Fault::kill, after);
            return run.go_on().has_value();
        });
        const bool finished = child.succeeds();
        run.check(finished);
        return !finished;
    });
}

} // namespace test::faulty::kills
