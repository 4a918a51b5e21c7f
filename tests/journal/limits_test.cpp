#include "support/folder.hpp"
#include "support/limits.hpp"
#include "support/saves.hpp"

namespace test::journal_limits {

using stele::Journal;
using stele::Limits;
using stele::Snapshot;

TEST_CASE("what was recorded is read under the same limits, and under no tighter ones",
          "[journal]") {
    const unsigned seed = GENERATE(1U, 4U);
    std::vector<Snapshot> states = seeded_states(seed, 3);
    // A delta that drops everything, and then another schema.
    states.push_back(stele::World(states[0].schema()).snapshot());
    states.emplace_back();
    const Folder folder;
    const auto record = [&](const Limits& limits, bool keep) -> stele::Result<void> {
        Journal journal = *Journal::open(folder / "run", {.commit_every = 0, .limits = limits});
        stele::Result<stele::Tick> tick = 0U;
        for (std::size_t i = 0; i < states.size() && tick; ++i) tick = journal.record(states[i]);
        const stele::Result<stele::TickRange> written = tick ? journal.ticks() : tick.error();
        if (!keep) journal.discard();
        return written ? journal.close() : written.error();
    };
    const auto verify = [&](const Limits& limits) {
        return Journal::open(folder / "run", {.read_only = true, .limits = limits})->verify();
    };
    for (const NamedLimit& limit : every_limit) {
        // The others do not depend on how ticks are cut into pages.
        if (seed == 4 && limit.member != &Limits::max_bytes && limit.member != &Limits::max_index) {
            continue;
        }
        const std::uint64_t least =
            limit.tightest([&](const Limits& limits) { return bool(record(limits, false)); });
        CAPTURE(seed, limit.name, least);
        limit.check_refusal(record(limit.at(least - 1), false));
        REQUIRE(record(limit.at(least), true));
        CHECK(failure(verify(limit.at(least))) == "(it succeeded)");
        CHECK(verify(limit.at(UINT64_MAX)));
        for (const std::uint64_t less : {least - 1, least / 2, std::uint64_t{0}}) {
            limit.check_refusal(verify(limit.at(less)));
        }
        std::filesystem::remove(folder / "run");
    }
}

TEST_CASE("a refused tick leaves the others, committed or not, and recording can resume",
          "[journal]") {
    const std::size_t commit_every = GENERATE(0U, 1U);
    const Snapshot small = stele::World(stele::Schema().component("Tag")).snapshot();
    const Snapshot big = seeded_states(1, 1)[0];
    for (const NamedLimit& limit : every_limit) {
        CAPTURE(commit_every, limit.name);
        const Folder folder;
        const Limits limits = limit.at(std::string_view(limit.name).ends_with("bytes") ? 250 : 1);
        Journal journal =
            *Journal::open(folder / "run", {.commit_every = commit_every, .limits = limits});
        REQUIRE(journal.record(small));
        limit.check_refusal(record_now(journal, big));
        REQUIRE(journal.resume());
        CHECK(*journal.record(small) == 2);
        REQUIRE(journal.close());

        journal = *Journal::open(folder / "run",
                                 {.limits = limits, .existing = stele::ExistingTicks::append});
        limit.check_refusal(record_now(journal, big));
        CHECK(*journal.ranges() == std::vector<stele::TickRange>{{0, 1}, {2, 3}});
        CHECK(journal.verify());
        CHECK(journal.at(2)->schema() == small.schema());
    }
}

} // namespace test::journal_limits
