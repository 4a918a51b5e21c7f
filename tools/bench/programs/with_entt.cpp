// with_stele.cpp for EnTT, with only the two headers that it needs. Its diff is a comparison of
// bytes and its journal a list of archives, which is far less to compile than the real things.
#include <entt/entity/registry.hpp>
#include <entt/entity/snapshot.hpp>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

struct Position {
    float x, y;
};
struct Velocity {
    float x, y;
};
enum class Kind : std::uint8_t { sword, potion };
struct Item {
    Kind kind;
    std::string name;
};
struct Liked {
    entt::entity target;
    float amount;
};
struct Likes {
    std::vector<Liked> items;
};
struct LikedBy {
    std::vector<entt::entity> items;
};
struct Clock {
    std::uint32_t turn = 0;
};
struct Input {
    float dx, dy;
};
struct Frozen {};
struct ChildOf {
    entt::entity parent;
};
struct Children {
    std::vector<entt::entity> items;
};

template <bool Reading> struct Archive {
    template <class T> void operator()(T&& value) {
        if constexpr (requires { value.name; }) {
            (*this)(value.kind);
            list(value.name);
        } else if constexpr (requires { value.items; }) {
            list(value.items);
        } else {
            copy(&value, sizeof value);
        }
    }

    template <class List> void list(List& items) {
        std::size_t size = items.size();
        (*this)(size);
        if constexpr (Reading) items.resize(size);
        copy(items.data(), size * sizeof items[0]);
    }

    void copy(std::conditional_t<Reading, void*, const void*> data, std::size_t size) {
        if constexpr (Reading) {
            std::memcpy(data, bytes.data() + std::exchange(at, at + size), size);
        } else {
            bytes.append(static_cast<const char*>(data), size);
        }
    }

    std::string bytes{};
    std::size_t at = 0;
};

template <class Walker, class Stream> void walk(Walker walker, Stream& archive, Clock& clock) {
    [&]<class... Ts>(entt::type_list<Ts...>) {
        (walker.template get<Ts>(archive), ...);
    }(entt::type_list<entt::entity, Position, Velocity, Item, Frozen, Likes, LikedBy, ChildOf,
                      Children>{});
    archive(clock);
}

std::string capture(entt::registry& world) {
    Archive<false> archive;
    walk(entt::snapshot(world), archive, world.ctx().get<Clock>());
    return archive.bytes;
}

void despawn(entt::registry& world, entt::entity entity) {
    if (const auto* children = world.try_get<Children>(entity)) {
        for (const entt::entity child : std::vector(children->items)) despawn(world, child);
    }
    if (const auto* link = world.try_get<ChildOf>(entity)) {
        std::erase(world.get<Children>(link->parent).items, entity);
    }
    for (const Liked& pair : world.get_or_emplace<Likes>(entity).items) {
        std::erase(world.get<LikedBy>(pair.target).items, entity);
    }
    for (const entt::entity fan : world.get_or_emplace<LikedBy>(entity).items) {
        std::erase_if(world.get<Likes>(fan).items,
                      [&](Liked pair) { return pair.target == entity; });
    }
    world.destroy(entity);
}

int main() {
    entt::registry world;
    world.ctx().emplace<Clock>();
    const entt::entity hero = world.create();
    world.emplace<Position>(hero, 1.0F, 2.0F);
    world.emplace<Velocity>(hero, 0.0F, 1.0F);
    const entt::entity sword = world.create();
    world.emplace<Item>(sword, Kind::sword, "Sting");
    if (world.try_get<Position>(hero) != nullptr) world.get<Position>(hero).x += 1;
    world.emplace_or_replace<Frozen>(hero);
    world.ctx().get<Clock>().turn++;

    world.emplace<ChildOf>(sword, hero);
    world.get_or_emplace<Children>(hero).items.push_back(sword);
    world.get_or_emplace<Likes>(hero).items.push_back({sword, 0.9F});
    world.get_or_emplace<LikedBy>(sword).items.push_back(hero);
    for (const entt::entity fan : world.get<LikedBy>(sword).items) {
        std::printf("%u\n", entt::to_integral(fan));
    }

    world.view<Position, const Velocity>(entt::exclude<Frozen>)
        .each([](entt::entity, Position& p, const Velocity& v) { p.x += v.x; });

    const std::string before = capture(world);
    despawn(world, hero);
    Archive<true> saved{capture(world)};

    std::FILE* file = std::fopen("slot1.bin", "w+b");
    if (saved.bytes == before || file == nullptr) return 1;
    std::fwrite(saved.bytes.data(), saved.bytes.size(), 1, file);
    std::fseek(file, 0, SEEK_SET);
    const bool read = std::fread(saved.bytes.data(), saved.bytes.size(), 1, file) == 1;
    if (std::fclose(file) != 0 || !read) return 1;
    world = {};
    walk(entt::snapshot_loader(world), saved, world.ctx().emplace<Clock>());

    std::vector<std::pair<Input, std::string>> journal;
    journal.emplace_back(Input{1, 0}, capture(world));
    return journal.at(0).second.empty() ? 1 : 0;
}
