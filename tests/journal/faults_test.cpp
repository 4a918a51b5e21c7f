// A journal's whole life, with a fault at each of SQLite's file operations in turn.
#include "journal/faulty_run.hpp"

namespace test::faulty::life {

constexpr std::uint64_t keep_last = 2;
constexpr Tick resumed_at = 50;

/// Its keyframes lie in pieces.
const Snapshot& large_world_at(std::uint64_t turn) {
    static const std::vector<Snapshot> worlds = play_worlds(20, 250, 250);
    return worlds.at(turn);
}

/// Lives until a call fails, and keeps account of what the journal has promised.
struct Life : Run {
    FaultyDisk disk;
    std::optional<Journal> journal;
    std::optional<stele::Error> error;
    std::map<Tick, std::uint64_t> hashes;
    /// What it held after the last commit that was reported, and would after the next.
    TickRange sure;
    TickRange hoped;
    std::uint64_t turn = 0;
    bool inputs_only = false;
    bool cutting = false, dropping = false, marked = false, copied = false, resumed = false;

    template <class T> bool ok(const Result<T>& result) {
        if (!result) error = result.error();
        return !error;
    }
    template <class T> bool commits(const Result<T>& result) {
        if (!ok(result)) return false;
        sure = hoped;
        cutting = false;
        return true;
    }
    bool open(stele::JournalOptions options) {
        options.inputs_only = inputs_only;
        options.keyframe_every = 3;
        Result<Journal> opened = Journal::open(path, with_append(options));
        if (opened) journal = std::move(*opened);
        return ok(opened);
    }
    bool close() { return commits(std::exchange(journal, std::nullopt)->close()); }
    bool cuts_to(TickRange range) {
        hoped = range;
        return cutting = true;
    }
    bool add(int count, const stele::Step* step = nullptr) {
        for (; count != 0 && !error; --count) {
            const Snapshot& world = large_world_at(turn++);
            hashes[hoped.end++] = world.hash();
            ok(step != nullptr ? journal->record(world, *step) : journal->record(world));
        }
        return !error;
    }

    /// Only `flush` and `close` commit on the thread, so that the order of operations is fixed.
    bool live() {
        stele::World world(clock_schema());
        stele::Step step(world);
        step.checkpoint("physics");
        return open({.commit_every = 0}) && add(3) && commits(journal->flush()) && add(1, &step) &&
               ok(journal->mark("boss")) && add(2) && (marked = close()) &&
               open({.commit_every = 2, .queue_bytes = 0}) && add(3) && commits(journal->flush()) &&
               cuts_to({0, 6}) && commits(journal->rewind(5)) && add(3) &&
               commits(journal->flush()) && cuts_to({inputs_only ? 3U : 2U, 9}) &&
               commits(journal->trim(hoped)) &&
               (copied = ok(journal->copy({3, 6}, folder / "copy"))) && close() &&
               (dropping = open({.commit_every = 0, .keep_last = keep_last})) && add(7) &&
               commits(journal->flush()) && close();
    }

    void try_to_go_on(bool must) {
        if (!journal) return;
        hashes[resumed_at] = world_at(resumed_at).hash();
        Result<void> outcome = journal->resume(resumed_at);
        if (outcome) (void)journal->record(world_at(resumed_at));
        if (outcome) outcome = journal->flush();
        resumed = bool(outcome);
        INFO((error ? error->message() : fine));
        if (must) CHECK(failure(outcome) == fine);
        journal.reset();
    }

    void check_hashes(const Journal& left, TickRange range) {
        for (Tick tick = range.first; tick < range.end; ++tick) {
            REQUIRE(left.info(tick)->hash == hashes.at(tick));
        }
    }

    void check_error(TickRange held) const {
        if (!error) return;
        CHECK(error->code() == ErrorCode::io);
        const std::string& message = error->message();
        CHECK(message.starts_with((folder / "").string()));
        const std::string words = "the last durable tick is ";
        if (const std::size_t at = message.find(words); at != std::string::npos) {
            const Tick durable = std::stoull(message.substr(at + words.size()));
            REQUIRE(held.contains(durable));
            REQUIRE(durable + 1 >= sure.end);
        } else if (!cutting && sure != hoped &&
                   message.find("all that was recorded") == std::string::npos) {
            REQUIRE(sure.empty());
            REQUIRE_THAT(message, mentions("no tick is durable"));
        }
    }

    void check() {
        INFO((error ? error->message() : fine));
        // A journal that was never made is not one to a reader.
        if (hoped.empty()) REQUIRE(failure(Journal::open(path)) == fine);
        const Journal left = reader();
        REQUIRE(failure(left.verify()) == fine);
        Ranges ranges = *left.ranges();
        CAPTURE(to_string(ranges), to_string(sure), to_string(hoped));
        for (const TickRange range : ranges) check_hashes(left, range);
        const bool went_on = !ranges.empty() && ranges.back().first == resumed_at;
        REQUIRE((went_on || !resumed));
        if (went_on) ranges.pop_back();
        REQUIRE(ranges.size() <= 1);
        const TickRange held = ranges.empty() ? TickRange() : ranges[0];
        if (cutting) REQUIRE((held == sure || held == hoped));
        if (!cutting) REQUIRE((held.end >= sure.end && held.end <= hoped.end));
        if (!cutting && !dropping) REQUIRE(held.first == sure.first);
        if (dropping) REQUIRE(held.size() + (went_on ? 1 : 0) >= keep_last);
        if (!error) REQUIRE(held.first > sure.first);
        if (marked && held.contains(3)) REQUIRE(*left.tick_of("boss") == 3);
        if (held.contains(3)) REQUIRE(left.checkpoints(3)->at(0).world.has_value() != inputs_only);
        if (!error && !inputs_only) REQUIRE(Sql(path)("SELECT count(*) > 0 FROM pieces") == "1 ");
        REQUIRE(std::ranges::none_of(folder.names(), is_stray));
        check_error(held);
    }

    void check_copy() {
        REQUIRE(std::ranges::none_of(folder.names(), is_leftover));
        REQUIRE(fs::exists(folder / "copy") == copied);
        if (!copied) return;
        const Journal copy = *Journal::open(folder / "copy", {.read_only = true});
        REQUIRE(failure(copy.verify()) == fine);
        REQUIRE(*copy.ranges() == Ranges{{3, 6}});
        check_hashes(copy, {3, 6});
    }
};

TEST_CASE("a fault at any file operation leaves a journal that verifies and holds what was flushed",
          "[journal]") {
    const Fault fault = GENERATE(Fault::once, Fault::lasting, Fault::full, Fault::power_cut);
    const bool inputs_only = GENERATE(false, true);
    CAPTURE(inputs_only);
    const std::size_t operations = at_each_operation(fault, [&](std::size_t after) {
        Life life;
        life.inputs_only = inputs_only;
        life.disk.plan(fault, after);
        const bool whole = life.live();
        const bool struck = life.disk.struck();
        REQUIRE((whole || struck));
        life.try_to_go_on(fault == Fault::once);
        if (fault == Fault::power_cut) life.disk.lose_unsynced(life.folder / "");
        life.disk.plan(Fault::none);
        life.check();
        life.check_copy();
        return struck;
    });
    CAPTURE(fault);
    CHECK(operations > 20);
}

TEST_CASE("a fault at any file operation of a migration leaves the version 1 journal whole",
          "[journal]") {
    const Fault fault = GENERATE(Fault::once, Fault::lasting, Fault::full, Fault::power_cut);
    const bool crashed = GENERATE(false, true);
    CAPTURE(crashed);
    at_each_operation(fault, [&](std::size_t after) {
        const OldRun run(crashed);
        FaultyDisk disk;
        disk.take_as_synced(run.folder / "");
        disk.plan(fault, after);
        const Result<void> outcome = run.go_on();
        INFO(failure(outcome));
        const bool struck = disk.struck();
        REQUIRE((outcome || struck));
        if (fault == Fault::power_cut) disk.lose_unsynced(run.folder / "");
        disk.plan(Fault::none);
        run.check(outcome.has_value());
        return struck;
    });
}

TEST_CASE("a fault while a recording is replaced leaves the old one or the new", "[journal]") {
    const Fault fault = GENERATE(Fault::once, Fault::full, Fault::power_cut);
    at_each_operation(fault, [&](std::size_t after) {
        const Run run;
        run.make_closed(false);
        FaultyDisk disk;
        disk.take_as_synced(run.folder / "");
        disk.plan(fault, after);
        bool replaced = false;
        if (Result<Journal> journal = Journal::open(
                run.path,
                {.queue_bytes = 0, .first_tick = 2, .existing = stele::ExistingTicks::replace})) {
            replaced = journal->record(world_at(2)).has_value();
        }
        const bool struck = disk.struck();
        if (fault == Fault::power_cut) disk.lose_unsynced(run.folder / "");
        disk.plan(Fault::none);
        replaced = replaced || run.reader().ticks()->first == 2;
        run.require_holds(replaced ? Ranges{{2, 3}} : Ranges{{0, 5}});
        return struck;
    });
}

TEST_CASE_METHOD(Run, "a read that fails is never taken for damage", "[journal]") {
    Journal journal = *Journal::open(path);
    record(journal, 3);
    REQUIRE(journal.mark("boss"));
    const bool closed = GENERATE(true, false);
    REQUIRE((closed ? journal.close() : journal.flush()));
    FaultyDisk disk;
    const Fault fault = GENERATE(Fault::once, Fault::lasting);
    at_each_operation(fault, [&](std::size_t after) {
        disk.plan(fault, after);
        const auto opened = Journal::open(path, {.read_only = true});
        const Result<void> verified = opened ? opened->verify() : opened.error();
        INFO(failure(verified));
        CHECK(code_of(verified).value_or(ErrorCode::io) == ErrorCode::io);
        return disk.struck();
    });
}

} // namespace test::faulty::life
