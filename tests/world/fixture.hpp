#pragma once

#include "support/checked.hpp"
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
};

template <class Query> Entities visited(const Query& query) {
    Entities seen;
    query.each([&](Entity entity, const auto&...) { seen.push_back(entity); });
    return seen;
}

} // namespace test
