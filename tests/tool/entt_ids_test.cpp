// Naming an entity by the id that an EnTT registry has for it.
#include "support/catch.hpp"
#include "support/folder.hpp"

namespace test {

TEST_CASE("the tool finds an entity of a registry by its EnTT id", "[tool]") {
    const Folder folder;
    stele::World world(stele::Schema().resource(
        stele::entt_resource, stele::Type::structure({{"index_bits", stele::TypeKind::u8}})));
    world.despawn(world.spawn());
    world.spawn();
    stele::save(world, folder / "no_bits").value();
    world.set_resource(stele::entt_resource, stele::Value::object({{"index_bits", 20}}));
    stele::Journal::open(folder / "run").value().record(world.snapshot()).value();

    CHECK(folder.run("stele show run entt:1048576").out == "1v1 (EnTT 1048576)\n");
    CHECK_THAT(folder.run("stele history run entt:1048576").out, mentions("1v1 (EnTT 1048576)"));
    CHECK_THAT(folder.run("stele show run entt:0").err, mentions("its slot holds 1v1"));
    for (const std::string words :
         {"run entt:x", "run entt:", "run entt:1048575", "no_bits entt:0"}) {
        CHECK_THAT(folder.run("stele show " + words).err, mentions("is not an entity"));
    }
}

} // namespace test
