// The groups of an EnTT registry. Signals keep their members right during a restore, so only their
// order is left to see to.
#pragma once

#include <stele/detail/entt_order.hpp>

namespace stele::detail {

template <class Set> struct EnttGroup {
    using Id = typename Set::entity_type;
    using Sets = EnttSets<Set>;

    /// The pools that it owns, and then the others that its members are in.
    std::vector<Set*> with;
    std::size_t owned = 0;
    std::vector<Set*> without;
    /// Null if it owns any pool.
    Set* members = nullptr;

    /// `Owned` and `Got` count the first pools of the group, and `Position` all of them.
    template <std::size_t Owned, std::size_t Got, class Group, std::size_t... Position>
    static EnttGroup of(const Group& group, std::index_sequence<Position...>) {
        // None of them is a const object, and EnTT's own sorting of a group does the same.
        const auto writable = [](const Set* set) { return const_cast<Set*>(set); };
        const std::array all{writable(group.template storage<Position>())...};
        const auto excluded = all.begin() + Owned + Got;
        return {{all.begin(), excluded},
                Owned,
                {excluded, all.end()},
                Owned == 0 ? writable(&group.handle()) : nullptr};
    }

    [[nodiscard]] std::span<Set* const> owned_pools() const { return std::span(with).first(owned); }

    [[nodiscard]] bool has(Id id) const {
        const auto holds = [id](const Set* pool) { return pool->contains(id); };
        return std::ranges::all_of(with, holds) && std::ranges::none_of(without, holds);
    }

    /// Puts the members first in each pool that it owns, in the order that `lead` has them. This is
    /// what EnTT does for a new group, and it moves nothing in a snapshot of the same groups.
    void gather_members(const Set& lead) const {
        for (std::size_t at = 0, next = 0; at < lead.size(); ++at) {
            const Id id = lead[at];
            if (!has(id)) continue;
            for (Set* pool : owned_pools()) {
                if ((*pool)[next] != id) pool->swap_elements((*pool)[next], id);
            }
            ++next;
        }
    }

    [[nodiscard]] EnttNumbers member_indices() const {
        EnttNumbers indices(members->size());
        std::ranges::transform(Sets::ids_in(*members), indices.begin(), Sets::index_of);
        return indices;
    }

    /// Members that `indices` lacks come after the others, as EnTT would find them for a new group.
    void arrange_members(const EnttNumbers& indices) const {
        std::size_t next = 0;
        for (const std::uint32_t index : indices) {
            Sets::move_to_next(*members, next, Sets::current(*members, index));
        }
        if (next == members->size()) return;
        for (const Id id : *with[0]) Sets::move_to_next(*members, next, id);
    }
};

} // namespace stele::detail
