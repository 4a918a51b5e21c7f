// Steps that check a whole world as they go.
#pragma once

#include "support/catch.hpp"

namespace test {

/// The message of the `UsageError` that `action` throws, which must leave the world as it was.
inline std::string misuse_in(const stele::World& world, stele::detail::FunctionRef<void()> action) {
    const std::uint64_t before = world.full_snapshot().hash();
    std::string message = misuse(action);
    CHECK(world.full_snapshot().hash() == before);
    world.check().value();
    return message;
}

/// Saves and loads through a file's bytes and an empty world, so nothing of the old storage stays.
inline void round_trip(stele::World& world) {
    world.check().value();
    const stele::Snapshot saved = *stele::from_bytes(*stele::to_bytes(world.snapshot()));
    world.restore(stele::World(world.schema()).snapshot()).value();
    world.restore(saved).value();
    REQUIRE(world.full_snapshot().hash() == saved.hash());
}

} // namespace test
