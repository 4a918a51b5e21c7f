#include "support/checked.hpp"

#include <algorithm>

namespace test::value_adapters {

struct Percent {
    int value = 0;
};

inline int saves = 0;
inline int loads = 0;

} // namespace test::value_adapters

template <> struct stele::Adapter<test::value_adapters::Percent> {
    static constexpr bool depends_only_on_value = true;

    static int save(test::value_adapters::Percent percent, Context) {
        ++test::value_adapters::saves;
        return percent.value;
    }
    static test::value_adapters::Percent load(int saved, Context) {
        ++test::value_adapters::loads;
        return {std::min(saved, 100)};
    }
};

namespace test::value_adapters {

enum class Ground : std::uint8_t { wet = 1, lit = 2 };
STELE_FLAGS(Ground, wet, lit);

struct Charge {
    Percent level;
};
STELE_FIELDS(Charge, level);
struct Trusts {
    Percent level;
};
STELE_FIELDS(Trusts, level);
struct Fields {
    stele::Paged<Percent> growth;
};
STELE_FIELDS(Fields, growth);

TEST_CASE("an adapter that depends only on its value runs only for the pages that changed") {
    stele::World world(stele::Schema().component<Charge>("Charge"),
                       {.check_stale_writes = false, .snapshots_end_references = true});
    const stele::Entity first = world.spawn(Charge{});
    for (int i = 0; i < 3000; ++i) world.spawn(Charge{});
    const stele::Snapshot before = world.snapshot();
    const auto saves_in_a_snapshot = [&] {
        saves = 0;
        (void)world.snapshot();
        return saves;
    };
    CHECK(saves_in_a_snapshot() == 0);
    world.edit<Charge>(first)->level.value = 5;
    CHECK(saves_in_a_snapshot() == 1024);
    loads = 0;
    world.restore(before).value();
    CHECK(loads == 1024);
    CHECK(saves_in_a_snapshot() == 1024);
    CHECK(saves_in_a_snapshot() == 0);
}

TEST_CASE("a snapshot has what an adapter made of the loaded value, wherever that is") {
    stele::Schema schema;
    schema.component<Charge>("Charge").resource<Fields>("Fields");
    schema.relation<Trusts>("Trusts").reader<Trusts>("gossip");
    const auto snapshot_with = [&](int level) {
        stele::World source(schema);
        const stele::Entity one = source.spawn(Charge{{level}});
        source.relation<Trusts>().add(one, source.spawn(), Trusts{{level}});
        source.edit_resource<Fields>().growth = stele::Paged<Percent>(3000, {level});
        return source.snapshot();
    };
    stele::World world(schema, {.check_stale_writes = GENERATE(false, true)});
    for (int round = 0; round < 2; ++round) {
        world.restore(snapshot_with(150)).value();
        world.check().value();
        CHECK(world.snapshot().hash() == snapshot_with(100).hash());
    }
}

TEST_CASE("a snapshot has what a load made of the pages of a list that it rewrote") {
    stele::World world(stele::Schema().resource<stele::Paged<Ground>>("Map"));
    world.edit_resource<stele::Paged<Ground>>() = stele::Paged<Ground>(3000, Ground::wet);
    std::string json = to_json(world.snapshot());
    json.replace(json.rfind(R"(["wet"])"), 7, "[3]");
    world.restore(stele::from_json(json).value()).value();
    CHECK((world.resource<stele::Paged<Ground>>()[2999] == Ground{3}));
    CHECK(world.snapshot().hash() == world.full_snapshot().hash());
}

} // namespace test::value_adapters
