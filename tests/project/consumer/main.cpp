#include "health.hpp"

#include <cstdio>

using Health = Stat<int>;

int main(int argc, char**) {
    stele::World world(stele::Schema().component<Health>("Health"));
    const stele::Entity goblin = world.spawn(Health{30});
    if (argc > 1) world.set(goblin, 1);

    stele::Result<stele::Journal> journal = stele::Journal::open("run.journal");
    if (!journal || !journal->record(world.snapshot())) return 1;
    hurt_everyone(world);
    if (!journal->record(world.snapshot()) || !stele::save(world, "slot.stele")) return 1;
    return std::fputs(to_text(diff(*journal->at(0), *stele::load("slot.stele"))).c_str(), stdout) <
                   0
               ? 1
               : 0;
}
