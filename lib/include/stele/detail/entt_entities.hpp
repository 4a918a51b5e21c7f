// The entities of an EnTT registry: who is alive, and which ids come next.
#pragma once

#include <stele/bridge.hpp>
#include <stele/detail/entt_ids.hpp>
#include <stele/detail/entt_order.hpp>

#include <entt/entity/storage.hpp>

namespace stele::detail {

/// Whether adding to a storage or removing from it calls anything, such as a group.
template <class Storage> bool has_entt_listeners(Storage& storage) {
    if constexpr (requires { storage.on_construct(); }) {
        return !storage.on_construct().empty() || !storage.on_destroy().empty();
    } else {
        return false;
    }
}

template <class Registry> class EnttEntities {
    using Id = typename Registry::entity_type;
    using Set = typename Registry::common_type;
    using Sets = EnttSets<Set>;
    using Traits = entt::entt_traits<Id>;
    /// The storage without its signals.
    using Plain = entt::basic_storage<Id, Id, typename Registry::allocator_type>;

  public:
    static void write(Registry& registry, ColumnWriter& out, EnttLayout& layout) {
        Plain& all = registry.template storage<Id>();
        out.entities(living(all));
        const std::span<const Id> dead = Sets::ids_in(all).subspan(all.free_list());
        const std::vector<Id> free_list(dead.rbegin(), dead.rend());
        out.free_slots(free_list);
        layout.free_list.resize(free_list.size());
        std::ranges::transform(free_list, layout.free_list.begin(), Sets::index_of);
        const std::size_t next = next_index(all);
        if (next != all.size()) layout.next_index = static_cast<std::uint32_t>(next);
    }

    /// Makes the storage that the registry is to have.
    EnttEntities(Registry& registry, ColumnReader& in, const EnttLayout& layout,
                 std::uint32_t max_index)
        : wanted_(registry.template storage<Id>().info(), entt::deletion_policy::swap_only,
                  registry.get_allocator()) {
        const std::vector<Id> alive = in.entities<Id>();
        const std::vector<Entity> free_slots = in.free_slots();
        for (const Id id : alive) {
            if (id == entt::tombstone) in.fail(Adapter<Id>::does_not_fit(Adapter<Id>::save(id)));
        }
        if (in.failed()) return;
        wanted_.reserve(alive.size() + layout.free_list.size());
        wanted_.push(alive.begin(), alive.end());

        const std::size_t end = std::min<std::size_t>(Traits::entity_mask, max_index);
        const auto add_free = [&](std::size_t index, std::uint32_t generation) {
            if (index >= end || Sets::has_index(wanted_, index)) return;
            // A merge counts generations on, where EnTT's versions go round.
            constexpr std::size_t versions = Traits::version_mask == 0 ? 1 : Traits::version_mask;
            wanted_.push(Sets::make_id(index, generation % versions));
        };
        for (std::size_t i = layout.free_list.size(); i-- != 0;) {
            const std::uint32_t index = layout.free_list[i];
            const Entity first(index + 1, 0);
            const auto slot = std::ranges::lower_bound(free_slots, first);
            const bool listed = slot != free_slots.end() && slot->index() == first.index();
            add_free(index, listed ? slot->generation() : 0);
        }
        for (const Entity slot : free_slots) add_free(slot.index() - 1, slot.generation());
        wanted_.free_list(alive.size());
        const std::size_t next = layout.next_index.value_or(end);
        next_index_ = next < end ? next : wanted_.size();
    }

    /// Those that the snapshot has and the registry lacks.
    [[nodiscard]] std::vector<Id> missing(const Registry& registry) const {
        const Set& all = *registry.template storage<Id>();
        const std::span<const Id> present = living(all);
        const std::span<const Id> wanted = living(wanted_);
        std::vector<Id> found;
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            const bool in_place = i < present.size() && present[i] == wanted[i];
            if (!in_place && !registry.valid(wanted[i])) found.push_back(wanted[i]);
        }
        return found;
    }

    // These two raise signals, and return whether any entity went or came.

    bool destroy_unwanted(Registry& registry, bool keeps_any) const {
        const std::vector<Id> ids = unwanted(registry, keeps_any);
        for (const Id id : ids) {
            if (registry.valid(id)) registry.destroy(id);
        }
        return !ids.empty();
    }
    bool create_missing(Registry& registry) const {
        // With nobody to tell, `put_in_order` brings them more quickly.
        if (!has_entt_listeners(registry.template storage<Id>())) return false;
        bool any = false;
        for (const Id id : missing(registry)) {
            if (registry.valid(id)) continue;
            (void)registry.create(id);
            any = true;
        }
        return any;
    }

    /// False if listeners have made other entities meanwhile, which have to be destroyed first.
    bool put_in_order(Registry& registry) {
        auto& storage = registry.template storage<Id>();
        if (!unwanted(registry, true).empty()) return false;
        static_cast<Set&>(storage).swap(wanted_);
        storage.start_from(Sets::make_id(Sets::first_unused(storage, next_index_)));
        return true;
    }

  private:
    static std::span<const Id> living(const Set& all) {
        return Sets::ids_in(all).first(all.free_list());
    }

    [[nodiscard]] std::vector<Id> unwanted(Registry& registry, bool keeps_any) const {
        const Set& all = registry.template storage<Id>();
        return Sets::unwanted(all, all.free_list(),
                              keeps_any ? living(wanted_) : std::span<const Id>());
    }

    /// EnTT shows it only by creating an entity, so an empty storage borrows the counter and does.
    static std::size_t next_index(Plain& all) {
        std::size_t counter = 0;
        // The counter may be past the last index, where creating is an error.
        if (!Sets::has_index(all, Traits::entity_mask - 1)) {
            Plain probe(all.get_allocator());
            probe.swap(all);
            static_cast<Set&>(probe).swap(all);
            counter = Sets::index_of(probe.generate());
        }
        const std::size_t next = Sets::first_unused(all, counter);
        all.start_from(Sets::make_id(next));
        return next;
    }

    Set wanted_;
    std::size_t next_index_ = 0;
};

} // namespace stele::detail
