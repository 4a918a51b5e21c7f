// Saves of one release of a game, and worlds of another.
#pragma once

#include "support/checked.hpp"
#include "support/game.hpp"

namespace test::releases {

using stele::Cleanup;
using stele::Entity;
using stele::ErrorCode;
using stele::LoadReport;
using stele::Migration;
using stele::Result;
using stele::Role;
using stele::Schema;
using stele::Snapshot;
using stele::Type;
using stele::Value;
using stele::World;
using Kind = stele::TypeKind;
using Texts = std::vector<std::string>;

/// The first entities of a new world.
inline constexpr Entity e1{1, 0}, e2{2, 0}, e3{3, 0}, e4{4, 0};

inline Schema release(std::uint32_t version) { return Schema().set_version(version); }

inline Value object(std::vector<Value::Member> members) {
    return Value::object(std::move(members));
}
inline Value list(std::vector<Value> items) { return Value::list(std::move(items)); }
/// The value of a type that is not a struct.
inline Value plain(Value value) { return object({{"value", std::move(value)}}); }

inline World world_of(const Schema& schema, std::size_t entities) {
    World world(schema);
    for (; entities != 0; --entities) world.spawn();
    return world;
}

/// Through a file's bytes, so that it shares nothing with the world.
inline Snapshot saved(World& world) {
    world.check().value();
    return *stele::from_bytes(*stele::to_bytes(world.snapshot()));
}

/// A save whose one entity has the component `Box`.
inline Snapshot boxed(const Type& type, const Value& value, std::uint32_t version = 1) {
    World world = world_of(release(version).component("Box", type), 1);
    world.add(e1, "Box", value);
    return saved(world);
}

/// Restores, checks the world, and returns the text of the report.
inline std::string load(World& world, const Snapshot& save, stele::RestoreOptions options = {}) {
    LoadReport report;
    options.report = &report;
    const Snapshot evolved = world.evolve(save, options).value();
    world.restore(save, options).value();
    CHECK(world.full_snapshot().hash() == evolved.hash());
    CHECK(stele::from_bytes(*stele::to_bytes(evolved))->schema() == saved(world).schema());
    return to_text(report);
}

inline World loaded(const Schema& schema, const Snapshot& save) {
    World world(schema);
    load(world, save);
    return world;
}

/// The message of an error with this code, after which the world must be as it was.
inline std::string failure_in(World& world, ErrorCode code,
                              stele::detail::FunctionRef<Result<void>()> action) {
    const Snapshot before = world.full_snapshot();
    const Schema declared = world.schema();
    const Texts aspects = world.aspects();
    const Result<void> outcome = action();
    if (outcome) return failure(outcome);
    CHECK(outcome.error().code() == code);
    CHECK(failure(world.check()) == "(it succeeded)");
    CHECK(world.snapshot().hash() == before.hash());
    CHECK(world.snapshot().schema() == before.schema());
    CHECK(world.schema() == declared);
    CHECK(world.aspects() == aspects);
    return failure(outcome);
}

inline std::string refusal(World& world, const Snapshot& save,
                           ErrorCode code = ErrorCode::schema_mismatch) {
    return failure_in(world, code, [&] { return world.restore(save); });
}

inline std::string refusal(const Schema& schema, const Snapshot& save,
                           ErrorCode code = ErrorCode::schema_mismatch) {
    World world = world_of(schema, 2);
    return refusal(world, save, code);
}

inline std::string text_of(const World& world, Entity entity, std::string_view component) {
    const std::optional<Value> value = world.get(entity, component);
    return value ? to_string(*value) : "(none)";
}

inline Texts texts_of(const std::vector<Value>& values) {
    Texts texts;
    texts.reserve(values.size());
    for (const Value& value : values) texts.push_back(to_string(value));
    return texts;
}

} // namespace test::releases
