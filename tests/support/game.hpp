// The types that most tests play with.
#pragma once

#include <stele/stele.hpp>

namespace test {

// clang-format off
struct Position { float x = 0, y = 0; };                STELE_FIELDS(Position, x, y);
struct Velocity { float x = 0, y = 0; };                STELE_FIELDS(Velocity, x, y);
struct Health { bool hurt = false; int hp = 0; };       STELE_FIELDS(Health, hurt, hp);
struct Name { std::string text; };                      STELE_FIELDS(Name, text);
struct Bag { std::vector<stele::Entity> things; std::map<std::string, int> coins; };
STELE_FIELDS(Bag, things, coins);
struct Terrain { stele::Paged<std::uint16_t> cells; };  STELE_FIELDS(Terrain, cells);
struct Glow { float strength = 0; };                    STELE_FIELDS(Glow, strength);
struct Frozen {};

struct Likes { float amount = 0; };                     STELE_FIELDS(Likes, amount);
struct Queue { int ticket = 0; };                       STELE_FIELDS(Queue, ticket);
struct Aims { int shots = 0; };                         STELE_FIELDS(Aims, shots);
struct ChildOf {};
struct Needs {};
struct Remembers {};
struct Lights {};

struct Clock { std::uint32_t turn = 0; };               STELE_FIELDS(Clock, turn);
struct Input { float dx = 0, dy = 0; };                 STELE_FIELDS(Input, dx, dy);
// clang-format on

/// `Glow` and `Lights` are in the aspect `render`. The relations are:
///
///     Likes      release
///     Queue      release, ordered
///     Aims       release, exclusive
///     ChildOf    cascade, exclusive, ordered
///     Needs      cascade, allow_self
///     Remembers  ignore
///     Lights     release
///
/// A seed other than 0 shuffles the order of declaration.
stele::Schema game_schema(unsigned seed = 0);

/// A snapshot of a goblin that likes a hero, who holds a sword.
stele::Snapshot small_world();

} // namespace test
