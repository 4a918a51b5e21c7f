#include "ours.hpp"

namespace bench {

namespace {

template <class... Ts> std::uint64_t digest_components(const stele::World& world) {
    std::uint64_t sum = 0;
    (world.query<Ts>().each(
         [&](stele::Entity entity, const Ts& value) { sum += digest(number(entity), value); }),
     ...);
    return sum;
}

} // namespace

stele::Schema reference_schema(const std::string& aspect, const std::string& likes_aspect) {
    stele::Schema schema;
    schema.component<Position>("Position");
    schema.component<Velocity>("Velocity");
    schema.component<Health>("Health");
    schema.component<Name>("Name");
    schema.component<Bag>("Bag");
    schema.component<Burning>("Burning", {.aspect = aspect});
    schema.relation<ChildOf>("ChildOf",
                             {.exclusive = true, .on_target_despawn = stele::Cleanup::cascade});
    schema.relation<Likes>("Likes", {.aspect = likes_aspect});
    return schema;
}

Ours::Ours(std::size_t entities, bool with_likes, const std::string& aspect,
           const std::string& likes_aspect)
    : world(reference_schema(aspect, likes_aspect)), ids(entities) {
    for (std::size_t i = 0; i < entities; ++i) {
        if (has_parent(i)) {
            ids[i] = world.spawn(position_of(i), stele::PairTo<ChildOf>(ids[parent_of(i)]));
            continue;
        }
        ids[i] = world.spawn(position_of(i), velocity_of(i));
        if (has_health(i)) world.add(ids[i], health_of(i));
        if (has_name(i)) world.add(ids[i], name_of(i));
    }
    if (!with_likes) return;
    for (const Liking& pair : likings(entities)) {
        world.relation<Likes>().add(ids[pair.source], ids[pair.target], {pair.amount});
    }
}

std::uint64_t digest(const stele::World& world) {
    std::uint64_t sum = digest_components<Position, Velocity, Health, Name, Burning, Bag>(world);
    const auto child_of = world.relation<ChildOf>();
    const auto likes = world.relation<Likes>();
    world.query<>().each([&](stele::Entity entity) {
        const std::size_t i = number(entity);
        if (const stele::Entity parent = child_of.target(entity)) {
            sum += digest(i, parent_end, number(parent));
        }
        for (const auto child : child_of.sources(entity)) {
            sum += digest(i, child_end, number(child));
        }
        for (const auto fan : likes.sources(entity)) sum += digest(i, fan_end, number(fan));
        for (const auto liked : likes.targets(entity)) {
            sum += digest(i, liked_end, number(liked), likes.get(entity, liked)->amount);
        }
    });
    return sum;
}

} // namespace bench
