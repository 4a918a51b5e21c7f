// A whole EnTT registry, as a bridge saves and restores it.
//
// Groups learn of changes only through signals, so a restore adds and removes through those. The
// game's listeners hear them too, and may change the registry. So a restore goes in rounds, each of
// which compares the registry with the snapshot again, until nothing comes or goes.
#pragma once

#include <stele/detail/entt_context.hpp>
#include <stele/detail/entt_groups.hpp>
#include <stele/detail/entt_pools.hpp>
#include <stele/diff.hpp>
#include <stele/show.hpp>

#include <bit>

namespace stele::detail {

template <class Registry> class EnttRegistry {
    using Id = typename Registry::entity_type;
    using Set = typename Registry::common_type;
    using Pool = EnttPool<Registry>;
    using Group = EnttGroup<Set>;

  public:
    explicit EnttRegistry(Registry& of) : registry(&of) {}

    [[nodiscard]] bool has_pool(entt::id_type id) const {
        return std::ranges::any_of(pools, [id](const auto& pool) { return pool->id == id; });
    }

    void write(ColumnWriter& out) const {
        const std::vector<Group> groups = find_groups();
        if (const Result<void> known = check_declared(groups); !known) {
            return out.fail(known.error());
        }
        EnttLayout layout;
        EnttEntities<Registry>::write(*registry, out, layout);
        for (const auto& pool : pools) pool->write(*registry, out, layout);
        for (const auto& variable : variables) variable->write(*registry, out);
        for (const Group& group : groups) {
            const std::optional<EnttGroupKey> key = key_of(group);
            if (key && !group.members->empty()) layout.groups[*key] = group.member_indices();
        }
        const auto index_bits = std::popcount(entt::entt_traits<Id>::entity_mask);
        out.resource(entt_resource, EnttIdFormat{static_cast<std::uint8_t>(index_bits)});
        out.resource(layout_resource, layout);
    }

    void read(ColumnReader& in, std::uint32_t max_index) {
        finish();
        is_repeat_ = in.is_repeat();
        // Once a round has changed the registry, the restore has to go through with it.
        const Result<void> known = is_repeat_ ? Result<void>() : check_declared(find_groups());
        if (!known) return in.fail(known.error());
        round_ = {in.keeps_transient()};
        in.resource(layout_resource, layout_);
        const bool layout_differs = in.resource_differs(layout_resource);
        if (layout_differs || in.entities_differ()) {
            entities_.emplace(*registry, in, layout_, max_index);
        }
        for (const auto& pool : pools) pool->read(in, layout_, layout_differs);
        for (const auto& variable : variables) variable->read(in);
        if (in.failed()) finish();
    }

    /// Returns whether it takes another round.
    bool commit() {
        // Whole entities go first, in the way that the game's listeners are used to.
        round_.has_changed =
            entities_ && entities_->destroy_unwanted(*registry, round_.keeps_transient);
        for (auto pool = pools.rbegin(); pool != pools.rend(); ++pool) {
            (*pool)->remove_unwanted(*registry, round_);
        }
        if (entities_ && round_.keeps_transient) free_indices(entities_->missing(*registry));
        for (const auto& variable : variables) variable->assign(*registry);
        for (const auto& pool : pools) pool->note_missing(*registry);
        if (entities_ && entities_->create_missing(*registry)) round_.has_changed = true;
        round_.is_incomplete = entities_ && !entities_->put_in_order(*registry);
        if (!round_.is_incomplete) {
            for (const auto& pool : pools) pool->add_and_assign(*registry, round_);
            put_in_order();
            for (const auto& variable : variables) variable->erase_if_absent(*registry);
        }
        // Assignments alone can go on for ever, as when an adapter clamps a value. So they count
        // once.
        const bool again =
            round_.is_incomplete || ((round_.has_changed || !is_repeat_) && runs_game_code());
        finish();
        return again;
    }

    Registry* registry;
    /// Saved and transient ones, in the order of their declarations.
    std::vector<std::unique_ptr<Pool>> pools;
    std::vector<std::unique_ptr<EnttVariable<Registry>>> variables;
    /// Each creates its group if the registry lacks it.
    std::vector<Group (*)(Registry&)> group_finders;

  private:
    /// If the registry is a new one, it first gives that its pools, in their order.
    [[nodiscard]] std::vector<Group> find_groups() const {
        for (const auto& pool : pools) pool->set_in(*registry);
        std::vector<Group> all;
        all.reserve(group_finders.size());
        for (const auto find : group_finders) all.push_back(find(*registry));
        return all;
    }
    /// Empty unless the pool is saved.
    [[nodiscard]] std::string_view name_of(const Set* set) const {
        for (const auto& pool : pools) {
            if (registry->storage(pool->id) == set) return pool->name;
        }
        return {};
    }
    /// The first saved pool that a group owns, or null.
    [[nodiscard]] const Set* lead_of(const Group& group) const {
        for (const Set* set : group.owned_pools()) {
            if (!name_of(set).empty()) return set;
        }
        return nullptr;
    }
    /// Nothing if it owns a pool, or if its members depend on transient data.
    [[nodiscard]] std::optional<EnttGroupKey> key_of(const Group& group) const {
        if (group.members == nullptr || unsaved_pool_of(group) != nullptr) return std::nullopt;
        EnttGroupKey key;
        for (const Set* set : group.with) key.with.emplace_back(name_of(set));
        for (const Set* set : group.without) key.without.emplace_back(name_of(set));
        return key;
    }
    [[nodiscard]] const Set* unsaved_pool_of(const Group& group) const {
        for (const auto* sets : {&group.with, &group.without}) {
            for (const Set* set : *sets) {
                if (name_of(set).empty()) return set;
            }
        }
        return nullptr;
    }
    [[nodiscard]] bool has_unknown_owner(const Pool& pool, const std::vector<Group>& groups) const {
        if (pool.name.empty() || !pool.is_owned(*registry)) return false;
        const auto same_type = [&](const Set* set) {
            return set->info() == pool.set_in(*registry).info();
        };
        return std::ranges::none_of(groups, [&](const Group& group) {
            return std::ranges::any_of(group.owned_pools(), same_type);
        });
    }

    /// That the registry has nothing that a snapshot would lose, or that a restore would break.
    [[nodiscard]] Result<void> check_declared(const std::vector<Group>& groups) const {
        const auto is_owner = [](Id id) { return id != entt::tombstone; };
        const auto type_of = [](const Set& set) { return std::string(set.info().name()); };
        for (const auto& [id, set] : std::as_const(*registry).storage()) {
            if (std::ranges::none_of(EnttSets<Set>::ids_in(set), is_owner) || has_pool(id)) {
                continue;
            }
            return Error(ErrorCode::invalid, "the registry has a pool of " + type_of(set) +
                                                 " that the bridge was not told about; declare it "
                                                 "as a component, or as transient");
        }
        for (const auto& pool : pools) {
            if (!has_unknown_owner(*pool, groups)) continue;
            return Error(ErrorCode::invalid,
                         "a group that the bridge was not told about owns " + pool->name +
                             "; declare it with the bridge's group, as with the registry's");
        }
        for (const Group& group : groups) {
            const Set* lead = lead_of(group);
            const Set* unsaved = unsaved_pool_of(group);
            if (lead == nullptr || unsaved == nullptr) continue;
            return Error(ErrorCode::invalid, "a group orders " + std::string(name_of(lead)) +
                                                 " by who has " + type_of(*unsaved) +
                                                 ", which is not saved; declare that as a "
                                                 "component, and list its fields as transient");
        }
        return {};
    }

    /// A reactive storage can hold a destroyed entity, which would be in the way of one that comes
    /// back with the same index.
    void free_indices(const std::vector<Id>& returning) {
        using Sets = EnttSets<Set>;
        for (const auto& pool : pools) {
            Set& set = pool->set_in(*registry);
            for (const Id id : returning) {
                const Id stale = Sets::current(set, Sets::index_of(id));
                if (set.contains(stale) && !registry->valid(stale)) set.erase(stale);
            }
        }
    }

    /// A pool that a group owns is out of step with the group from when it is put in order until
    /// the group is, so no signal may come between.
    void put_in_order() {
        const std::vector<Group> groups = find_groups();
        std::set<const Set*> moved;
        for (const auto& pool : pools) {
            // A listener may have made a group meanwhile.
            if (has_unknown_owner(*pool, groups) || !pool->put_in_order(*registry)) continue;
            moved.insert(&pool->set_in(*registry));
        }
        const auto was_moved = [&](const Set* set) { return moved.contains(set); };
        for (const Group& group : groups) {
            if (std::ranges::any_of(group.owned_pools(), was_moved)) {
                group.gather_members(*lead_of(group));
            }
            if (const std::optional<EnttGroupKey> key = key_of(group)) {
                group.arrange_members(layout_.groups[*key]);
            }
        }
    }

    [[nodiscard]] bool runs_game_code() const {
        return has_entt_listeners(registry->template storage<Id>()) ||
               std::ranges::any_of(
                   pools, [&](const auto& pool) { return pool->runs_game_code(*registry); }) ||
               std::ranges::any_of(variables,
                                   [](const auto& each) { return each->runs_game_code(); });
    }

    /// Lets go of what was read.
    void finish() {
        entities_.reset();
        layout_ = {};
        for (const auto& pool : pools) pool->finish();
        for (const auto& variable : variables) variable->finish();
    }

    // What `read` sets aside, apart from that of each pool and variable.
    bool is_repeat_ = false;
    EnttRound round_;
    EnttLayout layout_;
    std::optional<EnttEntities<Registry>> entities_;
};

} // namespace stele::detail
