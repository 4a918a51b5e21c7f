// Three releases of one small game, side by side so that one program can be any of them.
#pragma once

#include <stele/stele.hpp>

namespace rpg {

/// What the game knows apart from its saves. Migrations get it as their context.
struct Rules {
    float metres_per_tile = 2;
};

struct Release {
    stele::Schema (*schema)();
    void (*start)(stele::World& world);
    void (*play)(stele::World& world);
};

extern const Release version1;
extern const Release version2;
extern const Release version3;

/// Added in version 2, and never changed since.
void split_stats(stele::Migration& save);

/// A mod, made of run-time types.
stele::Schema fishing();
void go_fishing(stele::World& world);

} // namespace rpg
