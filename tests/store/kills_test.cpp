// Real processes, killed in the middle of real saves.
#include "store/child.hpp"
#include "support/folder.hpp"
#include "support/saves.hpp"

#include <random>
#include <thread>

namespace test::kills {

using Timer = std::chrono::steady_clock;

struct Report {
    std::uint32_t turn = 0;
    Timer::duration took{};
};

using Save = std::function<stele::Result<void>(const stele::Snapshot&)>;

/// Kills a process that saves each turn from `first` on, once it has saved one and `share` of the
/// time that took has passed again. Returns the last turn that it reported saved.
std::uint32_t kill_while_saving(const Save& save, std::uint32_t first, double share) {
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    Child child([&] {
        close(ends[0]);
        for (Report report{first};; ++report.turn) {
            const stele::Snapshot world = at_turn(report.turn);
            const Timer::time_point start = Timer::now();
            if (!save(world)) return false;
            report.took = Timer::now() - start;
            if (write(ends[1], &report, sizeof report) < 0) return false;
        }
    });
    close(ends[1]);
    Report last;
    const auto next_report = [&] { return read(ends[0], &last, sizeof last) > 0; };
    REQUIRE(next_report());
    std::this_thread::sleep_for(last.took * share);
    REQUIRE(child.kill());
    while (next_report()) continue;
    close(ends[0]);
    return last.turn;
}

bool is_backup(const std::string& name) { return name.starts_with("a.backup-"); }

TEST_CASE("a thousand kills during saves each leave the last world or the next", "[store]") {
    // For each kind of save. A sanitizer makes a fork many times slower, so it sees only a tenth.
#ifdef STELE_SANITIZED
    constexpr int kills = 50;
#else
    constexpr int kills = 500;
#endif
    const bool in_slot = GENERATE(true, false);
    // No kill loses what the system has taken, so waiting for a disk would only be slow.
    const Folder folder = access("/dev/shm", W_OK) == 0 ? Folder("/dev/shm") : Folder();
    stele::SaveSlots slots(folder / "");
    const Save save = [&](const stele::Snapshot& world) {
        return in_slot ? slots.save("a", world) : stele::save(world, folder / "a");
    };

    std::mt19937 random(1);
    std::uint32_t turn = 0;
    int inside = 0;
    // A busy machine can put more of them between saves, and then it takes longer.
    for (int round = 0; round < kills || inside < kills / 4; ++round) {
        REQUIRE(round < kills * 20);
        turn = kill_while_saving(save, turn + 2, std::uniform_real_distribution()(random));
        const Texts names = folder.names();
        // A save clears what the kill before it left, so these are of this kill.
        inside += std::ranges::any_of(names, is_leftover) ? 1 : 0;
        const std::string now = in_slot ? told(slots.load("a")) : told(stele::load(folder / "a"));
        CAPTURE(in_slot, round, turn);
        if (now != "turn " + std::to_string(turn)) {
            REQUIRE(now == "turn " + std::to_string(turn + 1));
        }
        if (in_slot && round >= 2) REQUIRE(std::ranges::count_if(names, is_backup) >= 2);
    }
    REQUIRE(save(at_turn(0)));
    CHECK(folder.names().size() == (in_slot ? 3 : 1));
}

} // namespace test::kills
