// Readers that are far behind, and read a few events at a time.
#include "support/allocations.hpp"
#include "support/folder.hpp"
#include "world/fixture.hpp"

#include <deque>
#include <random>

namespace test::long_logs {

/// A reader, and the numbers in the payloads that it has yet to read; -1 for a change.
struct Log {
    /// With strings, events have tails, and a few have large values.
    explicit Log(bool with_strings) : strings(with_strings), world(schema()) {}

    [[nodiscard]] stele::Schema schema() const {
        std::vector<stele::Field> fields{{"number", stele::TypeKind::i32}};
        if (strings) fields.push_back({"text", stele::TypeKind::string});
        stele::Schema made;
        made.relation("Owes", stele::Type::structure(fields)).reader("log", "Owes");
        return made;
    }
    [[nodiscard]] Value payload(int number) const {
        if (!strings) return Value::object({{"number", number}});
        const auto size = static_cast<std::size_t>(number % 97 == 0 ? 5000 : number % 50);
        return Value::object({{"number", number}, {"text", std::string(size, 'x')}});
    }

    /// Leaves no pair.
    void write(std::size_t rounds) {
        for (std::size_t i = 0; i < rounds; ++i) {
            auto owes = world.relation("Owes");
            owes.add(a, b, payload(++written));
            unread.push_back(written);
            if (written % 3 == 0) {
                owes.set(a, b, payload(written));
                unread.push_back(-1);
            }
            owes.remove(a, b);
            unread.push_back(written);
        }
    }
    void read(std::size_t count) {
        for (; count != 0 && !unread.empty(); --count, unread.pop_front()) {
            const std::optional<Value> got = world.reader("log").next().value().payload;
            if (got != (unread[0] < 0 ? std::nullopt : std::optional(payload(unread[0])))) {
                FAIL("the wrong event was read in place of " << unread[0]);
            }
        }
    }

    bool strings;
    World world;
    Entity b = world.spawn();
    Entity a = world.spawn();
    int written = 0;
    std::deque<int> unread;
};

TEST_CASE("a long log that is read in part survives restores, deltas, patches and journals",
          "[world][readers]") {
    const bool strings = GENERATE(false, true);
    CAPTURE(strings);
    std::mt19937 random(strings ? 1 : 2);
    const Folder folder;
    stele::Journal journal = *stele::Journal::open(folder / "run.journal");
    Log log(strings);
    log.write(1100);
    std::vector<std::pair<Snapshot, std::deque<int>>> past;
    for (std::size_t round = 0; round < 30; ++round) {
        CAPTURE(round);
        if (round % 4 == 3) {
            const auto& [snapshot, unread] = past[round - 1 - random() % (round % 8)];
            log.read(random() % 20);
            log.world.restore(snapshot).value();
            log.unread = unread;
        }
        log.read(random() % (round % 5 == 4 ? 1500 : 4));
        log.write(random() % (round % 5 == 0 ? 700 : 3));
        const Snapshot now = log.world.snapshot();
        REQUIRE(now.hash() == log.world.full_snapshot().hash());
        REQUIRE(log.world.reader("log").size() == log.unread.size());
        journal.record(now).value();
        past.emplace_back(now, log.unread);
        if (round % 3 != 2) continue;

        const Snapshot& other = past[round - 1 - random() % 2].first;
        const Snapshot loaded = *stele::from_bytes(*stele::to_bytes(now));
        const auto delta = *stele::to_delta(now, other);
        REQUIRE(stele::apply_delta(loaded, delta)->hash() == other.hash());
        REQUIRE((*stele::to_delta(loaded, other) == delta));
        if (round % 9 != 5) continue;
        for (const auto& [from, to] : {std::pair(other, now), std::pair(now, other)}) {
            REQUIRE(stele::patch(from, stele::diff(from, to).changes())->hash() == to.hash());
        }
    }
    log.read(SIZE_MAX);
    CHECK(log.world.reader("log").empty());
    journal.flush().value();
    CHECK(journal.at(past.size() - 1)->hash() == past.back().first.hash());
    CHECK(journal.verify());
}

TEST_CASE("reading and adding a few events of a long log costs what changed", "[world][readers]") {
    const bool strings = GENERATE(false, true);
    CAPTURE(strings);
    Log log(strings);
    log.write(6600);
    const Snapshot first = log.world.snapshot();
    log.read(2);
    Snapshot next;
    const std::ptrdiff_t kept = bytes_kept_by([&] {
        next = log.world.snapshot();
        (void)next.hash();
    });
    CHECK(kept < 4000);
    CHECK(next.hash() == log.world.full_snapshot().hash());

    log.write(1);
    const Snapshot last = log.world.snapshot();
    CHECK(stele::to_delta(first, last)->size() < 200);
    std::string text;
    CHECK(allocations_in([&] { text = stele::to_json(stele::diff(first, last)); }) < 1000);
    CHECK_THAT(text, mentions(R"("old": {"from": 15400, "events": [], "oldest": [{)") &&
                         mentions(R"("new": {"from": 15398, "events": [{)"));
    CHECK(allocations_in([&] { log.world.restore(first).value(); }) < 1000);
    CHECK(log.world.full_snapshot().hash() == first.hash());
    CHECK(largest_allocation_in([&] { log.world.restore(last).value(); }) < 100'000);
    CHECK(log.world.full_snapshot().hash() == last.hash());
}

TEST_CASE("a diff or a delta of a busy tick leaves the pages of a long log shared",
          "[world][readers]") {
    Log log(false);
    const Entities crowd = log.world.spawn_many(50);
    log.write(3000);
    (void)log.world.snapshot();
    log.read(1);
    const Snapshot before = log.world.snapshot();
    log.read(1);
    log.world.despawn(crowd[0]);
    const Snapshot after = log.world.snapshot();
    CHECK(bytes_kept_by([&] {
              (void)stele::to_delta(before, after).value();
              (void)stele::diff(before, after);
          }) < 50'000);
}

TEST_CASE("a seek passes a large value that an event took from a pair, which then changed it",
          "[world][readers]") {
    const Folder folder;
    stele::Journal journal = *stele::Journal::open(folder / "run.journal");
    Log log(true);
    log.write(40);
    auto owes = log.world.relation("Owes");
    owes.add(log.a, log.b, log.payload(97));
    journal.record(log.world.snapshot()).value();
    owes.add(log.b, log.a, log.payload(97));
    journal.record(log.world.snapshot()).value();
    owes.set_field(log.a, log.b, "text", std::string(5001, 'x'));
    journal.record(log.world.snapshot()).value();
    journal.close().value();
    journal = *stele::Journal::open(folder / "run.journal", {.read_only = true});
    CHECK(journal.at(2)->hash() == log.world.snapshot().hash());
}

TEST_CASE("a patch refuses a log whose oldest events are not those that it reads",
          "[world][readers]") {
    Log log(false);
    log.write(30);
    const Snapshot before = log.world.snapshot();
    log.read(1);
    const Snapshot after = log.world.snapshot();
    std::string text = stele::to_json(stele::diff(before, after));
    const auto patched = [&] { return stele::patch(before, *stele::changes_from_json(text)); };
    CHECK(patched()->hash() == after.hash());
    text.replace(text.find(R"("number": 1)"), 11, R"("number": 2)");
    CHECK_THAT(failure(patched()), mentions("not those that the diff expects"));
}

} // namespace test::long_logs
