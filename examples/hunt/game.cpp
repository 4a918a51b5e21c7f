#include "game.hpp"

#include <algorithm>
#include <cmath>

namespace hunt {
namespace {

using stele::Entity;
using stele::World;

constexpr int predator_count = 500;
constexpr int prey_count = 2000;
constexpr float half_width = 500;
constexpr float prey_speed = 1;
constexpr float player_speed = 3;
constexpr float predator_speed = 4;
constexpr float reach = 4;
constexpr float scare_distance = 40;
constexpr std::uint32_t meals_to_roam = 5;

Position anywhere(Random& random) { return {random.around(half_width), random.around(half_width)}; }

void spawn_prey(World& world) {
    auto& random = world.edit_resource<Random>();
    // One statement each: the order of a call's arguments is up to the compiler.
    const Position position = anywhere(random);
    const Velocity velocity{random.around(prey_speed), random.around(prey_speed)};
    world.spawn(position, velocity, Prey{});
}

float distance(Position from, Position to) {
    const float x = to.x - from.x;
    const float y = to.y - from.y;
    return std::sqrt(x * x + y * y);
}

Velocity toward(Position from, Position to, float speed) {
    const float length = distance(from, to);
    if (length == 0) return {};
    return {(to.x - from.x) / length * speed, (to.y - from.y) / length * speed};
}

void steer_player(World& world, Input input) {
    world.query<const Position, Velocity>().with<Player>().each(
        [&](const Position& player, Velocity& velocity) {
            velocity = {static_cast<float>(input.dx) * player_speed,
                        static_cast<float>(input.dy) * player_speed};
            world.query<const Position, Velocity>().with<Prey>().each(
                [&](const Position& at, Velocity& flight) {
                    if (distance(player, at) < scare_distance) {
                        flight = toward(player, at, prey_speed);
                    }
                });
        });
}

void move(World& world) {
    const auto advance = [](float& at, float& speed) {
        if (std::abs(at + speed) > half_width) speed = -speed;
        at += speed;
    };
    world.query<Position, Velocity>().each([&](Position& position, Velocity& velocity) {
        advance(position.x, velocity.x);
        advance(position.y, velocity.y);
    });
}

// Structural changes are queued while a query runs, and made when it ends.
void choose_targets(World& world) {
    const auto idle = world.query<>().with<Predator>().without_relation<Hunting>();
    if (idle.empty()) return;
    // Only its memory lasts from tick to tick.
    thread_local std::vector<Entity> prey;
    prey.clear();
    world.query<>().with<Prey>().each([](Entity entity) { prey.push_back(entity); });
    if (prey.empty()) return;
    auto& random = world.edit_resource<Random>();
    idle.each([&](Entity predator) {
        const Entity target = prey[random.below(static_cast<std::uint32_t>(prey.size()))];
        world.relation<Hunting>().add(predator, target, {world.resource<Clock>().tick});
    });
}

void chase(World& world) {
    world.query<const Position, Velocity, Predator>().each_pair<const Hunting, const Position>(
        [&](Entity, Entity prey, const Hunting&, const Position& position, Velocity& velocity,
            Predator& predator, const Position& goal) {
            velocity = toward(position, goal, predator_speed);
            if (distance(position, goal) > reach) return;
            ++predator.meals;
            world.despawn(prey);
        });
}

/// A predator that has eaten its fill goes off to the east or the west.
void roam(World& world, Random& random, float farthest) {
    world.query<Position, Predator>().each([&](Position& position, Predator& predator) {
        if (predator.meals < meals_to_roam) return;
        predator.meals = 0;
        position.x = random.around(farthest);
    });
}

void replace_prey(World& world) {
    for (std::size_t count = world.query<>().with<Prey>().count(); count < prey_count; ++count) {
        ++world.edit_resource<Score>().caught;
        spawn_prey(world);
    }
}

void time_hunts(World& world) {
    world.reader<Hunting>("score").drain([&](const stele::Event<Hunting>& event) {
        if (event.kind != stele::PairEvent::Kind::removed) return;
        std::uint32_t& longest = world.edit_resource<Score>().longest_hunt;
        longest = std::max(longest, world.resource<Clock>().tick - event.payload->since);
    });
}

void count_hunters(World& world) {
    const auto hunting = world.relation<Hunting>();
    world.query<Prey>().each([&](Entity entity, Prey& prey) {
        prey.hunters = static_cast<std::uint32_t>(hunting.sources(entity).size());
    });
}

} // namespace

std::uint32_t Random::below(std::uint32_t bound) {
    std::uint64_t mixed = state += 0x9E37'79B9'7F4A'7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58'476D'1CE4'E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D0'49BB'1331'11EB;
    return static_cast<std::uint32_t>((((mixed ^ (mixed >> 31)) >> 32) * bound) >> 32);
}

float Random::around(float limit) {
    return (static_cast<float>(below(1U << 24)) * 0x1p-23F - 1) * limit;
}

stele::Schema make_schema() {
    stele::Schema schema;
    schema.component<Position>("Position");
    schema.component<Velocity>("Velocity");
    schema.component<Predator>("Predator");
    schema.component<Prey>("Prey");
    schema.component<Player>("Player");
    // When the prey goes, the default policy releases its hunters.
    schema.relation<Hunting>("Hunting", {.exclusive = true});
    schema.reader<Hunting>("score");
    schema.resource<Clock>("Clock");
    schema.resource<Score>("Score");
    schema.resource<Random>("Random");
    schema.input<Input>("Input");
    return schema;
}

void start(World& world, std::uint64_t seed) {
    world.edit_resource<Random>().state = seed;
    world.spawn(Position{}, Velocity{}, Player{"Ranger"});
    for (int i = 0; i < predator_count; ++i) {
        world.spawn(anywhere(world.edit_resource<Random>()), Velocity{}, Predator{});
    }
    for (int i = 0; i < prey_count; ++i) spawn_prey(world);
}

void play(World& world, stele::Step& step, Random* stray, bool escape) {
    ++world.edit_resource<Clock>().tick;
    if (const stele::Result<Input> input = step.input<Input>()) steer_player(world, *input);
    move(world);
    step.checkpoint("move");
    choose_targets(world);
    count_hunters(world);
    chase(world);
    step.checkpoint("chase");
    roam(world, stray != nullptr ? *stray : world.edit_resource<Random>(),
         escape ? 2 * half_width : half_width);
    step.checkpoint("roam");
    replace_prey(world);
    time_hunts(world);
}

} // namespace hunt
