#include "support/random_play.hpp"

namespace test {

using stele::Entity;
using stele::World;

Entity RandomPlay::pick() {
    return known_[below(below(4) == 0 ? std::min<std::size_t>(known_.size(), 6) : known_.size())];
}

void RandomPlay::populate(World& world) {
    for (std::size_t left = big_ ? 3500 : 20; left != 0; --left) spawn(world);
    for (std::size_t left = big_ ? 6000 : 40; left != 0; --left) change_pair(world);
    if (!big_) return;
    // One source and one target with more pairs than a page holds.
    const Entity hub = known_[1 + below(5)];
    for (std::size_t i = 6; i < 2000; ++i) {
        world.relation<Queue>().add(hub, known_[i], {static_cast<int>(i)});
        world.relation<Likes>().add(known_[i], hub, {1});
    }
}

void RandomPlay::play(World& world, std::size_t operations) {
    for (; operations != 0; --operations) {
        const std::size_t choice = below(20);
        if (choice < 3) {
            answers_.push_back(spawn(world));
        } else if (choice < 5) {
            answers_.push_back(world.despawn(known_[below(known_.size())]) ? world.size() : 0);
        } else {
            answers_.push_back(choice < 11 ? change_component(world) : change_pair(world));
        }
    }
}

std::uint64_t RandomPlay::spawn(World& world) {
    const Position position{number(), number()};
    switch (below(6)) {
    case 0: return known_.emplace_back(world.spawn()).bits();
    case 1: return known_.emplace_back(world.spawn(Velocity{1, 2}, position)).bits();
    case 2: return known_.emplace_back(world.spawn(position, Glow{number()}, Name{"lamp"})).bits();
    default: return known_.emplace_back(world.spawn(position)).bits();
    }
}

std::uint64_t RandomPlay::change_component(World& world) {
    const Entity entity = pick();
    const Entity other = pick();
    const std::size_t size = below(8) == 0 ? 1900 + below(4000) : below(40);
    switch (below(16)) {
    case 0: return world.set(entity, Position{number(), number()});
    case 1: return world.add(entity, Health{size % 2 == 0, static_cast<int>(size)});
    case 2: return world.set(entity, Name{std::string(size, 'n')});
    case 3:
        return world.set(entity, Bag{{other, entity}, {{"gold", 1}, {std::to_string(size), 2}}});
    case 4: return world.set(entity, Terrain{stele::Paged<std::uint16_t>(size * 2, 7)});
    case 5:
        return world.set(entity, "Note", stele::Value::object({{"value", std::string(size, '!')}}));
    case 6: return world.add<Frozen>(entity) || world.remove<Frozen>(entity);
    case 7: return world.add(entity, Glow{number()}) || world.remove<Glow>(entity);
    case 8:
        return world.remove<Position>(entity) || world.remove<Name>(entity) ||
               world.remove(entity, "Note");
    case 9: return world.remove<Terrain>(entity) || world.remove<Bag>(entity);
    case 10: return ++world.edit_resource<Clock>().turn;
    case 11: {
        // The result depends on the order of the rows.
        float next = 0;
        world.query<Position, const Velocity>().each(
            [&](Position& position, const Velocity& velocity) { position.x = next += velocity.x; });
        return 1;
    }
    case 12:
    case 13: {
        auto* terrain = world.edit<Terrain>(entity);
        if (terrain == nullptr) return 0;
        size % 3 == 0 ? terrain->cells.resize(terrain->cells.size() / 2 + size)
                      : terrain->cells.push_back(1);
        if (!terrain->cells.empty()) ++terrain->cells.edit(below(terrain->cells.size()));
        return 1;
    }
    default: {
        auto* position = world.edit<Position>(entity);
        if (position != nullptr) position->y += 1;
        return position != nullptr;
    }
    }
}

std::uint64_t RandomPlay::change_pair(World& world) {
    const Entity source = pick();
    const Entity target = pick();
    auto likes = world.relation<Likes>();
    auto queue = world.relation<Queue>();
    auto children = world.relation<ChildOf>();
    const auto one_of = [&](const auto& list) {
        return list.empty() ? Entity() : list[below(list.size())];
    };
    const stele::Placement place{.in_targets = below(4), .in_sources = below(4)};
    switch (below(20)) {
    case 0:
    case 1: return likes.add(source, target, {number()});
    case 2: return likes.set(source, target, {number()});
    case 3: return likes.remove(source, one_of(likes.targets(source)));
    case 4: return likes.remove(one_of(likes.sources(target)), target);
    case 5:
        for (Likes& payload : likes.edit_payloads(source)) payload.amount += 1;
        return 1;
    case 6: return queue.add(source, target, {1});
    case 7: return queue.insert(source, target, place, {2});
    case 8: return queue.move(source, one_of(queue.targets(source)), place);
    case 9: return queue.remove(source, one_of(queue.targets(source)));
    case 10: return world.relation<Aims>().set(source, target, {static_cast<int>(below(9))});
    case 11: return children.add(source, target);
    case 12: return children.move(one_of(children.sources(target)), target, place);
    case 13: return children.remove_targets(source);
    case 14: return below(3) == 0 && world.relation<Needs>().add(source, target);
    case 15:
    case 16: return world.relation<Remembers>().add(source, target);
    case 17: return world.relation<Remembers>().remove_sources(target);
    case 18: return world.relation<Lights>().add(source, target);
    default:
        return world.relation<Lights>().remove_targets(source) +
               world.relation<Aims>().remove_sources(target);
    }
}

std::string observe(const World& world) {
    std::string seen = "turn " + std::to_string(world.resource<Clock>().turn);
    const auto note = [&](Entity entity) { seen += ' ' + to_string(entity); };
    world.query<Position>().without<Frozen>().each(
        [&](Entity entity, const Position&) { note(entity); });
    world.query<Glow>().each([&](Entity entity, const Glow&) { note(entity); });
    world.query<>().with_relation<Lights>().each(note);
    world.query<Terrain>().each([&](const Terrain& terrain) {
        std::size_t sum = terrain.cells.size();
        for (const std::uint16_t cell : terrain.cells) sum = sum * 31 + cell;
        seen += ' ' + std::to_string(sum);
    });
    const auto components = world.schema().declarations(stele::Role::component);
    const auto relations = world.schema().declarations(stele::Role::relation);
    world.query<>().each([&](Entity entity) {
        seen += '\n';
        note(entity);
        for (const stele::Declaration* type : components) {
            if (type->name == "Terrain") continue;
            if (const auto value = world.get(entity, type->name)) {
                seen += ' ' + type->name + to_string(*value);
            }
        }
        for (const stele::Declaration* type : relations) {
            const auto relation = world.relation(type->name);
            const stele::Sources sources = relation.sources(entity);
            if (relation.targets(entity).empty() && sources.empty() && !sources.back()) continue;
            seen += ' ' + type->name;
            for (const Entity target : relation.targets(entity)) {
                note(target);
                if (const auto payload =
                        type->type.is_tag() ? std::nullopt : relation.get(entity, target)) {
                    seen += to_string(*payload);
                }
            }
            seen += " from " + std::to_string(sources.size());
            for (const Entity source : sources) note(source);
            note(sources.back());
        }
    });
    return seen;
}

} // namespace test
