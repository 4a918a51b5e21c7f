// Hunt: predators chase prey on a plane, and a player scares the prey that it comes near.
//
// All of the game's state is in the world, the random generator too, and its arithmetic is only
// what IEEE 754 defines exactly. So the same inputs give the same hashes anywhere, saved and
// reloaded or not.
#pragma once

#include <stele/stele.hpp>

namespace hunt {

struct Position {
    float x = 0;
    float y = 0;
};
STELE_FIELDS(Position, x, y);

struct Velocity {
    float x = 0;
    float y = 0;
};
STELE_FIELDS(Velocity, x, y);

struct Predator {
    std::uint32_t meals = 0;
};
STELE_FIELDS(Predator, meals);

struct Prey {
    std::uint32_t hunters = 0;
};
STELE_FIELDS(Prey, hunters);

struct Player {
    std::string name;
};
STELE_FIELDS(Player, name);

/// From a predator to its prey.
struct Hunting {
    std::uint32_t since = 0;
};
STELE_FIELDS(Hunting, since);

struct Clock {
    std::uint32_t tick = 0;
};
STELE_FIELDS(Clock, tick);

struct Score {
    std::uint32_t caught = 0;
    /// In ticks.
    std::uint32_t longest_hunt = 0;
};
STELE_FIELDS(Score, caught, longest_hunt);

/// SplitMix64. The standard library's distributions differ between platforms.
struct Random {
    std::uint64_t state = 0;

    std::uint32_t below(std::uint32_t bound);
    /// From `-limit` to `limit`.
    float around(float limit);
};
STELE_FIELDS(Random, state);

/// Where the player steers: -1, 0 or 1 on each axis.
struct Input {
    std::int8_t dx = 0;
    std::int8_t dy = 0;
};
STELE_FIELDS(Input, dx, dy);

stele::Schema make_schema();
void start(stele::World& world, std::uint64_t seed);
/// One tick, with checkpoints between its systems. If `stray` is not null, one system draws from
/// that and not from the world's generator. With `escape`, one puts animals outside the field. Both
/// are bugs, planted to show how they are found.
void play(stele::World& world, stele::Step& step, Random* stray = nullptr, bool escape = false);

} // namespace hunt
