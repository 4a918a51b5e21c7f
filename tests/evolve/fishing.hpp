// A mod with a type of every role, and a save that uses them all.
#pragma once

#include "evolve/releases.hpp"

namespace test::releases {

/// Its versions differ in the type of `Rod`, and in the payload of `Baits`.
inline Schema fishing(std::uint32_t version = 1) {
    Schema mod = Schema::for_module("fishing", version);
    mod.component("Rod", version == 1 ? Kind::u8 : Kind::f64);
    mod.component("Wet", {}, {.aspect = "water"});
    mod.relation("Baits", version == 1 ? Type(Kind::string) : Type::optional(Kind::string));
    mod.relation("Hooked", {}, {.on_target_despawn = Cleanup::cascade, .aspect = "water"});
    mod.relation("Lost", {}, {.on_target_despawn = Cleanup::ignore});
    return mod.reader("Bites", "Baits").resource("Tide", Kind::string).input("Cast", Kind::u8);
}

inline Schema with_mod(Schema game, const Schema& mod) {
    game.extend(mod).value();
    return game;
}

inline Schema removing(Schema schema, const Texts& types) {
    for (const std::string& name : types) schema.removed(name);
    return schema;
}

/// 1v0 has a rod and has hooked 2v0. 3v0 baits it, and 4v0 has lost it. All have a `Position`.
inline Snapshot fishing_trip(std::uint32_t version = 1, const Schema& game = game_schema()) {
    World world(with_mod(game, fishing(version)));
    for (const float x : {1.0F, 2.0F, 3.0F, 4.0F}) world.spawn(Position{x, 0});
    world.add(e1, "Rod", plain(version));
    world.add(e2, "Wet");
    world.relation("Hooked").add(e2, e1);
    world.relation("Baits").add(e3, e1, plain("worm"));
    world.relation("Lost").add(e4, e1);
    world.set_resource("Tide", plain("high"));
    return saved(world);
}

} // namespace test::releases
