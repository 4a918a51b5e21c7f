// Saves, diffs and replay for a game whose state is in an EnTT registry. It needs EnTT 3.16.
#pragma once

#include <stele/bridge.hpp>
#include <stele/detail/entt_groups.hpp>
#include <stele/detail/entt_pools.hpp>
#include <stele/diff.hpp>
#include <stele/show.hpp>

#include <entt/entity/registry.hpp>

#include <bit>

namespace stele {

/// Takes snapshots of a registry, and restores them. After a restore, entities have the same ids,
/// `create` gives the same ids next, and each pool, view and declared group has the same order.
///
///     stele::EnttBridge bridge(registry);
///     bridge.component<Position>("Position").resource<Clock>("Clock");
///
/// A restore raises `on_destroy` for what it removes and `on_construct` for what it adds, and never
/// `on_update`. It then undoes whatever the listeners did to the saved state. By default it removes
/// and adds everything. With `keep_transient` it removes and adds only what differs.
///
/// The registry must outlive the bridge, and no other thread may use it during a snapshot.
template <class Registry = entt::registry> class EnttBridge : public Bridge {
    using Id = typename Registry::entity_type;
    using Set = typename Registry::common_type;
    using Sets = detail::EnttSets<Set>;
    using Pool = detail::EnttPool<Registry>;
    using Group = detail::EnttGroup<Set>;
    static_assert(std::derived_from<Adapter<Id>, EnttAdapter<Id>>,
                  "stele: an entity type of your own needs this line: template <> struct "
                  "stele::Adapter<Id> : stele::EnttAdapter<Id> {};");

  public:
    explicit EnttBridge(Registry& registry, BridgeOptions options = {})
        : Bridge({}, options), registry_(&registry) {
        declare<detail::EnttFacts>(Role::resource, entt_resource, 0);
        declare<detail::EnttLayout>(Role::resource, layout_resource, 0);
    }

    /// The registry. A replay passes it to the game's tick.
    [[nodiscard]] Registry& state() const { return *registry_; }

    /// Saves the pool of `T`, or the one that the registry knows by `id`. A restore adds components
    /// in the order of these calls, and removes them in the reverse order.
    template <class T>
    EnttBridge& component(std::string name, entt::id_type id = entt::type_hash<T>::value()) {
        if (is_declared(id)) detail::misuse("the pool of " + name + " is declared twice");
        declare<T>(Role::component, name, id - entt::type_hash<T>::value());
        (void)registry_->template storage<T>(id);
        pools_.push_back(std::make_unique<detail::EnttPoolOf<Registry, T>>(std::move(name), id));
        last_names_ = &pools_.back()->names;
        return *this;
    }
    /// Saves a variable of the context, and whether it is there.
    template <class T>
    EnttBridge& resource(std::string name, entt::id_type id = entt::type_id<T>().hash()) {
        declare<T>(Role::resource, name, id - entt::type_id<T>().hash());
        variables_.push_back(
            std::make_unique<detail::EnttVariableOf<Registry, T>>(std::move(name), id));
        last_names_ = &variables_.back()->names;
        return *this;
    }
    /// What a journal can record as the cause of a tick.
    template <class T> EnttBridge& input(std::string name) {
        edit_schema().template input<T>(std::move(name));
        last_names_ = nullptr;
        return *this;
    }
    /// Leaves a pool out of snapshots. A restore empties it, unless it is told to keep transient
    /// data. Any other pool that has data is an error.
    template <class T> EnttBridge& transient(entt::id_type id = entt::type_hash<T>::value()) {
        if (is_declared(id)) {
            detail::misuse("the pool of " + type_name(entt::type_id<T>()) + " is declared twice");
        }
        (void)registry_->template storage<T>(id);
        transient_.emplace(id, [](Registry& registry, entt::id_type pool) {
            return detail::has_entt_listeners(registry.template storage<T>(pool));
        });
        return *this;
    }
    /// Creates the group that `registry.group` gives for the same arguments, and keeps its order.
    template <class... Owned, class... Got, class... Excluded>
    EnttBridge& group(entt::get_t<Got...> = entt::get_t{},
                      entt::exclude_t<Excluded...> = entt::exclude_t{}) {
        constexpr auto find = [](Registry& registry) {
            return Group::template of<sizeof...(Owned), sizeof...(Got)>(
                registry.template group<Owned...>(entt::get<Got...>, entt::exclude<Excluded...>),
                std::index_sequence_for<Owned..., Got..., Excluded...>());
        };
        (void)find(*registry_);
        groups_.push_back(find);
        return *this;
    }

    // These are as in `Schema`.

    EnttBridge& was(const std::string& old_name) {
        if (schema_is_bare()) detail::misuse("was(\"" + old_name + "\") comes before any type");
        edit_schema().was(old_name);
        if (last_names_ != nullptr) last_names_->push_back(old_name);
        return *this;
    }
    EnttBridge& removed(const std::string& name, const std::vector<std::string>& fields = {}) {
        edit_schema().removed(name, fields);
        return *this;
    }
    EnttBridge& removed(std::string name, Role role, std::vector<std::string> fields = {}) {
        edit_schema().removed(std::move(name), role, std::move(fields));
        return *this;
    }
    EnttBridge& accept_drops(bool accept = true) {
        edit_schema().accept_drops(accept);
        return *this;
    }
    EnttBridge& set_version(std::uint32_t version) {
        edit_schema().set_version(version);
        return *this;
    }
    template <class Migrate> EnttBridge& migration(std::uint32_t version, Migrate step) {
        edit_schema().migration(version, std::move(step));
        return *this;
    }

  private:
    static std::string type_name(const entt::type_info& type) { return std::string(type.name()); }

    [[nodiscard]] bool schema_is_bare() {
        return pools_.empty() && variables_.empty() &&
               edit_schema().declarations(Role::input).empty();
    }
    [[nodiscard]] bool is_declared(entt::id_type id) const {
        return transient_.contains(id) ||
               std::ranges::any_of(pools_, [id](const auto& pool) { return pool->id == id; });
    }
    /// Null for a pool that is not saved.
    [[nodiscard]] const Pool* saved_pool(const Set* set) const {
        const auto found = std::ranges::find(pools_, set, [&](const auto& pool) -> const Set* {
            return registry_->storage(pool->id);
        });
        return found == pools_.end() ? nullptr : found->get();
    }
    [[nodiscard]] std::vector<Group> groups() const {
        std::vector<Group> all;
        all.reserve(groups_.size());
        for (const auto find : groups_) all.push_back(find(*registry_));
        return all;
    }

    /// That the registry has nothing that a snapshot would lose, or that a restore would break.
    [[nodiscard]] Result<void> check_declared(const std::vector<Group>& all) const {
        const auto is_owner = [](Id id) { return id != entt::tombstone; };
        for (const auto& [id, pool] : std::as_const(*registry_).storage()) {
            if (std::ranges::none_of(Sets::ids_in(pool), is_owner) || is_declared(id)) continue;
            return Error(ErrorCode::invalid,
                         "the registry has a pool of " + type_name(pool.info()) +
                             " that the bridge was not told about; declare it as a component, or "
                             "as transient");
        }
        for (const auto& pool : pools_) {
            if (!pool->is_owned(*registry_)) continue;
            const auto same_type = [&](const Set* owned) {
                return owned->info() == registry_->storage(pool->id)->info();
            };
            const auto owns = [&](const Group& group) {
                return std::ranges::any_of(group.owned_pools(), same_type);
            };
            if (std::ranges::any_of(all, owns)) continue;
            return Error(ErrorCode::invalid,
                         "a group that the bridge was not told about owns " + pool->names[0] +
                             "; declare it with the bridge's group, as with the registry's");
        }
        return {};
    }

    /// Whether these are the pools that a snapshot has under those names.
    [[nodiscard]] bool are_named(const std::vector<Set*>& sets,
                                 const std::vector<std::string>& names) const {
        return std::ranges::equal(sets, names, [&](const Set* set, const std::string& name) {
            const Pool* pool = saved_pool(set);
            return pool != nullptr && std::ranges::find(pool->names, name) != pool->names.end();
        });
    }
    /// False if one of them is not saved.
    bool add_names(const std::vector<Set*>& sets, std::vector<std::string>& names) const {
        for (const Set* set : sets) {
            const Pool* pool = saved_pool(set);
            if (pool == nullptr) return false;
            names.push_back(pool->names[0]);
        }
        return true;
    }

    void write(ColumnWriter& out) final {
        const std::vector<Group> all = groups();
        if (const Result<void> known = check_declared(all); !known) return out.fail(known.error());
        detail::EnttFacts facts;
        facts.index_bits =
            static_cast<std::uint8_t>(std::popcount(entt::entt_traits<Id>::entity_mask));
        detail::EnttLayout layout;
        detail::EnttEntities<Registry>::write(*registry_, out, layout);
        for (const auto& pool : pools_) pool->write(*registry_, out, layout);
        for (const auto& variable : variables_) variable->write(*registry_, out, facts);
        for (const Group& group : all) {
            detail::EnttGroupOrder order;
            // Nothing that follows from transient data may reach the hash.
            if (group.members == nullptr || group.members->empty() ||
                !add_names(group.with, order.with) || !add_names(group.without, order.without)) {
                continue;
            }
            order.indices = group.member_indices();
            layout.groups.push_back(std::move(order));
        }
        std::ranges::sort(layout.groups, {}, [](const detail::EnttGroupOrder& order) {
            return std::tie(order.with, order.without);
        });
        out.resource(entt_resource, facts);
        out.resource(layout_resource, layout);
    }

    void read(ColumnReader& in) final {
        finish();
        if (const Result<void> known = check_declared(groups()); !known)
            return in.fail(known.error());
        keeps_ = in.keeps_transient();
        detail::EnttFacts facts;
        in.resource(entt_resource, facts);
        in.resource(layout_resource, layout_);
        const bool layout_differs = in.resource_differs(layout_resource);
        if (layout_differs || in.entities_differ()) {
            entities_.emplace(*registry_, in, layout_, options().max_index);
        }
        for (const auto& pool : pools_) pool->read(in, layout_, layout_differs);
        for (const auto& variable : variables_) variable->read(*registry_, in, facts);
        if (in.failed()) finish();
    }

    void commit() final {
        bool signalled = !keeps_ && empty_transient_pools();
        for (auto pool = pools_.rbegin(); pool != pools_.rend(); ++pool) {
            signalled = (*pool)->remove_leavers(*registry_, keeps_) || signalled;
        }
        if (entities_) signalled = entities_->replace_leavers(*registry_, keeps_) || signalled;
        if (!entities_ || entities_->put_in_order(*registry_)) {
            for (const auto& variable : variables_) variable->assign(*registry_);
            for (const auto& pool : pools_)
                signalled = pool->add_and_assign(*registry_) || signalled;
            arrange();
            for (const auto& variable : variables_) variable->erase_if_absent(*registry_);
        }
        if (signalled && has_listeners()) restore_again();
        finish();
    }

    /// Returns whether any had data.
    bool empty_transient_pools() {
        bool any = false;
        for (const auto& entry : transient_) {
            Set* pool = registry_->storage(entry.first);
            if (pool == nullptr) continue;
            for (const Id id : Sets::leavers(*pool, Sets::ids_in(*pool), {})) {
                any = pool->remove(id) || any;
            }
        }
        return any;
    }

    /// A pool that a group owns is out of step with the group from when it is arranged until the
    /// group is, so no signal may come between.
    void arrange() {
        std::set<const Set*> moved;
        for (const auto& pool : pools_) {
            if (pool->arrange(*registry_)) moved.insert(registry_->storage(pool->id));
        }
        for (const Group& group : groups()) {
            const std::span<Set* const> owned = group.owned_pools();
            if (std::ranges::any_of(owned, [&](const Set* set) { return moved.contains(set); })) {
                group.gather_members(**std::ranges::find_if(
                    owned, [&](const Set* set) { return saved_pool(set) != nullptr; }));
            }
            if (group.members == nullptr) continue;
            const auto order = std::ranges::find_if(layout_.groups, [&](const auto& saved) {
                return are_named(group.with, saved.with) && are_named(group.without, saved.without);
            });
            if (order != layout_.groups.end()) {
                group.arrange_members(order->indices);
            } else {
                group.arrange_members({});
            }
        }
    }

    [[nodiscard]] bool has_listeners() const {
        return detail::has_entt_listeners(registry_->template storage<Id>()) ||
               std::ranges::any_of(
                   pools_, [&](const auto& pool) { return pool->has_listeners(*registry_); }) ||
               std::ranges::any_of(transient_, [&](const auto& entry) {
                   return entry.second(*registry_, entry.first);
               });
    }

    /// Lets go of what was read.
    void finish() {
        entities_.reset();
        layout_ = {};
        for (const auto& pool : pools_) pool->finish();
        for (const auto& variable : variables_) variable->finish();
    }

    Registry* registry_;
    std::vector<std::unique_ptr<Pool>> pools_;
    std::vector<std::unique_ptr<detail::EnttVariable<Registry>>> variables_;
    /// Each with whether it has listeners.
    std::map<entt::id_type, bool (*)(Registry&, entt::id_type)> transient_;
    std::vector<Group (*)(Registry&)> groups_;
    /// Of the type that was declared last, unless it is an input.
    detail::EnttNames* last_names_ = nullptr;

    // What `read` sets aside, with that of each pool and variable.
    bool keeps_ = false;
    detail::EnttLayout layout_;
    std::optional<detail::EnttEntities<Registry>> entities_;
};

} // namespace stele
