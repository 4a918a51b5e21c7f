// A game's floating-point modes change nothing that stele writes or reads.
#include "support/catch.hpp"
#include "support/float_modes.hpp"

#include <random>

namespace test::float_modes {

using stele::Snapshot;
using stele::TypeKind;
using stele::Value;
using stele::World;

/// Each of its floats is subnormal, or else has random bits.
Snapshot world_of_reals(std::uint64_t seed) {
    World world(stele::Schema().component<float>("Narrow").component<double>("Wide"));
    std::mt19937_64 random(seed);
    for (int i = 0; i < 200; ++i) {
        const std::uint64_t bits = random();
        const bool tiny = i % 2 == 0;
        world.spawn(
            std::bit_cast<float>(static_cast<std::uint32_t>(tiny ? bits & 0x807F'FFFF : bits)),
            std::bit_cast<double>(tiny ? bits & 0x800F'FFFF'FFFF'FFFF : bits));
    }
    return world.snapshot();
}

/// The value after its type has changed, or "refused".
std::string retyped(TypeKind from, const Value& value, TypeKind to) {
    World old(stele::Schema().component("It", from));
    const stele::Entity entity = old.spawn();
    old.add(entity, "It");
    old.set(entity, "It", Value::object({{"value", value}}));
    World world(stele::Schema().component("It", to));
    if (!world.restore(old.snapshot())) return "refused";
    return to_string(world.get(entity, "It").value()["value"]);
}

TEST_CASE("JSON, diffs and SQL keep every float whatever the processor's modes", "[codec]") {
    const Snapshot before = world_of_reals(1);
    const Snapshot after = world_of_reals(2);
    const auto selected = [&] {
        return to_json(stele::sql(after, "SELECT * FROM Narrow JOIN Wide USING (entity)").value());
    };
    const std::string json = to_json(after);
    const std::string changes = to_json(diff(before, after));
    const std::string rows = selected();

    const OddFloatModes modes;
    CHECK((to_json(after) == json));
    CHECK(stele::from_json(json)->hash() == after.hash());
    CHECK((to_json(diff(before, after)) == changes));
    CHECK(stele::patch(before, stele::changes_from_json(changes).value())->hash() == after.hash());
    CHECK((selected() == rows));
    CHECK(OddFloatModes::are_set());
}

TEST_CASE("a float changes its type in the same way whatever the processor's modes", "[codec]") {
    const OddFloatModes modes;
    CHECK(retyped(TypeKind::f32, -0x1p-149F, TypeKind::f64) == "-1.401298464324817e-45");
    CHECK(retyped(TypeKind::f64, 0x1p-149, TypeKind::f32) == "1e-45");
    CHECK(retyped(TypeKind::f64, 0.7, TypeKind::f32) == "0.7");
    CHECK(retyped(TypeKind::f64, 5e-324, TypeKind::f32) == "refused");
    CHECK(retyped(TypeKind::f64, 5e-324, TypeKind::i32) == "refused");
    CHECK(retyped(TypeKind::f64, -0.0, TypeKind::f32) == "-0.0");
}

} // namespace test::float_modes
