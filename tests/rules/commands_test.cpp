#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::buffers {

TEST_CASE_METHOD(FourEntities, "a command buffer queues by hand, overwrites included",
                 "[deferring]") {
    world.set(a, Position{1, 1});
    world.set(b, Frozen{});
    stele::Commands commands(world);
    const Entity ghost = commands.spawn(Name{"ghost"});
    commands.set(a, Position{2, 2});
    commands.add(a, Position{3, 3});
    commands.add(ghost, "Note", Value::object({{"value", "boo"}}));
    commands.remove(b, "Frozen");
    CHECK(commands.relation<Likes>().add(ghost, a, {1}).queued());
    commands.relation("ChildOf").add(d, c);
    commands.despawn(c);
    CHECK(commands.size() == 8);
    CHECK((!world.locked() && world.get<Position>(a)->x == 1 && world.alive(c)));
    CHECK((world.get<Name>(ghost)->text == "ghost" && world.query<Name>().empty()));

    stele::Commands moved(std::move(commands));
    {
        const stele::Lock lock = world.lock();
        moved.apply();
        CHECK((moved.size() == 0 && world.alive(c)));
    }
    round_trip(world);
    CHECK((world.get<Position>(a)->x == 2 && !world.has<Frozen>(b) && !world.alive(d)));
    CHECK(world.get_field(ghost, "Note", "value") == Value("boo"));
    CHECK(world.relation<Likes>().has(ghost, a));
}

TEST_CASE_METHOD(FourEntities, "a buffer's command does not reach a slot's new tenant",
                 "[commands]") {
    stele::Commands commands(world);
    commands.set(a, Position{});
    commands.remove<Frozen>(a);
    commands.relation<Likes>().add(b, a, {});
    commands.relation<Needs>().remove_sources(a);
    commands.relation<Needs>().remove_targets(a);
    commands.despawn(a);
    world.despawn(a);
    const Entity tenant = world.spawn(Frozen{});
    REQUIRE(tenant.index() == a.index());
    world.relation<Needs>().add(tenant, tenant);
    const Snapshot before = world.snapshot();
    commands.apply();
    CHECK(world.snapshot().hash() == before.hash());
    round_trip(world);
}

TEST_CASE_METHOD(FourEntities, "a buffer's spawn bars snapshots, and dies if the buffer is dropped",
                 "[commands]") {
    const Snapshot past = world.snapshot();
    Entity ghost;
    {
        stele::Commands commands(world);
        ghost = commands.spawn(Position{});
        commands.despawn(a);
        CHECK_THAT(misuse([&] { (void)world.snapshot(); }), mentions("spawn of 5v0 waits"));
        CHECK_THAT(misuse([&] { (void)world.restore(past); }), mentions("spawn of 5v0 waits"));
        CHECK(world.check());
    }
    CHECK((!world.alive(ghost) && !world.has<Position>(ghost) && world.alive(a)));
    round_trip(world);
    CHECK(world.spawn() == Entity(5, 1));
}

TEST_CASE_METHOD(FourEntities, "a change that names a buffer's spawn joins that buffer",
                 "[commands]") {
    world.set(a, Position{});
    const auto children = world.relation<ChildOf>();
    stele::Commands commands(world);
    const Entity parent = commands.spawn(Position{});
    Entity child = a;
    SECTION("directly") { CHECK(world.relation<ChildOf>().add(a, parent).queued()); }
    SECTION("under a lock") {
        world.query<Position>().each([&](Position&) { world.relation<ChildOf>().add(a, parent); });
    }
    SECTION("as a spawn's pair") { child = world.spawn(stele::PairTo<ChildOf>(parent)); }
    SECTION("as a batch's pair") {
        CHECK(world.query<Position>().batch().add(stele::PairTo<ChildOf>(parent)).apply() == 1);
    }
    SECTION("from another buffer") {
        stele::Commands other(world);
        child = other.spawn(stele::PairTo<ChildOf>(parent));
        other.apply();
    }
    CHECK((children.size() == 0 && commands.size() == 2));
    CHECK_FALSE(world.query<Position>().contains(parent));
    world.check().value();
    commands.apply();
    CHECK(listed(children.sources(parent)) == Entities{child});
    round_trip(world);
}

TEST_CASE_METHOD(FourEntities, "a set of what a buffer's spawn holds undoes no later edit",
                 "[commands]") {
    stele::Commands commands(world);
    const Entity ghost = commands.spawn(Health{false, 1}, Position{});
    commands.remove<Position>(ghost);
    CHECK(world.set(ghost, Health{false, 10}));
    world.edit<Health>(ghost)->hp += 5;
    CHECK(world.set(ghost, Position{2, 0}).queued());
    commands.apply();
    CHECK(world.get<Health>(ghost)->hp == 15);
    CHECK(world.get<Position>(ghost)->x == 2);
}

TEST_CASE_METHOD(FourEntities, "a buffer from before a restore cannot be applied", "[commands]") {
    const Snapshot past = world.snapshot();
    stele::Commands commands(world);
    commands.despawn(world.spawn());
    world.restore(past).value();
    const Entity same_id = world.spawn();
    commands.add<Frozen>(a);
    CHECK_THAT(misuse([&] { commands.apply(); }), mentions("begun before a restore"));
    commands.clear();
    commands.add<Frozen>(a);
    commands.apply();
    CHECK((world.alive(same_id) && world.has<Frozen>(a)));
}

TEST_CASE_METHOD(FourEntities, "a pair waits for a spawn that is later in the same queue",
                 "[commands]") {
    stele::Commands first(world);
    stele::Commands second(world);
    const Entity parent = second.spawn();
    const Entity child = first.spawn(stele::PairTo<ChildOf>(parent));
    first.relation<ChildOf>().add(a, parent);
    {
        const stele::Lock lock = world.lock();
        first.apply();
        second.apply();
    }
    CHECK(listed(world.relation<ChildOf>().sources(parent)) == Entities{child, a});
    round_trip(world);
}

/// Counts the objects of its kind, and those that were ever at a wrong address or destroyed twice.
template <bool Copyable> struct alignas(128) Counted {
    static inline int living = 0;
    static inline int faults = 0;
    int number = 0;
    const Counted* self = this;

    Counted(int given = 0) : number(given) {
        ++living;
        if (reinterpret_cast<std::uintptr_t>(this) % 128 != 0) ++faults;
    }
    Counted(const Counted& other)
        requires Copyable
        : Counted(other.number) {}
    Counted(Counted&& other) noexcept : Counted(std::exchange(other.number, -1)) {}
    Counted& operator=(Counted&& other) noexcept {
        number = std::exchange(other.number, -1);
        return *this;
    }
    ~Counted() {
        --living;
        if (std::exchange(self, nullptr) != this) ++faults;
    }
};
template <bool Copyable> STELE_FIELDS(Counted<Copyable>, number, transient(self));
using Unique = Counted<false>;
using Common = Counted<true>;

struct Census {
    World world{
        stele::Schema().component<Unique>("Unique").component<Common>("Common").component<Frozen>(
            "Frozen")};

    /// The numbers in row order. No other object may be left, but for `elsewhere`.
    template <class T> std::vector<int> numbers(int elsewhere = 0) {
        std::vector<int> found;
        world.query<const T>().each([&](const T& each) { found.push_back(each.number); });
        CHECK(T::living - elsewhere == std::ssize(found));
        CHECK(T::faults == 0);
        return found;
    }
};

TEST_CASE_METHOD(Census, "queues move and destroy move-only, over-aligned components exactly once",
                 "[deferring]") {
    const Entities bare = world.spawn_many(3, Frozen{});
    {
        const stele::Lock lock = world.lock();
        world.set(world.spawn(Unique(0)), Unique(1));
        world.add(bare[0], Unique(2));
        world.add(bare[0], Unique(-2));
        world.despawn(bare[1]);
        world.add(bare[1], Unique(-3));
        CHECK(Unique::living == 4);
    }
    CHECK(numbers<Unique>() == std::vector{2, 1});

    stele::Commands commands(world);
    for (int i = 0; i < 100; ++i) commands.spawn(Unique(i));
    CHECK(Unique::living == 102);
    commands.clear();
    commands.set(bare[0], Unique(3));
    commands.spawn(Unique(4));
    commands.apply();
    world.query<Frozen>().without<Unique>().par_each(
        [](stele::JobCommands& job, Frozen&) { job.spawn(Unique(5)); });
    round_trip(world);
    CHECK(numbers<Unique>() == std::vector{3, 1, 4, 5});
    world = World(stele::Schema());
    CHECK(Unique::living == 0);
}

TEST_CASE_METHOD(Census, "a template copies its components and moves per-index ones, exactly once",
                 "[templates]") {
    {
        stele::Template both(world);
        both.set(Common(0)).set(Common(7)).set_value("Unique", Value::object({{"number", 9}}));
        const auto counting = [](std::size_t i) { return Unique(static_cast<int>(i)); };
        both.spawn_many(2, counting);
        both.spawn(Common(8));
        CHECK(numbers<Common>(1) == std::vector{7, 7, 8});
        const stele::Lock lock = world.lock();
        both.spawn_many(2, counting);
        both.spawn_many(2);
    }
    CHECK(numbers<Unique>() == std::vector{0, 1, 9, 0, 1, 9, 9});
    CHECK(numbers<Common>() == std::vector{7, 7, 8, 7, 7, 7, 7});
}

TEST_CASE_METHOD(Census, "a batch constructs, moves and destroys each component exactly once",
                 "[batches]") {
    world.spawn(Unique(1));
    world.spawn(Unique(2), Common(2));
    world.query<Unique>().batch().add(Common(5), stele::IfPresent::preserve).apply();
    CHECK(numbers<Common>() == std::vector{2, 5});
    {
        const stele::Lock lock = world.lock();
        world.query<Unique>()
            .batch()
            .add(Common(6), stele::IfPresent::replace)
            .add(Frozen{})
            .apply();
    }
    CHECK(numbers<Common>() == std::vector{6, 6});
    CHECK(numbers<Unique>() == std::vector{2, 1});
    world.query<Unique>().batch().remove<Common>().apply();
    CHECK(numbers<Common>().empty());
    world.query<Unique>().truncate(1);
    CHECK(numbers<Unique>() == std::vector{2});
}

TEST_CASE_METHOD(FourEntities, "a queued spawn whose cascading target has died leaves no orphan",
                 "[despawning][commands]") {
    using stele::PairTo;
    world.despawn(d);
    world.set(b, Position{});
    stele::Lock lock = world.lock();
    world.despawn(a);
    const Entity child = world.spawn(PairTo<ChildOf>(a));
    const Entity grandchild = world.spawn(PairTo<ChildOf>(child));
    const Entity fan = world.spawn(PairTo<Likes>(a, {}));
    const Entity never_had_one = world.spawn(PairTo<ChildOf>(d));
    world.query<Position>().par_each(
        [&](stele::JobCommands& job, Position&) { job.spawn(PairTo<ChildOf>(a)); });
    lock.release();
    CHECK((!world.alive(child) && !world.alive(grandchild)));
    CHECK((world.alive(fan) && world.alive(never_had_one) && world.size() == 4));
    round_trip(world);
}

} // namespace test::buffers
