// Saves, loads and prints a diff. With SQLite it also records that change, and plays it again.
#include "health.hpp"

#include <cstdio>

namespace {

using Health = Stat<int>;

#ifndef STELE_NO_SQLITE
bool replays(const stele::Snapshot& before, stele::World& world) {
    stele::Result<stele::Journal> journal = stele::Journal::open("run.journal");
    if (!journal || !journal->record(before) || !journal->record(world.snapshot())) return false;
    const auto play = [](stele::World& again, stele::Step&) { hurt_everyone(again); };
    return !stele::resimulate(*journal, world, play)->mismatch;
}
#endif

/// The game's `-ffast-math` must not reach the library.
bool keeps_odd_floats() {
    const char* text = R"({"format": "stele-world", "version": 1,
        "schema": {"resources": {"R": {"fields": [{"name": "v", "type": {"list": "f64"}}]}}},
        "resources": {"R": {"v": ["nan", "-inf"]}}})";
    return to_json(stele::from_json(text)->resource("R")) == R"({"v": ["nan", "-inf"]})";
}

} // namespace

int main(int argc, char**) {
    stele::World world(stele::Schema().component<Health>("Health"));
    const stele::Entity goblin = world.spawn(Health{30});
    if (argc > 1) world.set(goblin, 1);

    const stele::Snapshot before = world.snapshot();
    hurt_everyone(world);
    if (!stele::save(world, "slot.stele") || !keeps_odd_floats()) return 1;
#ifndef STELE_NO_SQLITE
    if (!replays(before, world)) return 1;
#endif
    std::fputs(to_text(diff(before, *stele::load("slot.stele"))).c_str(), stdout);
}
