#include "health.hpp"

void hurt_everyone(stele::World& world) {
    world.query<Stat<int, void>>().each([](auto& health) { health.hp -= 8; });
}
