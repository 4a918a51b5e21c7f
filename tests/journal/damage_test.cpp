// How far damage reaches, and what is said of it.
#include "journal/faulty_run.hpp"

namespace test::faulty::damage {

/// Several of SQLite's pages of ticks, each with a checkpoint.
struct Damaged : Run {
    static constexpr Tick count = 60;
    static constexpr std::size_t page = 4096;
    std::vector<Snapshot> worlds = play_worlds(count + 1, 800);
    Tick keyframe_every = 8;
    std::vector<bool> keyframes;
    std::string whole;
    stele::World blank{clock_schema()};
    stele::Step step{blank};

    Damaged() {
        step.checkpoint("physics");
        record_until(count);
    }

    void record_until(Tick end) {
        fs::remove(path);
        keyframes.clear();
        Journal journal =
            *Journal::open(path, {.commit_every = 0, .keyframe_every = keyframe_every});
        for (Tick tick = 0; tick < end; ++tick) {
            keyframes.push_back(journal.info(*journal.record(worlds[tick], step))->keyframe);
        }
        journal.mark("boss", std::min<Tick>(7, end - 1)).value();
        journal.close().value();
        whole = folder.read("run");
    }

    void change(const std::string& sql) const {
        folder.write("run", whole);
        REQUIRE(Sql(path)(sql).empty());
    }
    void zero_page(std::size_t index) const {
        folder.write("run", std::string(whole).replace(index * page, page, page, '\0'));
    }
    [[nodiscard]] std::size_t root_of(const std::string& table) const {
        folder.write("run", whole);
        return std::stoul(
            Sql(path)("SELECT rootpage - 1 FROM sqlite_master WHERE name = '" + table + "'"));
    }
    /// The first to the last of the ticks whose rows SQLite cannot read.
    [[nodiscard]] TickRange unreadable_rows() const {
        const Sql sql(path);
        TickRange rows;
        for (Tick tick = 0; tick < count; ++tick) {
            const auto row = sql("SELECT data FROM ticks WHERE tick = " + std::to_string(tick));
            if (row.starts_with("error")) rows = {rows.empty() ? tick : rows.first, tick + 1};
        }
        return rows;
    }

    /// Returns the ticks that were on it.
    [[nodiscard]] TickRange zero_first_leaf() const {
        for (std::size_t index = 1;; ++index) {
            zero_page(index);
            const TickRange rows = unreadable_rows();
            if (rows.contains(0) && rows.size() > 1 && rows.end < count) return rows;
        }
    }

    void check_worlds(TickRange lost) const {
        const Journal journal = reader();
        for (Tick tick = 0; tick < journal.ticks()->end; ++tick) {
            const Result<Snapshot> world = journal.at(tick);
            CAPTURE(tick, failure(world));
            if (lost.contains(tick)) REQUIRE(code_of(world) == ErrorCode::damaged);
            if (!lost.contains(tick)) REQUIRE(world->hash() == worlds[tick].hash());
        }
    }

    /// That these ticks are lost, with the rest of their chain, and no others.
    void check_lost(TickRange lost) const {
        while (lost.end < count && !keyframes[lost.end]) ++lost.end;
        check_worlds(lost);
        const std::vector<stele::Damage> found = *reader().damage();
        REQUIRE(found.size() == 1);
        CHECK(to_string(found[0].ticks) == to_string(lost));
        CHECK_THAT(failure(reader().verify()), mentions(to_string(lost) + " cannot be read"));
    }

    [[nodiscard]] Journal appender() const {
        return *Journal::open(path, {.existing = stele::ExistingTicks::append});
    }

    void append() const {
        Journal journal = appender();
        REQUIRE(*journal.record(worlds[count]) == count);
        REQUIRE(failure(journal.close()) == fine);
    }
};

TEST_CASE_METHOD(Damaged, "a changed or lost row costs only the ticks up to the next keyframe",
                 "[journal]") {
    const auto second = static_cast<Tick>(std::find(keyframes.begin() + 1, keyframes.end(), true) -
                                          keyframes.begin());
    REQUIRE((second > 2 && second < count / 2));
    for (const std::string sql :
         {"UPDATE ticks SET data = CAST(substr(data, 1, 9) || '?' || substr(data, 11) AS BLOB)",
          "UPDATE ticks SET keyframe = keyframe + 1", "DELETE FROM ticks"}) {
        for (const Tick tick : {Tick{0}, second - 1, second, second + 1, count - 1}) {
            CAPTURE(sql, tick);
            change(sql + " WHERE tick = " + std::to_string(tick));
            // Recording goes on, even onto a damaged end.
            append();
            const bool last = tick == count - 1;
            if (last) CHECK(reader().info(count)->keyframe);
            check_lost({tick, tick + 1});
        }
    }
}

TEST_CASE_METHOD(Damaged, "a zeroed page of ticks costs only those up to the next keyframe",
                 "[journal]") {
    Ranges hit;
    for (std::size_t index = 1; index < whole.size() / page; ++index) {
        zero_page(index);
        const TickRange rows = unreadable_rows();
        CAPTURE(index, to_string(rows));
        REQUIRE(code_of(reader().verify()) == ErrorCode::damaged);
        if (rows.empty()) continue;
        if (rows.size() == count) {
            // It is the root, which holds no row.
            check_worlds({});
            continue;
        }
        check_lost(rows);
        hit.push_back(rows);
        if (rows.end != count) {
            append();
        } else {
            // SQLite cannot add a row to a table whose last page it cannot read.
            Journal journal = appender();
            (void)journal.record(worlds[count]);
            CHECK(code_of(journal.close()) == ErrorCode::damaged);
        }
        check_lost(rows);
    }
    REQUIRE(hit.size() >= 3);
    CHECK(std::ranges::min(hit, {}, &TickRange::first).first == 0);
}

TEST_CASE_METHOD(Damaged, "damaged marks take no tick away", "[journal]") {
    switch (GENERATE(0, 1, 2)) {
    case 0: change("UPDATE marks SET tick = 8"); break;
    case 1: change("DELETE FROM marks"); break;
    default: zero_page(root_of("marks"));
    }
    append();
    check_worlds({});
    CHECK(code_of(reader().tick_of("boss")) == ErrorCode::damaged);
    const std::vector<stele::Damage> found = *reader().damage();
    REQUIRE(found.size() == 1);
    CHECK(found[0].ticks.empty());
}

TEST_CASE_METHOD(Damaged, "damaged checkpoints take no world away", "[journal]") {
    change(GENERATE("UPDATE checkpoints SET data = zeroblob(length(data)) WHERE tick = 1",
                    "UPDATE checkpoints SET list = zeroblob(length(list)) WHERE tick = 1",
                    "DELETE FROM checkpoints WHERE tick = 1"));
    check_worlds({});
    CHECK(code_of(reader().checkpoints(1)) == ErrorCode::damaged);
    CHECK(reader().checkpoints(2));
    const std::vector<stele::Damage> found = *reader().damage();
    REQUIRE(found.size() == 1);
    CHECK(found[0].ticks == TickRange{1, 2});
}

TEST_CASE_METHOD(Damaged, "a tick that meets damage half way through being written leaves nothing",
                 "[journal]") {
    zero_page(root_of("checkpoints"));
    Journal journal = appender();
    (void)journal.record(worlds[0], step);
    CHECK(code_of(journal.flush()) == ErrorCode::damaged);
    REQUIRE(journal.resume(count));
    REQUIRE(journal.record(worlds[count]));
    REQUIRE(failure(journal.close()) == fine);
    check_worlds({});
}

TEST_CASE_METHOD(Damaged, "a lost first page does not stop a rewind", "[journal]") {
    (void)zero_first_leaf();
    REQUIRE(failure(Journal::open(path)->rewind(count - 2)) == fine);
    CHECK(reader().ticks()->end == count - 1);
}

TEST_CASE_METHOD(Damaged, "a flight recorder goes on although it cannot drop a lost page",
                 "[journal]") {
    (void)zero_first_leaf();
    Journal journal =
        *Journal::open(path, {.keep_last = 5, .existing = stele::ExistingTicks::append});
    record(journal, 20);
    CHECK_THAT(failure(journal.close()), mentions("cannot drop old ticks"));
    CHECK(reader().at(count + 19)->hash() == world_at(count + 19).hash());
}

TEST_CASE_METHOD(Damaged, "recording goes on after a tick whose keyframe is on a lost page",
                 "[journal]") {
    keyframe_every = count;
    record_until(count);
    const Tick last = zero_first_leaf().end;
    REQUIRE_FALSE(keyframes[last]);
    record_until(last + 1);
    REQUIRE(zero_first_leaf().end == last);
    Journal journal = appender();
    (void)journal.record(worlds[last + 1]);
    REQUIRE(failure(journal.close()) == fine);
    check_worlds({0, last + 1});
}

} // namespace test::faulty::damage
