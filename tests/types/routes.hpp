// What the tests of built-in values share.
#pragma once

#include "support/checked.hpp"
#include "support/folder.hpp"

namespace test::routes {

/// A world whose one entity has a `T`, which is called `Part`.
struct OnePart {
    template <class T>
    explicit OnePart(T part, stele::Schema schema = {})
        : world(schema.component<T>("Part")), entity(world.spawn(std::move(part))) {}

    /// Of a run-time type whose one field is `held`.
    OnePart(const stele::Type& type, const stele::Value& held)
        : world(stele::Schema().component("Part", stele::Type::structure({{"held", type}}))),
          entity(world.spawn()) {
        world.set(entity, "Part", stele::Value::object({{"held", held}}));
    }

    [[nodiscard]] std::string text(std::string_view field) const {
        return to_string(world.get_field(entity, "Part", field).value());
    }
    /// The world as it would be with this change.
    stele::Snapshot with(std::string_view field, const stele::Value& value) {
        const stele::Snapshot before = world.snapshot();
        REQUIRE(world.set_field(entity, "Part", field, value));
        stele::Snapshot after = world.snapshot();
        world.restore(before).value();
        return after;
    }
    /// What `held` is after loading a save in which it had another type, or else the error.
    std::string load(const stele::Type& type, const stele::Value& held) {
        const std::uint64_t before = world.snapshot().hash();
        const stele::Result<void> loaded = world.restore(OnePart(type, held).world.snapshot());
        if (loaded) return text("held");
        CHECK(world.full_snapshot().hash() == before);
        return loaded.error().message();
    }

    stele::World world;
    stele::Entity entity;
};

template <class T> struct Holder {
    T held{};
};
template <class T> STELE_FIELDS(Holder<T>, held);

/// Takes the world as it is before and after `change` through a file, JSON, a rollback, a diff, a
/// patch and a merge. The world ends as one that was loaded with the change.
inline void check_every_route(stele::World& world, stele::detail::FunctionRef<void()> change) {
    const stele::Snapshot before = world.snapshot();
    change();
    const stele::Snapshot after = world.snapshot();
    REQUIRE(after.hash() != before.hash());
    world.restore(before).value();
    CHECK(world.full_snapshot().hash() == before.hash());

    CHECK(stele::from_json(to_json(after))->hash() == after.hash());
    const auto changes = stele::changes_from_json(to_json(diff(before, after))).value();
    CHECK(patch(before, changes)->hash() == after.hash());
    CHECK(patch(after, changes, {.reverse = true})->hash() == before.hash());
    CHECK(merge(before, before, after)->world->hash() == after.hash());

    const Folder folder;
    stele::save(after, folder / "world.stele").value();
    world.restore(stele::load(folder / "world.stele").value()).value();
    CHECK(world.snapshot().hash() == after.hash());
    round_trip(world);
}

#ifndef STELE_NO_SQLITE
/// The first cell of the answer.
inline stele::Value ask(stele::World& world, std::string_view query) {
    return stele::sql(world.snapshot(), query).value().rows.at(0).at(0);
}
#endif

} // namespace test::routes
