// How a world grows with its tables and its types.
#include "ours.hpp"
#include "rows.hpp"

namespace bench {

namespace {

using stele::Entity;
using stele::World;

/// A hundred entities, which toggle 24 tags 100,000 times at a million.
struct Toggling {
    static constexpr std::size_t tags = 24;

    explicit Toggling(const Setup& setup) {
        const std::vector<Entity> ids = world.spawn_many(100, position_of(0));
        for (std::size_t i = 0; i < setup.entities / 10; ++i) {
            const Entity entity = ids[below(ids.size(), mix(i))];
            const std::string& tag = names[below(tags, mix(i, 1))];
            world.has(entity, tag) ? world.remove(entity, tag) : world.add(entity, tag);
        }
    }

    stele::Schema schema() {
        stele::Schema made = reference_schema();
        while (names.size() < tags) {
            made.component(names.emplace_back("Tag" + std::to_string(names.size())), stele::Type());
        }
        return made;
    }

    std::vector<std::string> names;
    World world{schema()};
};

Measured toggling(const Setup& setup) {
    keep_freed_memory(false);
    const auto run = [&] { return time([&] { const Toggling played(setup); }); };
    return {median({run(), run(), run()}), 0, peak_bytes()};
}

Measured query_after_toggling(const Setup& setup) {
    const Toggling played(setup);
    World reloaded(played.world.schema());
    must(reloaded.restore(played.world.full_snapshot()));
    const auto query = [](const World& world) {
        Sample sample;
        sample.amount = time_each(1000, [&] {
            world.query<Position>().each([&](const Position& at) { sample.result += bits(at.x); });
        });
        return sample;
    };
    return compare(
        setup, [&] { return query(played.world); }, [&] { return query(reloaded); });
}

/// 10,000 at a million. Each has one entity, which is saved, loaded and found by a query.
Measured many_types(const Setup& setup) {
    keep_freed_memory(false);
    const auto live = [&] {
        std::vector<std::string> names;
        const stele::Type health = reference_schema().find(stele::Role::component, "Health")->type;
        stele::Schema schema;
        for (std::size_t i = 0; i < setup.entities / 100; ++i) {
            schema.component(names.emplace_back("Type" + std::to_string(i)), health);
        }
        World first(schema);
        for (const std::string& name : names) first.add(first.spawn(), name);
        World world(schema);
        must(world.restore(must(stele::from_bytes(must(stele::to_bytes(first))))));
        for (const std::string& name : names) {
            require(world.query<>().with(name).count() == 1, "a query missed its entity");
        }
    };
    return {median({time(live), time(live), time(live)}), 0, peak_bytes()};
}

} // namespace

Rows table_rows() {
    return {
        {"Growth: toggling 24 tags", "", 0, toggling},
        {"Query after toggling 24 tags", "after a reload", 0, query_after_toggling},
        {"Growth: declared types", "", 0, many_types},
    };
}

} // namespace bench
