// Files that SQLite cannot read whole: what still opens, and what `salvage` saves.
#include "journal/faulty_run.hpp"

#include <stele/salvage.hpp>

#include <fstream>
#include <sstream>

#include <random>

namespace test::faulty::salvaging {

constexpr std::size_t page = 4096;
constexpr TickRange everything{0, UINT64_MAX};

std::string released(const std::string& name) {
    std::ostringstream bytes;
    bytes << std::ifstream(STELE_TESTS "/formats/v1/" + name, std::ios::binary).rdbuf();
    return bytes.str();
}

/// A journal, what it held when it was sound, and a damaged copy of it.
struct Salvaging : Run {
    std::string whole;
    std::map<Tick, stele::TickInfo> truth;
    std::vector<stele::TickMark> marks;
    fs::path saved = folder / "saved";

    /// Each tick has an input and a checkpoint. `turn` chooses its world.
    static void play(Journal& journal, std::size_t count, std::size_t turn = 0) {
        static const std::vector<Snapshot> worlds = play_worlds(97, 600, 200);
        stele::World world(clock_schema());
        while (count-- != 0) {
            stele::Step step(world);
            step.checkpoint("physics");
            journal.record(worlds[(journal.status().next + turn) % worlds.size()], step).value();
        }
    }

    /// Ticks 0 to 29 and 35 to 59, of which those from 45 were rewound and recorded again.
    void record_run(stele::JournalOptions options = {}) {
        options.commit_every = 5;
        options.keyframe_every = 6;
        Journal journal = *Journal::open(path, options);
        play(journal, 30);
        journal.mark("boss").value();
        journal.resume(35).value();
        play(journal, 10);
        journal.mark("door").value();
        play(journal, 25, 40);
        journal.mark("undone").value();
        REQUIRE(failure(journal.rewind(44)) == fine);
        play(journal, 15);
        journal.close().value();
        learn();
    }

    void learn() {
        const Journal journal = reader();
        REQUIRE(failure(journal.verify()) == fine);
        for (const TickRange range : *journal.ranges()) {
            for (Tick tick = range.first; tick < range.end; ++tick) {
                truth[tick] = *journal.info(tick);
            }
        }
        marks = *journal.marks();
        whole = folder.read("run");
    }

    [[nodiscard]] std::size_t root_of(const std::string& table) const {
        folder.write("run", whole);
        return page * std::stoul(Sql(path)("SELECT rootpage - 1 FROM sqlite_master WHERE name = '" +
                                           table + "'"));
    }

    void zero(std::size_t at, std::size_t size = page) const {
        folder.write("run", std::string(whole).replace(at, size, size, '\0'));
    }

    /// That whatever it gives of a tick is what was recorded.
    void require_true(const Journal& journal, Tick tick) const {
        const Result<stele::TickInfo> info = journal.info(tick);
        const Result<Snapshot> world = journal.at(tick);
        const auto known = truth.find(tick);
        if (info && (known == truth.end() || info->hash != known->second.hash ||
                     info->inputs != known->second.inputs)) {
            FAIL("tick " << tick << " has the wrong row");
        }
        if (world && (known == truth.end() || world->hash() != known->second.hash)) {
            FAIL("tick " << tick << " has the wrong world");
        }
    }

    /// Returns the ticks that it loses, once it has checked all that it saves.
    [[nodiscard]] std::vector<Tick> lost_ticks() const {
        fs::remove(saved);
        const Result<Journal> journal = Journal::open(path, {.read_only = true});
        for (Tick tick = 0; journal && tick < truth.rbegin()->first + 20; tick += 3) {
            require_true(*journal, tick);
        }
        const auto report = journal ? stele::salvage(*journal, saved) : journal.error();
        std::map<Tick, stele::TickInfo> left = truth;
        if (report) {
            const Journal copy = *Journal::open(saved, {.read_only = true});
            REQUIRE(failure(copy.verify()) == fine);
            REQUIRE(*copy.ranges() == report->saved);
            for (const TickRange range : report->saved) {
                for (Tick tick = range.first; tick < range.end; ++tick) {
                    require_true(copy, tick);
                    left.erase(tick);
                }
            }
            for (const stele::TickMark& mark : *copy.marks()) {
                REQUIRE(std::ranges::count(marks, mark) == 1);
            }
            REQUIRE((report->found_damage() || (left.empty() && *copy.marks() == marks)));
        }
        std::vector<Tick> lost;
        lost.reserve(left.size());
        for (const auto& entry : left) lost.push_back(entry.first);
        return lost;
    }

    /// That only this is wrong with it, and that it costs no tick.
    void check_only_flaw(const std::string& flaw) const {
        const std::string before = folder.read("run");
        const Journal journal = reader();
        for (const auto& [tick, info] : truth) REQUIRE(journal.at(tick)->hash() == info.hash);
        const std::vector<stele::Damage> found = *journal.damage();
        REQUIRE(found.size() == 1);
        CHECK(found[0].ticks.empty());
        CHECK_THAT(found[0].cause.message(), mentions(flaw));
        CHECK(lost_ticks().empty());
        CHECK(*Journal::open(saved, {.read_only = true})->marks() == marks);
        CHECK((folder.read("run") == before));
    }

    void check_not_written() const {
        const auto before = files_of(folder);
        const Result<Journal> journal = Journal::open(path);
        CHECK(code_of(journal) == ErrorCode::damaged);
        CHECK_THAT(failure(journal), mentions("stele copy --salvage"));
        CHECK((files_of(folder) == before));
    }

    /// How many chains these ticks are of. Each must have lost all of its end.
    [[nodiscard]] std::size_t chains_of(const std::vector<Tick>& lost) const {
        std::size_t chains = 0;
        for (const Tick tick : lost) {
            const auto next = truth.upper_bound(tick);
            const bool last = next == truth.end() || next->second.keyframe;
            if (last) ++chains;
            REQUIRE((last || std::ranges::binary_search(lost, next->first)));
        }
        return chains;
    }
};

TEST_CASE_METHOD(Salvaging, "a lost first page, extent or list of gaps costs no tick",
                 "[journal]") {
    record_run();
    std::string flaw = "which ticks it holds";
    SECTION("the first page") {
        zero(0, GENERATE(16U, 4096U, 8192U));
        flaw = "its first page";
    }
    SECTION("the extent") { zero(root_of("extent") + page - 20, 20); }
    SECTION("the extent's page") {
        zero(root_of("extent"));
        flaw = "ticks may be missing at either end";
    }
    SECTION("the gaps") {
        zero(root_of("gaps"));
        flaw = "ticks may be missing in its gaps";
    }
    check_only_flaw(flaw);
    CHECK(*reader().ranges() == Ranges{{0, 30}, {35, 60}});
    check_not_written();
    CHECK(code_of(reader().copy(everything, folder / "copy")) == ErrorCode::damaged);
    CHECK(code_of(stele::thin(reader(), folder / "copy")) == ErrorCode::damaged);
    CHECK(reader().copy({3, 9}, folder / "copy"));
}

TEST_CASE_METHOD(Salvaging, "an interior page or a schema's row costs no tick", "[journal]") {
    record_run();
    SECTION("an interior page") {
        const std::size_t root = root_of(GENERATE("ticks", "pieces"));
        REQUIRE(whole[root] == 5);
        zero(root);
        CHECK(reader().copy(everything, folder / "copy"));
        CHECK(reader().cursor(50));
        CHECK(stele::replay(reader(), [](const stele::ReplayedTick&) {}));
        CHECK(stele::diverge(reader(), reader())->agree());
        check_only_flaw("SQLite");
    }
    SECTION("a schema's row") {
        REQUIRE(
            Sql(path)(GENERATE("UPDATE headers SET checksum = 1", "DELETE FROM headers")).empty());
        check_only_flaw("a row with a schema");
    }
    SECTION("a piece of no tick") {
        REQUIRE(Sql(path)("INSERT INTO pieces VALUES (NULL, 7, x'01')").empty());
        check_only_flaw("1 of its pieces belong to no tick");
    }
}

TEST_CASE_METHOD(Salvaging, "a tick with no sound header is refused, whatever was read before it",
                 "[journal]") {
    record_run();
    REQUIRE(Sql(path)("DELETE FROM headers").empty());
    REQUIRE(Sql(path)("UPDATE ticks SET data = zeroblob(length(data)) WHERE tick = 0").empty());
    const Journal journal = reader();
    const std::string first = failure(journal.info(1));
    CHECK(first != fine);
    CHECK(journal.info(7));
    CHECK(failure(journal.info(1)) == first);
}

TEST_CASE_METHOD(Salvaging, "a cut file keeps its early ticks, and names the others", "[journal]") {
    record_run();
    folder.write("run", whole.substr(0, whole.size() * 3 / 4));
    const Journal journal = reader();
    CHECK(journal.at(8)->hash() == truth[8].hash);
    CHECK(code_of(journal.at(59)) == ErrorCode::damaged);
    CHECK(code_of(journal.at(32)) == ErrorCode::not_found);
    CHECK_THAT(failure(journal.verify()),
               mentions(" to 59 cannot be read") && mentions("cut short"));
    check_not_written();

    const stele::SalvageReport report = *stele::salvage(journal, saved, {8, 58});
    CHECK(report.saved.front().first == 8);
    CHECK(report.lost.end()[-2].ticks.end == 58);
    CHECK(Journal::open(saved, {.read_only = true})->verify());
    CHECK(code_of(stele::salvage(journal, folder / "none", {58, 60})) == ErrorCode::damaged);
    CHECK_FALSE(fs::exists(folder / "none"));
}

TEST_CASE_METHOD(Salvaging, "a cut spares the early ticks where few are large", "[journal]") {
    const bool inputs_only = GENERATE(true, false);
    stele::World world(stele::Schema().resource<std::vector<std::uint64_t>>("Noise"));
    std::mt19937_64 random(1);
    Journal journal = *Journal::open(
        path, {.commit_every = 0, .inputs_only = inputs_only, .keyframe_every = 150});
    for (int tick = 0; tick < 2400; ++tick) {
        if (tick % 200 == 1) {
            auto& noise = world.edit_resource<std::vector<std::uint64_t>>();
            noise.resize(90);
            std::ranges::generate(noise, std::ref(random));
        }
        journal.record(world.snapshot()).value();
    }
    journal.close().value();
    whole = folder.read("run");
    constexpr std::size_t empty = 52 * std::size_t{1024};
    for (std::size_t size = empty + 8192; size < whole.size(); size += 8192) {
        CAPTURE(size);
        folder.write("run", whole.substr(0, size));
        fs::remove(saved);
        const TickRange first = stele::salvage(reader(), saved)->saved.at(0);
        CHECK(first.first == 0);
        CHECK(first.end + 300 > 2400 * (size - empty) / (whole.size() - empty));
    }
}

TEST_CASE_METHOD(Salvaging, "a tick whose checkpoints alone are damaged keeps its world",
                 "[journal]") {
    record_run({.inputs_only = GENERATE(false, true)});
    REQUIRE(Sql(path)("UPDATE checkpoints SET data = x'0102' WHERE tick = 2; "
                      "DELETE FROM checkpoints WHERE tick = 3")
                .empty());
    CHECK(lost_ticks().empty());
    const stele::SalvageReport report = *stele::salvage(reader(), folder / "again");
    CHECK(report.lost.empty());
    REQUIRE(report.lost_checkpoints.size() == 2);
    const Journal copy = *Journal::open(saved, {.read_only = true});
    CHECK(copy.checkpoints(3)->empty());
    CHECK(copy.checkpoints(4)->size() == 1);
}

TEST_CASE_METHOD(Salvaging, "a flight recorder's free pages bring back no tick", "[journal]") {
    const Run live;
    Journal journal = *Journal::open(live.path, {.keep_last = 10, .keyframe_every = 6});
    play(journal, 60, 40);
    journal.rewind(55).value();
    play(journal, 40);
    journal.flush().value();
    // As a crash leaves it, since closing gives the free pages back.
    REQUIRE_FALSE(Sql(live.path)("PRAGMA wal_checkpoint").starts_with("error"));
    REQUIRE(Sql(live.path)("PRAGMA freelist_count") != "0 ");
    fs::copy_file(live.path, path);
    for (Tick tick = journal.ticks()->first; tick < 96; ++tick) truth[tick] = *journal.info(tick);
    whole = folder.read("run");
    zero(0, page * GENERATE(1U, 2U));
    CHECK(lost_ticks().empty());
}

TEST_CASE_METHOD(Salvaging, "the ticks in a crashed journal's log are saved too", "[journal]") {
    record_run();
    const Run live;
    fs::copy_file(path, live.path);
    Journal journal = *Journal::open(live.path, {.keyframe_every = 6});
    journal.rewind(40).value();
    play(journal, 5, 70);
    journal.flush().value();
    truth.erase(truth.find(41), truth.end());
    for (Tick tick = 41; tick < 46; ++tick) truth[tick] = *journal.info(tick);
    marks = *journal.marks();
    const std::size_t root = root_of("headers");
    fs::copy_file(live.folder / "run-wal", folder / "run-wal");
    whole = live.folder.read("run");
    SECTION("without the first page") { zero(0); }
    SECTION("without a page that the log lacks") { zero(root); }
    CHECK(lost_ticks().empty());
}

TEST_CASE_METHOD(Salvaging, "a row whose id has changed takes no other's place", "[journal]") {
    record_run();
    // The ids of the pieces on one page, which take two bytes after two of size.
    const int shift = GENERATE(-20, 20);
    std::size_t tried = 0;
    for (std::size_t at = 12 * page; at < whole.size() && tried < 4; at += page) {
        if (whole[at] != 13 || whole[at + 4] != 8) continue;
        const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(whole[at + i]); };
        std::string bad = whole;
        char& id = bad[at + byte(8) * std::size_t{256} + byte(9) + 2];
        if (id <= 20 || id > 100) continue;
        id = static_cast<char>(id + shift);
        folder.write("run", bad.replace(0, page, page, '\0'));
        CHECK(chains_of(lost_ticks()) <= 1);
        ++tried;
    }
    CHECK(tried != 0);
}

TEST_CASE_METHOD(Salvaging, "a journal of version 1 is read without its first page", "[journal]") {
    folder.write("run", released("run.journal"));
    if (GENERATE(false, true)) REQUIRE(Sql(path)("PRAGMA page_size = 4096; VACUUM").empty());
    learn();
    zero(0);
    check_only_flaw("its first page");
    folder.write("run", whole);
    REQUIRE(Sql(path)("DELETE FROM extent").empty());
    check_only_flaw("which ticks it holds");
    check_not_written();
}

TEST_CASE_METHOD(Salvaging, "a changed byte or a cut never gives wrong data, and costs little",
                 "[journal]") {
    const int kind = GENERATE(0, 1, 2);
    if (kind == 2) {
        folder.write("run", released("run.journal"));
        learn();
    } else {
        record_run({.inputs_only = kind == 1});
    }
    const std::size_t size = kind == 2 ? 4 * page : page;
    std::mt19937 random(1);
    for (int round = 0; round < (thinned ? 15 : 45); ++round) {
        // Most of the structure is at the start of a page, and in the first pages.
        const std::size_t pages = whole.size() / size;
        const std::size_t start =
            random() % (round % 2 == 0 ? pages : std::min<std::size_t>(pages, 10)) * size;
        const std::size_t at = start + random() % (round % 3 == 0 ? size : start == 0 ? 120 : 16);
        const auto bits = static_cast<char>(1 + random() % 255);
        CAPTURE(kind, at, int{bits});
        std::string bad = whole;
        bad[at] = static_cast<char>(bad[at] ^ bits);
        folder.write("run", bad);
        const std::vector<Tick> lost = lost_ticks();
        // Nothing tells a changed version from a newer one, and version 1 has each schema once.
        if ((at >= 60 && at < 64) || (kind == 2 && start == 2 * size)) continue;
        CHECK(chains_of(lost) <= 1);
    }
    std::size_t fewest = truth.size();
    for (std::size_t cut = 50; cut < whole.size(); cut += 1 + random() % (whole.size() / 8)) {
        CAPTURE(kind, cut);
        folder.write("run", whole.substr(0, cut));
        const std::vector<Tick> lost = lost_ticks();
        (void)chains_of(lost);
        CHECK(lost.size() <= std::exchange(fewest, lost.size()));
    }
}

TEST_CASE_METHOD(Salvaging, "a recording can start while a closed journal is copied or verified",
                 "[journal]") {
    record_run();
    const Journal journal = reader();
    bool rewinds = false;
    bool started = false;
    const stele::Progress start = [&](std::uint64_t done, std::uint64_t) {
        if (done < 20 || std::exchange(started, true)) return;
        Journal recorder = *Journal::open(path, {.existing = stele::ExistingTicks::append});
        if (rewinds) recorder.rewind(5).value();
        play(recorder, 60, 11);
        REQUIRE(failure(recorder.close()) == fine);
    };
    SECTION("a copy has the ticks that were there") {
        REQUIRE(failure(journal.copy(everything, saved, start)) == fine);
        const Journal copy = *Journal::open(saved, {.read_only = true});
        CHECK(copy.verify());
        CHECK(*copy.ranges() == Ranges{{0, 30}, {35, 60}});
    }
    SECTION("a copy never mixes two histories") {
        rewinds = true;
        CHECK(code_of(journal.copy(everything, saved, start)) == ErrorCode::stale);
        CHECK_FALSE(fs::exists(saved));
    }
    SECTION("nor does a salvage") {
        rewinds = true;
        CHECK_FALSE(stele::salvage(journal, saved, everything, start)->found_damage());
        const Journal copy = *Journal::open(saved, {.read_only = true});
        for (Tick tick = 0; tick < 66; ++tick) {
            CHECK(copy.at(tick)->hash() == journal.at(tick)->hash());
        }
    }
    SECTION("verify") { CHECK(failure(journal.verify(start)) == fine); }
    CHECK(started);
}

} // namespace test::faulty::salvaging
