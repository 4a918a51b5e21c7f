// Steps that also assert what they must leave as it was.
#pragma once

#include "world/fixture.hpp"

namespace test::checked {

/// The message of the `UsageError` that `action` throws, before it has changed the world.
inline std::string misuse(const World& world, stele::detail::FunctionRef<void()> action) {
    const std::uint64_t before = world.full_snapshot().hash();
    std::string message = test::misuse(action);
    CAPTURE(message);
    CHECK(world.full_snapshot().hash() == before);
    world.check().value();
    return message;
}

/// `FourEntities::reload` for a world of any schema.
inline void reload(World& world) {
    world.check().value();
    const Snapshot saved = *stele::from_binary(stele::to_binary(world.snapshot()));
    world.restore(World(world.schema()).snapshot()).value();
    world.restore(saved).value();
    REQUIRE(world.full_snapshot().hash() == saved.hash());
}

} // namespace test::checked
