// What the tests of containers share: a world with one value in it, and every route that it takes.
#pragma once

#include "types/routes.hpp"

namespace test::containers {

/// The one entity of each world here.
inline constexpr stele::Entity owner{1, 0};

template <class T> stele::Schema schema_of() {
    stele::Schema schema;
    schema.component<T>("It");
    return schema;
}

template <class T> stele::Snapshot saved(T value) {
    stele::World world(schema_of<T>());
    world.spawn(std::move(value));
    return world.snapshot();
}

template <class T> T loaded(const stele::Snapshot& snapshot) {
    stele::World world(schema_of<T>());
    world.restore(*stele::from_bytes(*stele::to_bytes(snapshot))).value();
    CHECK(world.snapshot().hash() == world.full_snapshot().hash());
    return std::move(*world.edit<T>(owner));
}

/// A snapshot whose one value need not be one that the C++ type would have saved.
inline stele::Snapshot edited(const stele::Snapshot& snapshot, const stele::Value& value) {
    stele::World world(snapshot.schema());
    world.restore(snapshot).value();
    world.set(owner, "It", value);
    return world.snapshot();
}

inline stele::Snapshot reread(const stele::Snapshot& snapshot) {
    return *stele::from_json(stele::to_json(snapshot));
}

/// The same for a value that is not a struct.
inline stele::Snapshot with_items(const stele::Snapshot& snapshot,
                                  std::vector<stele::Value> items) {
    return edited(reread(snapshot),
                  stele::Value::object({{"value", stele::Value::list(std::move(items))}}));
}

inline std::string shown(const stele::Snapshot& snapshot) {
    return to_string(*snapshot.get(owner, "It"));
}

/// Takes two versions of a world through a file, JSON, a rollback, a diff, a patch, a merge and
/// SQL.
inline void check_routes(const stele::Schema& schema, const stele::Snapshot& before,
                         const stele::Snapshot& after) {
    stele::World world(schema);
    world.restore(before).value();
    routes::check_every_route(world, [&] { world.restore(after).value(); });
    CHECK(world.full_snapshot().hash() == after.hash());

    // These load over what the object holds already.
    for (const stele::Field& field : schema.find(stele::Role::component, "It")->type.fields()) {
        const stele::Value old = (*before.get(owner, "It"))[field.name];
        CHECK(world.set_field(owner, "It", field.name, old));
        CHECK(world.get_field(owner, "It", field.name) == old);
    }
    CHECK(world.snapshot().hash() == before.hash());
#ifndef STELE_NO_SQLITE
    CHECK(stele::sql(before, "SELECT * FROM It")->rows !=
          stele::sql(after, "SELECT * FROM It")->rows);
#endif
}

} // namespace test::containers
