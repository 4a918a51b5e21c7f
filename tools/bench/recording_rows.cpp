// Whole play sessions: how large their journals are, and what recording, seeking and scanning cost.
#include "hunt/game.hpp"
#include "ours.hpp"
#include "rows.hpp"

#include <sys/resource.h>

#include <ctime>
#include <fstream>
#include <thread>

namespace bench {

namespace {

namespace fs = std::filesystem;

constexpr double ticks_in_an_hour = 60 * 3600;
const fs::path real_worlds = BENCH_SOURCE "/../shared/worlds";

/// As the example itself records it.
fs::path record_hunt(const Setup& setup, bool inputs_only) {
    fs::path path = setup.folder / "hunt.journal";
    std::vector<std::string> command{BENCH_HUNT, "--until", std::to_string(setup.ticks), "--record",
                                     path};
    if (inputs_only) command.emplace_back("--inputs-only");
    run_program(command);
    return path;
}

Measured hour_of_hunt(const Setup& setup, bool inputs_only, double target) {
    const auto size = static_cast<double>(fs::file_size(record_hunt(setup, inputs_only)));
    return {size * ticks_in_an_hour / static_cast<double>(setup.ticks), target};
}

/// The slowest of the ticks that come just before a keyframe, each from a closed file.
Measured seek_in_hunt(const Setup& setup) {
    const fs::path path = record_hunt(setup, false);
    const auto open = [&] { return must(stele::Journal::open(path, {.read_only = true})); };
    const stele::Journal journal = open();
    double slowest = 0;
    for (stele::Tick tick = 0; tick <= setup.ticks; ++tick) {
        if (tick != setup.ticks && !must(journal.info(tick + 1)).keyframe) continue;
        std::vector<double> times(setup.repeats);
        for (double& taken : times) taken = time([&] { must(open().at(tick)); });
        slowest = std::max(slowest, median(times));
    }
    return {slowest, 50};
}

/// The processor time of the programs that have ended, on all their threads.
double children_milliseconds() {
    rusage used{};
    ::getrusage(RUSAGE_CHILDREN, &used);
    return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e3 +
           static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e3;
}

/// A tick's share of the processor time of a command that reads them all.
Measured scan_of_hunt(const Setup& setup, const std::string& command, int status) {
    const fs::path path = record_hunt(setup, false);
    std::vector<double> times(std::min<std::size_t>(setup.repeats, 3));
    for (double& taken : times) {
        const double before = children_milliseconds();
        run_program({"sh", "-c", R"("$0" )" + command + " >/dev/null", BENCH_TOOL, path}, status);
        taken = children_milliseconds() - before;
    }
    return {median(times) / static_cast<double>(setup.ticks), 1000.0 / 5000};
}

/// The last tenth of the ticks, to a file of this name.
Measured export_of_hunt(const Setup& setup, const char* name, std::vector<std::string> words) {
    words.insert(words.begin(), {BENCH_TOOL, "export", record_hunt(setup, false), "--last",
                                 std::to_string(1 + setup.ticks / 10), "-o", setup.folder / name});
    return run_program(words);
}

double processor_milliseconds(clockid_t clock) {
    timespec now{};
    ::clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

/// In real time and with the default options, so that every tick is a commit.
Measured recording_thread(const Setup& setup) {
    using Frame = std::chrono::duration<std::int64_t, std::ratio<1, 60>>;
    const auto other_threads = [] {
        return processor_milliseconds(CLOCK_PROCESS_CPUTIME_ID) -
               processor_milliseconds(CLOCK_THREAD_CPUTIME_ID);
    };
    stele::World world(hunt::make_schema());
    hunt::start(world, 1);
    stele::Journal journal = must(stele::Journal::open(setup.folder / "hunt.journal"));
    const std::size_t ticks = std::min<std::size_t>(setup.ticks, 1200);
    const double before = other_threads();
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t tick = 1; tick <= ticks; ++tick) {
        stele::Step step(world, stele::Checkpoints::hashes);
        hunt::play(world, step.add(hunt::Input{1, 0}));
        must(journal.record(world.snapshot(), step));
        std::this_thread::sleep_until(start + Frame(tick));
    }
    must(journal.close());
    return {(other_threads() - before) / static_cast<double>(ticks), 1000.0 / 60};
}

/// What the game's thread spends on a tick of 10,000 entities, each of whose twelve systems writes
/// to every `Position`: when it is recorded, and when it is not.
Measured game_thread(const Setup& setup, stele::Checkpoints keep) {
    const auto side = [&](bool records) {
        Ours ours(10'000);
        const fs::path path = setup.folder / "game.journal";
        fs::remove(path);
        stele::Journal journal = must(stele::Journal::open(path, {.commit_every = 60}));
        std::vector<double> times(std::min<std::size_t>(setup.ticks, 200));
        for (double& taken : times) {
            taken = time([&] {
                stele::Step step(ours.world, records ? keep : stele::Checkpoints::off);
                for (int system = 0; system < 12; ++system) {
                    ours.world.query<Position>().each([](Position& at) { at.x += 0.01F; });
                    step.checkpoint("system");
                }
                if (records) must(journal.record(ours.world.snapshot(), step));
            });
            // A game would not start its next tick at once.
            must(journal.ticks());
        }
        return Sample{median(times), digest(ours.world)};
    };
    return compare(
        setup, [&] { return side(true); }, [&] { return side(false); });
}

/// The script prints "N ticks, N positions, N bytes".
Measured real_motion(const Setup& setup) {
    const fs::path printed = setup.folder / "printed";
    run_program({"sh", "-c", R"("$0" "$1" >"$2")", real_worlds / "motion", BENCH_TOOL, printed});
    Measured measured;
    std::string word;
    std::ifstream in(printed);
    require(bool(in >> word >> word >> measured.peer >> word >> measured.stele),
            "motion printed no size");
    return measured;
}

Measured real_match(const Setup& setup) {
    run_program({"sh", "-c",
                 R"(cd "$2" && tar --zstd -xf "$0" && "$1" record match.journal ???.json)",
                 real_worlds / "match.tar.zst", BENCH_TOOL, setup.folder});
    return {static_cast<double>(fs::file_size(setup.folder / "match.journal")), 262'144};
}

} // namespace

Rows recording_rows() {
    using enum stele::Checkpoints;
    const auto hour = [](bool inputs_only, double target) {
        return [=](const Setup& setup) { return hour_of_hunt(setup, inputs_only, target); };
    };
    const auto tick = [](stele::Checkpoints keep) {
        return [=](const Setup& setup) { return game_thread(setup, keep); };
    };
    const auto scan = [](const char* command, int status = 0) {
        return [=](const Setup& setup) { return scan_of_hunt(setup, command, status); };
    };
    const auto exported = [](const char* name, const std::vector<std::string>& words) {
        return [=](const Setup& setup) { return export_of_hunt(setup, name, words); };
    };
    Rows rows{
        {"Recording: an hour of hunt", "the target", 1, hour(false, 1e9), Unit::bytes},
        {"Recording: the same, inputs only", "the target", 1, hour(true, 25e6), Unit::bytes},
        {"Recording: worst seek in hunt", "the target", 1, seek_in_hunt},
        {"Recording: scan by when", "the target", 1, scan(R"(when "$1" 'Position.x>500')", 1)},
        {"Recording: scan by blame", "the target", 1, scan(R"(blame "$1" Ranger)")},
        {"Recording: scan by history", "the target", 1, scan(R"(history "$1" Ranger)")},
        {"Recording: scan of one type", "the target", 1, scan(R"(replay "$1" --type Prey --stat)")},
        {"Recording: SQL, export states", "", 0,
         exported("out.jsonl.gz", {"--states", "Position"})},
        {"Recording: SQL, export changes", "", 0, exported("out.db", {"--type", "Prey"})},
        {"Recording: its thread at 60 Hz", "a frame", 0.1, recording_thread},
        {"Recording: a tick, no checkpoints", "not recorded", 0, tick(off)},
        {"Recording: a tick, twelve hashes", "not recorded", 0, tick(hashes)},
        {"Recording: a tick, twelve worlds", "not recorded", 0, tick(worlds)},
    };
    if (!fs::exists(real_worlds)) {
        std::fputs(
            "bench: the rows of real recordings are skipped, since ../shared/worlds is missing\n",
            stderr);
        return rows;
    }
    rows.push_back({"Recording: real motion", "positions", 5.5, real_motion, Unit::bytes, true});
    rows.push_back({"Recording: a real match", "release 1.0", 1, real_match, Unit::bytes});
    return rows;
}

} // namespace bench
