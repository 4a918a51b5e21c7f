// The reference world in EnTT, written for speed.
//
// Storages are held and used directly. The hierarchy is a list that runs through the children, so
// that it never allocates. A component that has become empty stays, which saves a removal.
#pragma once

#include "reference.hpp"

#include <entt/entity/registry.hpp>

#include <algorithm>

namespace bench {

/// Still 32 bits, but with room for ten million entities.
enum class Id : std::uint32_t {};

struct IdBits {
    using value_type = Id;
    using entity_type = std::uint32_t;
    using version_type = std::uint8_t;
    static constexpr entity_type entity_mask = 0xFF'FFFF;
    static constexpr entity_type version_mask = 0xFF;
};

} // namespace bench

template <> struct entt::entt_traits<bench::Id> : entt::basic_entt_traits<bench::IdBits> {
    static constexpr std::size_t page_size = ENTT_SPARSE_PAGE;
};

namespace bench {

using Registry = entt::basic_registry<Id>;

template <class T> using Storage = Registry::storage_for_type<T>;

inline std::size_t number(Id id) { return entt::to_entity(id); }

struct Parent {
    Id parent = entt::null;
    Id previous = entt::null;
    Id next = entt::null;
};

struct Children {
    Id first = entt::null;
    std::uint32_t count = 0;
};

struct Liked {
    Id target;
    float amount;
};

struct LikedList {
    std::vector<Liked> items;
};

struct FanList {
    std::vector<Id> items;
};

template <class T> T& get_or_add(Storage<T>& storage, Id id) {
    return storage.contains(id) ? storage.get(id) : storage.emplace(id);
}

/// Swaps the item with the last, and drops it.
template <class T> void drop(std::vector<T>& items, typename std::vector<T>::iterator item) {
    *item = items.back();
    items.pop_back();
}

struct Peer {
    explicit Peer(std::size_t entities, bool with_likes = true);
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;

    // As stele's calls do, these refuse a dead end and a pair that exists.

    void set_parent(Id child, Id parent) {
        if (!all.contains(child) || !all.contains(parent)) return;
        auto& link = get_or_add<Parent>(parents, child);
        if (link.parent == parent) return;
        if (link.parent != entt::null) leave_parent(link);
        auto& list = get_or_add<Children>(children, parent);
        if (list.first != entt::null) parents.get(list.first).previous = child;
        link = {parent, entt::null, list.first};
        list = {child, list.count + 1};
    }

    void like(Id source, Id target, float amount) {
        if (!all.contains(source) || !all.contains(target)) return;
        std::vector<Liked>& items = get_or_add<LikedList>(liked, source).items;
        if (std::ranges::find(items, target, &Liked::target) != items.end()) return;
        if (items.capacity() == 0) items.reserve(4);
        items.push_back({target, amount});
        get_or_add<FanList>(fans, target).items.push_back(source);
    }

    void unlike(Id source, Id target) {
        if (!liked.contains(source)) return;
        std::vector<Liked>& items = liked.get(source).items;
        const auto found = std::ranges::find(items, target, &Liked::target);
        if (found == items.end()) return;
        drop(items, found);
        forget_fan(target, source);
    }

    /// With their descendants and all of their pairs.
    void destroy_trees(const std::vector<Id>& roots);

    void leave_parent(const Parent& link) {
        Children& list = children.get(link.parent);
        (link.previous == entt::null ? list.first : parents.get(link.previous).next) = link.next;
        if (link.next != entt::null) parents.get(link.next).previous = link.previous;
        --list.count;
    }

    void forget_fan(Id target, Id fan) {
        std::vector<Id>& items = fans.get(target).items;
        drop(items, std::ranges::find(items, fan));
    }

    Registry registry;
    Storage<Id>& all = registry.storage<Id>();
    Storage<Position>& positions = registry.storage<Position>();
    Storage<Velocity>& velocities = registry.storage<Velocity>();
    Storage<Parent>& parents = registry.storage<Parent>();
    Storage<Children>& children = registry.storage<Children>();
    Storage<LikedList>& liked = registry.storage<LikedList>();
    Storage<FanList>& fans = registry.storage<FanList>();
    /// By number.
    std::vector<Id> ids;
};

std::uint64_t digest(Peer& peer);

} // namespace bench
