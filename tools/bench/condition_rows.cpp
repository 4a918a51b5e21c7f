// What it costs to test a condition on a world of hunt.
#include "hunt/game.hpp"
#include "rows.hpp"

#include <stele/condition.hpp>

namespace bench {

namespace {

/// The last 300 ticks of a game.
std::vector<stele::Snapshot> last_worlds(const Setup& setup) {
    stele::World world(hunt::make_schema());
    hunt::start(world, 1);
    std::vector<stele::Snapshot> worlds;
    for (std::size_t left = setup.ticks; left > 0; --left) {
        stele::Step step(world, stele::Checkpoints::off);
        hunt::play(world, step.add(hunt::Input{1, 0}));
        if (left <= 300) worlds.push_back(world.snapshot());
    }
    return worlds;
}

/// The mean time of one `find`.
Measured find_in_each(const Setup& setup, const std::string& text) {
    const std::vector<stele::Snapshot> worlds = last_worlds(setup);
    stele::Condition condition = must(stele::Condition::parse(text));
    std::vector<double> times(setup.repeats);
    for (double& taken : times) {
        taken = time([&] {
            for (const stele::Snapshot& world : worlds) must(condition.find(world));
        });
    }
    return {median(times) / static_cast<double>(worlds.size()), 0, peak_bytes()};
}

} // namespace

Rows condition_rows() {
    Rows rows;
    for (const std::string text :
         {"Score.caught>1000000", "Predator.meals>1000", "Hunting->Prey.hunters>3",
          "Position.x>1e9", "288v0", "Position.x>0", "has:Prey Position.x<1"}) {
        rows.push_back({"Condition: " + text, "", 0,
                        [=](const Setup& setup) { return find_in_each(setup, text); }});
    }
    return rows;
}

} // namespace bench
