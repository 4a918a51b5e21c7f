// Bees carry nectar from flowers to their hive. This is plain EnTT, and knows nothing of stele.
#pragma once

#include <entt/entity/registry.hpp>

#include <algorithm>
#include <random>
#include <string>

struct Name {
    std::string text;
};
struct Position {
    int x, y;
};
struct Flower {
    int nectar;
};
struct Bee {
    entt::entity flower = entt::null;
    int load = 0;
};
struct Resting {};
/// Worked out by `draw`, so there is no need to save it.
struct Sprite {
    char letter;
};

// The context.
struct Hive {
    int honey = 0;
    std::minstd_rand dice;
};

/// What the player does in a tick.
struct Wind {
    int dx = 0;
};

/// A new flower has a bee of its own, which starts at the hive.
inline void plant(entt::registry& registry, const std::string& name, Position at) {
    const entt::entity flower = registry.create();
    registry.emplace<Name>(flower, name);
    registry.emplace<Position>(flower, at);
    registry.emplace<Flower>(flower, 30);
    const entt::entity bee = registry.create();
    registry.emplace<Position>(bee, 0, 0);
    registry.emplace<Bee>(bee, flower);
}

inline void fly(entt::registry& registry, Wind wind) {
    for (auto [id, bee, at] :
         registry.group<Bee, Position>(entt::get<>, entt::exclude<Resting>).each()) {
        const bool outward = bee.load == 0 && registry.valid(bee.flower);
        const Position goal = outward ? registry.get<Position>(bee.flower) : Position{0, 0};
        at.x += std::clamp(goal.x - at.x, -2, 2) + wind.dx;
        at.y += std::clamp(goal.y - at.y, -2, 2);
    }
}

inline void gather(entt::registry& registry) {
    Hive& hive = registry.ctx().get<Hive>();
    for (auto [id, bee] : registry.view<Bee>(entt::exclude<Resting>).each()) {
        const Position at = registry.get<Position>(id);
        if (at.x == 0 && at.y == 0) {
            hive.honey += std::exchange(bee.load, 0);
            if (!registry.valid(bee.flower)) registry.emplace<Resting>(id);
        } else if (bee.load == 0 && registry.valid(bee.flower)) {
            auto [flower, there] = registry.get<Flower, Position>(bee.flower);
            if (at.x != there.x || at.y != there.y) continue;
            bee.load = std::min(flower.nectar, 5 + static_cast<int>(hive.dice() % 10));
            flower.nectar -= bee.load;
        }
    }
    for (auto [id, flower] : registry.view<Flower>().each()) {
        if (flower.nectar == 0) registry.destroy(id);
    }
}

/// With `wobble`, laden bees sway. That is a bug: it should move the sprite, and not the bee.
inline void draw(entt::registry& registry, bool wobble) {
    for (auto [id, bee, at] : registry.view<Bee, Position>().each()) {
        registry.emplace_or_replace<Sprite>(id, bee.load == 0 ? 'b' : 'B');
        if (wobble && bee.load != 0) at.y += 1;
    }
}
