#include "release.hpp"

namespace rpg {

stele::Schema fishing() {
    stele::Schema mod = stele::Schema::for_module("fishing", 1);
    mod.component("Angler", stele::Type::structure({{"caught", stele::TypeKind::u16}}));
    return mod;
}

void go_fishing(stele::World& world) {
    world.query<>().with("Position").each([&](stele::Entity hero) {
        const stele::Value caught = world.get_field(hero, "Angler", "caught").value_or(0);
        world.set(hero, "Angler", stele::Value::object({{"caught", caught.as_int() + 1}}));
    });
}

} // namespace rpg
