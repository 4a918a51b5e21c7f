// A restore that fails, at whatever stage, leaves the world and what it carries as they were.
#include "evolve/fishing.hpp"

namespace test::releases::failures {

/// Its adapter loads only zero.
struct Picky {
    int number = 0;
};

} // namespace test::releases::failures

template <> struct stele::Adapter<test::releases::failures::Picky> {
    using Picky = test::releases::failures::Picky;
    static int save(const Picky& picky, Context) { return picky.number; }
    static Result<Picky> load(int number, Context) {
        if (number < 0) throw std::runtime_error("negative");
        if (number != 0) return Error(ErrorCode::not_found, "not zero");
        return Picky{};
    }
};

namespace test::releases::failures {

struct Playing {
    static Schema game() {
        Schema schema = game_schema().set_version(2).component<Picky>("Picky");
        return schema.migration(2, [](Migration& save) -> Result<void> {
            save.despawn(e4);
            if (save.find(e1, "Frozen") == nullptr) return {};
            return stele::Error(ErrorCode::invalid, "too cold");
        });
    }

    World world{game(), {.max_entities = 6, .max_index = 50}};
    /// The same world, to which nothing bad happens.
    World twin{game()};
    /// It has another version of the mod, and one more mod.
    World old =
        loaded(with_mod(with_mod(game_schema().component("Picky", Kind::i64), fishing(2)),
                        Schema::for_module("zoo", 1).component("Cage", {}, {.aspect = "park"})),
               fishing_trip(2));

    Playing() {
        old.add(e2, "Cage");
        for (World* each : {&world, &twin}) {
            load(*each, fishing_trip(1, game()));
            each->add(e3, Picky{});
        }
    }

    void check_that_it_plays_on() {
        CHECK(world.query<Position>().entities() == twin.query<Position>().entities());
        for (World* each : {&world, &twin}) {
            each->query<Position>().batch().add(Frozen{}).apply();
            each->despawn(e1);
        }
        CHECK(saved(world).hash() == saved(twin).hash());
        load(world, fishing_trip(2, game()));
        CHECK(world.snapshot().hash() == fishing_trip(2).hash());
    }
};

TEST_CASE_METHOD(Playing, "a misfit leaves the world as it was", "[evolve]") {
    old.add(e1, "Picky", plain(INT64_MAX));
    CHECK_THAT(refusal(world, saved(old)), mentions("does not fit its new type i32"));
    check_that_it_plays_on();
}

TEST_CASE_METHOD(Playing, "a migration's error leaves the world and the report as they were",
                 "[evolve]") {
    old.add(e1, Frozen{});
    LoadReport report;
    CHECK(failure_in(world, ErrorCode::invalid, [&] {
              return world.restore(saved(old), {.report = &report});
          }) == "the migration of the game to version 2: too cold");
    CHECK(report.empty());
    check_that_it_plays_on();
}

TEST_CASE_METHOD(Playing, "an adapter that fails or throws leaves the world as it was",
                 "[evolve]") {
    old.add(e1, "Picky", plain(1));
    CHECK_THAT(refusal(world, saved(old), ErrorCode::not_found), mentions("of 1v0: not zero"));
    old.set(e1, "Picky", plain(-1));
    CHECK_THROWS_AS(world.restore(saved(old)), std::runtime_error);
    CHECK(saved(world).schema() == saved(twin).schema());
    check_that_it_plays_on();
}

TEST_CASE_METHOD(Playing, "a limit leaves the world as it was", "[evolve]") {
    old.spawn_many(4, Position{});
    CHECK(refusal(world, saved(old), ErrorCode::limit) ==
          "the snapshot has 7 entities, but this world's max_entities is 6");
    old.spawn_many(50, Position{});
    CHECK(refusal(world, saved(old), ErrorCode::limit) ==
          "the snapshot uses slot 58, but this world's max_index is 50");
    check_that_it_plays_on();
}

TEST_CASE("an extend that an adapter fails leaves the mod carried", "[evolve]") {
    const Snapshot trip = fishing_trip();
    World world = loaded(game_schema(), trip);
    Schema mod = Schema::for_module("fishing", 2);
    mod.component<Picky>("Rod").resource("Tide", Kind::string).transient("water").component("Wet");
    mod = removing(mod, {"Wet", "Baits", "Hooked", "Lost"});
    CHECK_THAT(failure_in(world, ErrorCode::not_found, [&] { return world.extend(mod); }),
               mentions("of 1v0: not zero"));
    CHECK_THAT(misuse([&] { (void)world.has<Picky>(e1); }), mentions("is not declared"));
    REQUIRE(world.extend(fishing()));
    CHECK(saved(world).hash() == trip.hash());
}

} // namespace test::releases::failures
