// Worlds of awkward shapes. They have no other side: run them at two sizes to see how they grow.
#include "ours.hpp"
#include "rows.hpp"

namespace bench {

namespace {

using stele::Entity;
using stele::World;

/// Makes a world, saves and reloads it, changes and compares it, rolls it back, and empties it.
Measured life_of(const stele::Schema& schema, const std::function<void(World&)>& fill) {
    keep_freed_memory(false);
    const auto live = [&] {
        World first(schema);
        fill(first);
        const stele::Snapshot saved = must(stele::from_bytes(must(stele::to_bytes(first))));
        World world(schema);
        must(world.restore(saved));
        const std::vector<Entity> all = world.query<>().entities();
        for (std::size_t i = 1; i < all.size(); i += 100) world.despawn(all[i]);
        require(!stele::diff(saved, world.snapshot()).empty(), "the diff missed the despawns");
        must(world.restore(saved));
        require(world.snapshot().hash() == first.snapshot().hash(), "the world came back changed");
        for (const Entity entity : all) world.despawn(entity);
        require(world.size() == 0, "the world is not empty");
    };
    return {median({time(live), time(live), time(live)}), 0, peak_bytes()};
}

std::string nth(const char* stem, std::size_t number) { return stem + std::to_string(number); }

/// 5,000 at a million, with 20 entities each.
Measured archetypes(const Setup& setup) {
    const std::size_t count = setup.entities / 200;
    stele::Schema schema = reference_schema();
    for (std::size_t bit = 0; bit < 20; ++bit) schema.component(nth("Tag", bit), stele::Type());
    return life_of(schema, [&](World& world) {
        for (std::size_t kind = 0; kind < count; ++kind) {
            stele::Template pattern(world);
            for (std::size_t bit = 0; bit < 20; ++bit) {
                if ((mix(kind) >> bit & 1) != 0) pattern.set_value(nth("Tag", bit));
            }
            pattern.set(position_of(kind)).spawn_many(20);
            require(!world.query<Position>().empty(), "a query missed a table");
        }
    });
}

/// 200 at a million, with 500 pairs each.
Measured relation_types(const Setup& setup) {
    const std::size_t count = 1 + setup.entities / 5000;
    stele::Schema schema = reference_schema();
    for (std::size_t type = 0; type < count; ++type) {
        schema.relation(nth("To", type), stele::Type());
    }
    return life_of(schema, [&](World& world) {
        const std::vector<Entity> ids = world.spawn_many(count * 500, position_of(0));
        for (std::size_t i = 0; i < ids.size(); ++i) {
            world.relation(nth("To", i % count)).add(ids[i], ids[below(ids.size(), mix(i))]);
        }
    });
}

Measured one_target(const Setup& setup) {
    return life_of(reference_schema(), [&](World& world) {
        const Entity target = world.spawn();
        world.spawn_many(setup.entities, stele::PairTo<Likes>(target, {1}));
    });
}

Measured one_source(const Setup& setup) {
    return life_of(reference_schema(), [&](World& world) {
        const Entity source = world.spawn();
        for (const Entity target : world.spawn_many(setup.entities)) {
            world.relation<Likes>().add(source, target, {1});
        }
    });
}

Measured strings(const Setup& setup) {
    return life_of(reference_schema(), [&](World& world) {
        for (std::size_t i = 0; i < setup.entities; ++i) {
            world.spawn(Name{name_of(i).text + std::string(below(40, mix(i)), '.')});
        }
    });
}

/// A tenth as many entities, each replaced ten times over, with a snapshot after each hundredth.
Measured churn(const Setup& setup) {
    return life_of(reference_schema(), [&](World& world) {
        std::vector<Entity> ids = world.spawn_many(setup.entities / 10, position_of(0));
        for (std::size_t i = 0; i < setup.entities; ++i) {
            Entity& seat = ids[below(ids.size(), mix(i))];
            world.despawn(seat);
            seat = world.spawn(position_of(i),
                               stele::PairTo<Likes>(ids[below(ids.size(), mix(i, 1))], {1}));
            if (i % (setup.entities / 100) == 0) (void)world.snapshot();
        }
    });
}

} // namespace

Rows shape_rows() {
    return {
        {"Shape: many archetypes", "", 0, archetypes},
        {"Shape: many relation types", "", 0, relation_types},
        {"Shape: one target, all sources", "", 0, one_target},
        {"Shape: one source, all targets", "", 0, one_source},
        {"Shape: all strings", "", 0, strings},
        {"Shape: churn", "", 0, churn},
    };
}

} // namespace bench
