// Types that are larger than the stack.
#include "support/allocations.hpp"
#include "support/catch.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace test::large {

using stele::Entity;
using stele::World;

/// Twice the stack that the tests have.
constexpr std::size_t size = std::size_t{1} << 20;

// clang-format off
struct Terrain { int id = 3; std::array<std::uint64_t, size / 8> cells{}; };   STELE_FIELDS(Terrain, id, cells);
struct Sealed { Terrain inside; };
struct Coded { int id = 0; };
struct Odd { explicit Odd(int given = 1) : id(given) {} int id; };             STELE_FIELDS(Odd, id);
struct Made { explicit Made(int id) { inside.id = id; } Terrain inside; };
struct Spot { int x = 0, y = 0; };                                             STELE_FIELDS(Spot, x, y);
struct Atlas {
    std::vector<Terrain> list;
    stele::Paged<Terrain> paged;
    std::map<int, Terrain> by_id;
    std::optional<Terrain> maybe;
    std::variant<int, Odd, Terrain> either, other;
    std::shared_ptr<const Terrain> shared;
    std::map<int, std::tuple<int, std::variant<Made, int>>> made;
    Sealed sealed;
    Coded coded;
    Terrain cache[1];
};
STELE_FIELDS(Atlas, list, paged, by_id, maybe, either, other, shared, made, sealed, coded, transient(cache));
// clang-format on

} // namespace test::large

template <> struct stele::Adapter<test::large::Sealed> {
    static int save(const test::large::Sealed& sealed, Context) { return sealed.inside.id; }
    static Result<test::large::Sealed> load(int id, Context) {
        const auto sealed = std::make_unique<test::large::Sealed>();
        sealed->inside.id = id;
        return *sealed;
    }
};

template <> struct stele::Adapter<test::large::Made> {
    static int save(const test::large::Made& made, Context) { return made.inside.id; }
    static Result<test::large::Made> load(int id, Context) {
        return *std::make_unique<test::large::Made>(id);
    }
};

template <> struct stele::Adapter<test::large::Coded> {
    using Terrain = test::large::Terrain;
    static Terrain save(test::large::Coded coded, Context) { return {coded.id}; }
    static test::large::Coded load(const Terrain& saved, Context) { return {saved.id}; }
};

namespace test::large {

/// On Windows the test's own stack is no larger than a `Terrain`.
void on_small_stack(std::function<void()> action) {
#ifdef _WIN32
    action();
#else
    std::exception_ptr thrown;
    std::function<void()> guarded = [&] {
        try {
            action();
        } catch (...) {
            thrown = std::current_exception();
        }
    };
    const auto run = [](void* call) -> void* {
        (*static_cast<std::function<void()>*>(call))();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size / 2);
    // A large frame must not leap into other memory.
    pthread_attr_setguardsize(&attributes, 32 * size);
    pthread_t thread{};
    REQUIRE(pthread_create(&thread, &attributes, run, &guarded) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    if (thrown) std::rethrow_exception(thrown);
#endif
}

stele::Schema schema() {
    stele::Schema made;
    made.component<Terrain>("Terrain").component<Spot>("Spot").component<Atlas>("Atlas");
    made.resource<Terrain>("Ground").input<Terrain>("Paint");
    return made;
}

std::unique_ptr<Terrain> terrain(int id) {
    auto made = std::make_unique<Terrain>();
    made->id = id;
    return made;
}

std::vector<int> ids(const World& world) {
    std::vector<int> found;
    world.query<const Terrain>().each([&](const Terrain& each) { found.push_back(each.id); });
    std::ranges::sort(found);
    return found;
}

/// Through a world or a command buffer.
template <class Target> void put_in_every_way(World& world, Target& target) {
    const std::unique_ptr<const Terrain> kept = terrain(1);
    target.template add<Terrain>(world.spawn());
    target.add(world.spawn(), *kept);
    target.template add<Terrain>(world.spawn(), *terrain(2));
    target.set(world.spawn(*kept), std::move(*terrain(4)));
    target.spawn(Spot{}, std::move(*terrain(5)));
    target.template spawn<Terrain, Spot>(*terrain(6), Spot{});
}

TEST_CASE("a large component is added, set and spawned off the stack", "[types]") {
    on_small_stack([] {
        World direct(schema());
        put_in_every_way(direct, direct);
        World locked(schema());
        {
            const stele::Lock lock = locked.lock();
            put_in_every_way(locked, locked);
        }
        World buffered(schema());
        stele::Commands commands(buffered);
        put_in_every_way(buffered, commands);
        commands.apply();
        for (const World* world : {&direct, &locked, &buffered}) {
            CHECK(ids(*world) == std::vector{1, 2, 3, 4, 5, 6});
        }
    });
}

TEST_CASE("templates and batches keep a large component off the stack", "[types]") {
    on_small_stack([] {
        World world(schema());
        world.spawn(Spot{});
        world.query<const Spot>().batch().add(*terrain(1)).apply();
        world.spawn_many(2, *terrain(2));
        stele::Template hill(world);
        hill.set(Spot{}, *terrain(3)).spawn();
        hill.spawn(*terrain(4));
        hill.spawn_many(2, [](std::size_t i) { return Terrain{5 + static_cast<int>(i)}; });
        CHECK(ids(world) == std::vector{1, 2, 2, 3, 4, 5, 6});
    });
}

TEST_CASE("a large component can be copied from the table that it joins", "[types]") {
    World world(schema());
    Entity last;
    CHECK(largest_allocation_in([&] { last = world.spawn(*terrain(8)); }) < 2 * size);
    world.add(world.spawn(), *world.get<Terrain>(last));
    last = world.spawn(*world.get<Terrain>(last));
    CHECK(ids(world) == std::vector{8, 8, 8});
}

struct Wide {
    int x = 0, y = 0;
    std::array<char, 20000> rest{};
};
STELE_FIELDS(Wide, x, y, rest);

TEST_CASE("a large component can be given in braces", "[types]") {
    World world(schema().component<Wide>("Wide"));
    const Entity entity = world.spawn<Wide, Spot>({1, 2}, {3, 4});
    CHECK(world.get<Wide>(entity)->y == 2);
    world.set<Wide>(entity, {5, 6});
    CHECK_FALSE(world.add<Wide>(entity, {}));
    CHECK(world.get<Wide>(entity)->y == 6);
}

TEST_CASE("large elements, resources and saved forms are restored off the stack", "[types]") {
    on_small_stack([] {
        World world(schema());
        const Entity entity = world.spawn();
        world.add<Atlas>(entity);
        const stele::Snapshot empty = world.snapshot();
        Atlas& atlas = *world.edit<Atlas>(entity);
        atlas.list.resize(2);
        atlas.paged.push_back(*terrain(0));
        atlas.paged.set(0, *terrain(1));
        atlas.by_id[1].id = 2;
        atlas.maybe.emplace().id = 4;
        atlas.either.emplace<Terrain>().id = 5;
        std::construct_at(&atlas.other, std::in_place_type<Odd>);
        atlas.shared = terrain(6);
        atlas.made.try_emplace(1, 2, *std::make_unique<Made>(3));
        atlas.sealed.inside.id = 7;
        atlas.coded.id = 8;
        atlas.cache[0].id = 9;
        world.edit_resource<Terrain>().cells.back() = 10;
        const stele::Snapshot full = stele::from_bytes(stele::to_bytes(world).value()).value();

        world.restore(empty, {.keep_transient = true}).value();
        CHECK(world.full_snapshot().hash() == empty.hash());
        world.restore(full, {.keep_transient = true}).value();
        CHECK(world.full_snapshot().hash() == full.hash());
        CHECK(world.get<Atlas>(entity)->cache[0].id == 9);
        CHECK(world.get_field(entity, "Atlas", "by_id[1].id") == stele::Value(2));
        CHECK(world.resource<Terrain>().cells.back() == 10);
    });
}

TEST_CASE("large values, inputs and defaults stay off the stack", "[types]") {
    on_small_stack([] {
        const auto converted = stele::from_value<Terrain>(stele::to_value(*terrain(5)));
        const auto copy = converted; // NOLINT(performance-unnecessary-copy-initialization)
        CHECK(copy->id == 5);

        World world(schema().set_version(1));
        stele::Step step(world);
        step.add(*terrain(6), 2);
        const auto input = step.input<Terrain>();
        CHECK(input->id == 6);
        const auto inputs = step.inputs<Terrain>();
        CHECK(inputs->at(0).player == 2);
        CHECK(inputs->at(0).value.id == 6);

        World old(stele::Schema().component("Terrain"));
        old.add(old.spawn(), "Terrain");
        world.restore(old.snapshot()).value();
        CHECK(ids(world) == std::vector{3});
    });
}

} // namespace test::large
