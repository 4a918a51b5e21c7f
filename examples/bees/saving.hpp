// All that the game adds to have saves, diffs and replay.
#pragma once

// clang-format off
#include "game.hpp"

#include <stele/entt.hpp>
#include <stele/stele.hpp>

STELE_FIELDS(Name, text);
STELE_FIELDS(Position, x, y);
STELE_FIELDS(Flower, nectar);
STELE_FIELDS(Bee, flower, load);
STELE_FIELDS(Hive, honey, dice);
STELE_FIELDS(Wind, dx);

inline stele::EnttBridge<> bridge_to(entt::registry& registry) {
    stele::EnttBridge bridge(registry);
    bridge.component<Name>("Name").component<Position>("Position").component<Bee>("Bee");
    bridge.component<Resting>("Resting").component<Flower>("Flower").was("Blossom");
    bridge.resource<Hive>("Hive").input<Wind>("Wind").transient<Sprite>();
    bridge.group<Bee, Position>(entt::get<>, entt::exclude<Resting>);

    bridge.set_version(2).migration(2, [](stele::Migration& save) {  // version 1 counted in drops of ten
        save.each("Flower", [](stele::Entity, stele::Value& flower) { flower["nectar"] = flower["nectar"].as_int() * 10; });
    });
    return bridge;
}
// clang-format on
