// Replaces the allocator to count its calls, and fails if a warm step makes one.
#include <stele/world.hpp>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace {

std::atomic<std::size_t> allocations = 0;

struct Position {
    float x = 0;
};
STELE_FIELDS(Position, x);
struct Glow {
    float strength = 0;
};
STELE_FIELDS(Glow, strength);
struct Frozen {};
struct ChildOf {};

int failures = 0;

std::size_t count_in(const std::function<void()>& step) {
    const std::size_t before = allocations;
    step();
    return allocations - before;
}

void expect_none(const char* name, const std::function<void()>& step) {
    for (int warming = 0; warming < 3; ++warming) step();
    const std::size_t count = count_in(step);
    std::printf("%s: %zu\n", name, count);
    failures += count == 0 ? 0 : 1;
}

void count_queries(stele::World& world, stele::Entity root) {
    using stele::Entity;
    const auto nudge = [](Position& position) { position.x += 1; };
    expect_none("each", [&] { world.query<Position>().without<Frozen>().each(nudge); });
    expect_none("each_immediate", [&] { world.query<Position>().each_immediate(nudge); });
    expect_none("par_each", [&] { world.query<Position>().par_each(nudge); });
    expect_none("parents_first",
                [&] { world.query<Position>().parents_first<ChildOf>().each(nudge); });
    expect_none("a given target",
                [&] { world.query<Position>().with_relation<ChildOf>(root).each(nudge); });
    expect_none("range-for", [&] {
        for (auto [entity, position, glow] : world.query<Position, stele::Lookup<const Glow>>()) {
            position.x += glow.strength;
        }
    });
    expect_none("each_span", [&] {
        world.query<Position>().each_span([&](std::span<const Entity>, std::span<Position> table) {
            std::ranges::for_each(table, nudge);
        });
    });
    expect_none("each_pair", [&] {
        world.query<Position>().each_pair<ChildOf, const Position>(
            [](Entity, Entity, Position& child, const Position& parent) { child.x = parent.x; });
    });
    expect_none("count and first, by name", [&] {
        const auto query =
            std::as_const(world).query<>().with("Position").any_of<Position, Frozen>();
        failures += query.count() != 0 && query.first() ? 0 : 1;
    });
}

void count_changes(stele::World& world, stele::Entity root) {
    using stele::Entity;
    expect_none("queued changes and a reader", [&] {
        world.query<>().with_relation<ChildOf>().each([&](Entity entity) {
            world.despawn(entity);
            world.add<Frozen>(world.spawn(Position{}, stele::PairTo<ChildOf>(root)));
        });
        world.reader<ChildOf>("children").drain([](const stele::Event<ChildOf>&) {});
    });
    stele::World plain(stele::Schema().component<Position>("Position"));
    expect_none("a despawn without relation types",
                [&] { plain.despawn(plain.spawn(Position{})); });
}

} // namespace

void* operator new(std::size_t size, std::align_val_t alignment) {
    ++allocations;
    const auto step = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
    void* memory = std::aligned_alloc(step, (size / step + 1) * step);
    if (memory == nullptr) std::abort();
    return memory;
}
void* operator new(std::size_t size) {
    return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }

int main() {
    stele::Schema schema;
    schema.component<Position>("Position").component<Frozen>("Frozen");
    schema.component<Glow>("Glow", {.aspect = "render"});
    schema.relation<ChildOf>("ChildOf", {.exclusive = true}).reader<ChildOf>("children");
    stele::World world(schema, {.threads = 2});
    const stele::Entity root = world.spawn(Position{});
    const auto populate = [&] {
        world.spawn_many(3000, Position{}, Glow{1}, stele::PairTo<ChildOf>(root));
    };
    if (count_in(populate) == 0) {
        std::puts("the allocator is not being counted");
        return 1;
    }
    count_queries(world, root);
    count_changes(world, root);
    return failures;
}
