#pragma once

#include "support/catch.hpp"
#include "support/game.hpp"

namespace test {

using stele::Entity;
using stele::Snapshot;
using stele::Value;
using stele::World;

/// A world with four bare entities.
struct FourEntities {
    World world{game_schema()};
    Entity a = world.spawn();
    Entity b = world.spawn();
    Entity c = world.spawn();
    Entity d = world.spawn();

    /// Through a file's bytes and an empty world, so that nothing of the old storage can stay.
    void reload() {
        const Snapshot saved = *stele::from_binary(stele::to_binary(world.snapshot()));
        world.restore(World(game_schema()).snapshot()).value();
        world.restore(saved).value();
    }
};

template <class Query> Entities visited(const Query& query) {
    Entities seen;
    query.each([&](Entity entity, const auto&...) { seen.push_back(entity); });
    return seen;
}

} // namespace test
