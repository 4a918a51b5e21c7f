#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::locals {

struct Boxed {
    Entity inside;
};

} // namespace test::locals

template <> struct stele::Adapter<test::locals::Boxed> {
    static Entity save(const test::locals::Boxed& box, Context) { return box.inside; }
    static Result<test::locals::Boxed> load(Entity inside, Context) {
        return test::locals::Boxed{inside};
    }
};

namespace test::locals {

using stele::PairTo;

// clang-format off
struct Via { Entity door; };  STELE_FIELDS(Via, door);
struct Nest {
    std::optional<Entity> maybe{};
    std::variant<int, Via> either{};
    std::map<Entity, int> keys{};
    std::array<Entity, 2> both{};
    stele::Paged<Entity> many{};
};
STELE_FIELDS(Nest, maybe, either, keys, both, many);
// clang-format on

struct Spark : FourEntities {
    Entity spark = world.spawn_local();
    std::string id = to_string(spark);
    Value door = Value::object({{"door", spark}});

    Spark() {
        stele::Schema more;
        more.component<Via>("Via").relation<Via>("Via").resource<Via>("Via").reader<Via>("doors");
        more.component<Nest>("Nest").component<Boxed>("Boxed");
        more.component("Script", stele::Type::list(stele::TypeKind::entity));
        world.extend(more).value();
        world.set(a, Via{});
        world.set(a, Nest{.many = stele::Paged<Entity>(3000)});
        world.relation<Via>().add(a, b, {});
    }

    void refuses(const std::string& type, stele::detail::FunctionRef<void()> action) {
        CHECK_THAT(misuse_in(world, action), mentions(type) && mentions(id));
    }
};

TEST_CASE_METHOD(Spark, "another world's local entity is refused as well", "[local-entities]") {
    World other(world.schema());
    const Entity owner = other.spawn(Via{});
    CHECK_THAT(misuse_in(other, [&] { other.set(owner, Via{spark}); }), mentions(id));
    other.edit<Via>(owner)->door = spark;
    CHECK_THAT(misuse([&] { (void)other.snapshot(); }), mentions("Via of 1v0") && mentions(id));
}

TEST_CASE_METHOD(Spark, "a local entity has only transient types", "[local-entities]") {
    refuses("Frozen", [&] { world.add<Frozen>(spark); });
    refuses("Glow", [&] { world.set(spark, "Glow", {}); });
    refuses("Likes", [&] { world.relation<Likes>().add(spark, a, {}); });
    refuses("Frozen", [&] { stele::Commands(world).add<Frozen>(spark); });
    const auto saved = mentions("a local entity cannot have Frozen");
    CHECK_THAT(misuse_in(world, [&] { world.spawn_local(Frozen{}); }), saved);
    CHECK_THAT(misuse_in(world, [&] { stele::Commands(world).spawn_local(Frozen{}); }), saved);
    CHECK_THAT(misuse_in(world, [&] { stele::Template(world).set(Frozen{}).local().spawn(); }),
               saved);
    CHECK(world.local_size() == 1);
}

TEST_CASE_METHOD(Spark, "a saved relation cannot target a local entity", "[local-entities]") {
    const PairTo<ChildOf> pair(spark);
    refuses("ChildOf of 1v0", [&] { world.relation<ChildOf>().add(a, spark); });
    refuses("Remembers", [&] { world.relation("Remembers").set(a, spark); });
    refuses("ChildOf", [&] { world.spawn(pair); });
    refuses("ChildOf", [&] { stele::Template(world).set_pair("ChildOf", spark).spawn(); });
    refuses("ChildOf", [&] { world.query<>().batch().add(pair).apply(); });
    refuses("ChildOf", [&] { stele::Commands(world).spawn(pair); });
    refuses("ChildOf", [&] { world.shared_relation<ChildOf>().add(0, a, spark); });
    refuses("ChildOf",
            [&] { world.query<>().par_each([&](stele::JobCommands& job) { job.spawn(pair); }); });
}

TEST_CASE_METHOD(Spark, "a saved value that names a local entity is refused at once",
                 "[local-entities]") {
    const Via via{spark};
    refuses("Via", [&] { world.spawn(via); });
    refuses("Via", [&] { world.spawn_many(2, via); });
    refuses("Via of 2v0", [&] { world.add(b, via); });
    refuses("Via of 1v0", [&] { world.query<>().each([&] { world.set(a, via); }); });
    refuses("Via of 1v0", [&] { world.relation<Via>().set(a, b, via); });
    refuses("Via", [&] { world.spawn(PairTo<Via>(a, via)); });
    refuses("Via of 1v0", [&] { stele::Commands(world).set(a, via); });
    refuses("Via", [&] { world.query<>().without<Via>().batch().add(via).apply(); });
    refuses("Via", [&] {
        stele::Template(world).spawn_many(3, [&](std::size_t i) { return i == 2 ? via : Via{}; });
    });

    refuses("Via of 1v0", [&] { world.set(a, "Via", door); });
    refuses("Via of 1v0", [&] { world.set_field(a, "Via", "door", spark); });
    refuses("Via of 1v0", [&] { world.relation("Via").set_field(a, b, "door", spark); });
    refuses("Via", [&] { world.set_resource("Via", door); });
    refuses("Via", [&] { world.set_resource_field("Via", "door", spark); });
    refuses("Via", [&] { stele::Template(world).set_value("Via", door).spawn(); });
    refuses("Script", [&] {
        world.set(a, "Script", Value::object({{"value", Value::list({b, spark})}}));
    });

    refuses("Bag", [&] { world.set(a, Bag{{b, spark}, {}}); });
    for (const Nest& nest : {Nest{.maybe = spark}, Nest{.either = via}, Nest{.keys = {{spark, 1}}},
                             Nest{.both = {a, spark}}, Nest{.many = {a, spark}}}) {
        refuses("Nest of 1v0", [&] { world.set(a, nest); });
    }
}

TEST_CASE_METHOD(Spark, "an edit or an adapter that names a local entity fails the next snapshot",
                 "[local-entities]") {
    const Snapshot past = world.snapshot();
    std::string place = "Via of 1v0";
    // clang-format off
    SECTION("edit") { world.edit<Via>(a)->door = spark; }
    SECTION("query") { world.query<Via>().each([&](Via& via) { via.door = spark; }); }
    SECTION("payload") { world.relation<Via>().edit_payloads(a)[0].door = spark; }
    SECTION("resource") { world.edit_resource<Via>().door = spark; place = "Via"; }
    SECTION("Paged") { world.edit<Nest>(a)->many.edit(2500) = spark; place = "Nest of 1v0"; }
    SECTION("adapter") { world.set(b, Boxed{spark}); place = "Boxed of 2v0"; }
    // clang-format on
    SECTION("queued spawn") {
        const stele::Lock lock = world.lock();
        world.edit<Via>(world.spawn(Via{}))->door = spark;
        place = "Via of 5v0";
    }
    SECTION("unread event") {
        world.relation<Via>().edit(a, b)->door = spark;
        world.relation<Via>().remove(a, b);
        place = "an unread event of doors: Via of 1v0";
    }
    world.despawn(spark);
    const auto named = mentions(place + " is saved, so it cannot name the local entity " + id);
    CHECK_THAT(misuse([&] { (void)world.snapshot(); }), named);
    CHECK_THAT(misuse([&] { (void)world.snapshot(); }), named);
    CHECK_THAT(misuse([&] { (void)world.full_snapshot(); }), named);
    CHECK_THAT(failure(world.check()), named);
    world.restore(past).value();
    CHECK(world.full_snapshot().hash() == past.hash());
}

TEST_CASE_METHOD(Spark, "a large list made from a value is searched too", "[local-entities]") {
    Nest nest{.many = stele::Paged<Entity>(3000)};
    nest.many.edit(2000) = spark;
    *world.edit<Nest>(a) = *stele::from_value<Nest>(stele::to_value(nest));
    CHECK_THAT(misuse([&] { (void)world.snapshot(); }), mentions("Nest of 1v0") && mentions(id));
}

} // namespace test::locals
