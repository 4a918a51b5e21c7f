// The order of an EnTT sparse set: reading it, and putting it back. Nothing here raises a signal.
#pragma once

#include <stele/fields.hpp>
#include <stele/schema.hpp>

#include <entt/entity/sparse_set.hpp>

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

namespace stele::detail {

/// Indices of ids, or positions in a pool.
using EnttNumbers = std::vector<std::uint32_t>;

/// Tells apart the groups that own nothing, by the names of their components.
struct EnttGroupKey {
    std::vector<std::string> with;
    std::vector<std::string> without;
    friend bool operator<(const EnttGroupKey& a, const EnttGroupKey& b) {
        return std::tie(a.with, a.without) < std::tie(b.with, b.without);
    }
};
STELE_FIELDS(EnttGroupKey, with, without);

/// What decides the next ids and later orders, apart from the order of each pool. It is the
/// `layout_resource`, so after a merge or an edit it may not fit the rest, and is only a guide.
struct EnttLayout {
    /// The last is the next to be used again.
    EnttNumbers free_list;
    /// The index that `create` takes when the free list is empty, unless that is the number of
    /// indices in use.
    std::optional<std::uint32_t> next_index;
    /// By the name of a pointer-stable pool. The last is the next to be filled.
    std::map<std::string, EnttNumbers> holes;
    /// The members of each group that owns nothing, and so keeps a list of its own.
    std::map<EnttGroupKey, EnttNumbers> groups;
};
STELE_FIELDS(EnttLayout, free_list, next_index, holes, groups);

/// The `entt_resource`, from which the tool works out the id that EnTT has for an entity.
struct EnttIdFormat {
    std::uint8_t index_bits = 0;
};
STELE_FIELDS(EnttIdFormat, index_bits);

template <class Set> struct EnttSets {
    using Id = typename Set::entity_type;
    using Traits = entt::entt_traits<Id>;

    static std::span<const Id> ids_in(const Set& set) { return {set.data(), set.size()}; }
    static std::uint32_t index_of(Id id) {
        return static_cast<std::uint32_t>(Traits::to_entity(id));
    }
    static Id make_id(std::size_t index, std::size_t version = 0) {
        return Traits::construct(static_cast<typename Traits::entity_type>(index),
                                 static_cast<typename Traits::version_type>(version));
    }
    /// The id with this index, under the version that the set has for it.
    static Id current(const Set& set, std::size_t index) {
        return make_id(index, set.current(make_id(index)));
    }
    static bool has_index(const Set& set, std::size_t index) {
        return set.contains(current(set, index));
    }
    static std::size_t first_unused(const Set& set, std::size_t from) {
        while (from < Traits::entity_mask && has_index(set, from)) ++from;
        return from;
    }

    /// The ids among the first `count` of a set that are not `wanted`. They come in the order in
    /// which EnTT iterates, so that each removal moves little.
    static std::vector<Id> unwanted(const Set& set, std::size_t count, std::span<const Id> wanted) {
        const std::span<const Id> present = ids_in(set).first(count);
        std::vector<std::uint8_t> stays(present.size());
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            if (i < present.size() && present[i] == wanted[i]) {
                stays[i] = 1;
            } else if (set.contains(wanted[i]) && set.index(wanted[i]) < stays.size()) {
                stays[set.index(wanted[i])] = 1;
            }
        }
        std::vector<Id> found;
        for (std::size_t i = present.size(); i-- != 0;) {
            if (stays[i] == 0 && present[i] != entt::tombstone) found.push_back(present[i]);
        }
        return found;
    }

    /// Moves `id` to the position `next`, and counts on. It passes over an id that the set lacks,
    /// or has before there.
    static void move_to_next(Set& set, std::size_t& next, Id id) {
        if (next == set.size()) return;
        if (set[next] != id) {
            if (!set.contains(id) || set.index(id) < next) return;
            set.swap_elements(set[next], id);
        }
        ++next;
    }

    /// Of a pointer-stable pool. Each hole holds the position of the one that was made before it.
    static EnttNumbers holes_of(const Set& set) {
        EnttNumbers holes;
        for (std::size_t at = set.free_list(); at != Traits::entity_mask; at = index_of(set[at])) {
            holes.push_back(static_cast<std::uint32_t>(at));
        }
        std::ranges::reverse(holes);
        return holes;
    }

    /// Those of `holes` that a pool with this many owners can have.
    static EnttNumbers possible_holes(const EnttNumbers& holes, std::size_t owners) {
        std::set<std::uint32_t> possible;
        for (const std::uint32_t hole : std::set(holes.begin(), holes.end())) {
            const std::size_t size = owners + possible.size();
            if (hole > size || size >= Traits::entity_mask) break;
            possible.insert(possible.end(), hole);
        }
        EnttNumbers kept;
        for (const std::uint32_t hole : holes) {
            if (possible.erase(hole) != 0) kept.push_back(hole);
        }
        return kept;
    }

    /// The owners by their positions in a pointer-stable pool, with null for each hole.
    static std::vector<Id> around_holes(std::span<const Id> owners, const EnttNumbers& holes) {
        std::vector<Id> packed(owners.size() + holes.size(), make_id(0));
        for (const std::uint32_t hole : holes) packed[hole] = entt::null;
        auto next = owners.begin();
        for (Id& id : packed) {
            if (id != entt::null) id = *next++;
        }
        return packed;
    }

    /// Gives a pointer-stable pool the `holes` of `packed`, and a hole for each owner that it
    /// lacks. Those will be filled first, in their order. The owners that it has must be in their
    /// places.
    static void make_holes(Set& pool, std::span<const Id> packed, const EnttNumbers& holes) {
        Set made(pool.info(), pool.policy(), pool.get_allocator());
        made.reserve(packed.size());
        std::vector<Id> to_fill;
        // A hole can only be made by erasing, so each starts as an id that the pool does not have.
        std::size_t unused = 0;
        for (const Id id : packed) {
            if (id != entt::null && pool.contains(id)) {
                made.push(id);
                continue;
            }
            unused = first_unused(pool, unused);
            made.push(make_id(unused));
            if (id != entt::null) to_fill.push_back(make_id(unused));
            ++unused;
        }
        for (const std::uint32_t hole : holes) made.erase(made[hole]);
        made.erase(to_fill.rbegin(), to_fill.rend());
        // EnTT takes it that every position has memory for an object, even a hole.
        pool.reserve(packed.size());
        pool.swap(made);
    }
};

} // namespace stele::detail
