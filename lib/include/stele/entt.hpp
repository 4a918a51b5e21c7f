/// @file
/// Saves, diffs and replay for a game whose state is in an EnTT registry. This header needs EnTT
/// 3.16.
#pragma once

#include <stele/detail/entt_registry.hpp>

#include <entt/entity/registry.hpp>

namespace stele {

/// Takes snapshots of an EnTT registry and restores them. After a restore, the entities have the
/// same ids, `create` returns the same ids next, and every pool, view and declared group has the
/// same order.
///
///     stele::EnttBridge bridge(registry);
///     bridge.component<Position>("Position").resource<Clock>("Clock");
///
/// A restore raises `on_destroy` for each component that it removes and `on_construct` for each
/// that it adds. It never raises `on_update`. Afterwards it undoes any change that the listeners
/// made to the saved state. By default a restore removes and adds every component. With
/// `RestoreOptions::keep_transient`, it removes and adds only the components that differ.
///
/// The registry must outlive the bridge, and no other thread may use it during a snapshot.
template <class Registry = entt::registry> class EnttBridge : public Bridge {
    using Id = typename Registry::entity_type;
    static_assert(std::derived_from<Adapter<Id>, EnttAdapter<Id>>,
                  "stele: an entity type of your own needs this line: template <> struct "
                  "stele::Adapter<Id> : stele::EnttAdapter<Id> {};");

  public:
    explicit EnttBridge(Registry& registry, BridgeOptions options = {})
        : Bridge({}, options), parts_(registry) {
        declare<detail::EnttIdFormat>(Role::resource, entt_resource, 0);
        declare<detail::EnttLayout>(Role::resource, layout_resource, 0);
    }

    /// Returns the registry. A replay passes it to the game's tick function.
    [[nodiscard]] Registry& state() const { return *parts_.registry; }

    /// Declares that the pool of `T` is saved under `name`. Pass `id` for a pool that the registry
    /// stores under an id of your own. A restore adds components in the order of these calls.
    template <class T>
    EnttBridge& component(std::string name, entt::id_type id = entt::type_hash<T>::value()) {
        require_new_pool<T>(id);
        declare<T>(Role::component, name, id - entt::type_hash<T>::value());
        has_types_ = true;
        return add_pool<detail::SavedEnttPool<Registry, T>>(std::move(name), id);
    }
    /// Declares that a pool is left out of snapshots. A restore empties the pool, unless
    /// `RestoreOptions::keep_transient` is set. It is an error if a pool has data and is declared
    /// neither as a component nor as transient.
    template <class T> EnttBridge& transient(entt::id_type id = entt::type_hash<T>::value()) {
        require_new_pool<T>(id);
        return add_pool<detail::EnttPoolOf<Registry, T>>({}, id);
    }

    /// Declares that a variable of the registry's context is saved under `name`. The variable must
    /// exist whenever a snapshot is taken. A restore creates it if it is missing.
    template <class T>
    EnttBridge& resource(std::string name, entt::id_type id = entt::type_id<T>().hash()) {
        return add_variable<T, false>(std::move(name), id);
    }
    /// Like `resource`, for a variable that does not always exist. It is saved as a
    /// `std::optional<T>`.
    template <class T>
    EnttBridge& optional_resource(std::string name, entt::id_type id = entt::type_id<T>().hash()) {
        return add_variable<T, true>(std::move(name), id);
    }

    /// Declares an input type, which a journal can record with each tick.
    template <class T> EnttBridge& input(std::string name) {
        edit_schema().template input<T>(std::move(name));
        has_types_ = true;
        return *this;
    }

    /// Creates the group that `registry.group` returns for the same arguments, and preserves the
    /// group's order across restores.
    template <class... Owned, class... Got, class... Excluded>
    EnttBridge& group(entt::get_t<Got...> = entt::get_t{},
                      entt::exclude_t<Excluded...> = entt::exclude_t{}) {
        using Group = detail::EnttGroup<typename Registry::common_type>;
        constexpr auto find = [](Registry& registry) {
            return Group::template of<sizeof...(Owned), sizeof...(Got)>(
                registry.template group<Owned...>(entt::get<Got...>, entt::exclude<Excluded...>),
                std::index_sequence_for<Owned..., Got..., Excluded...>());
        };
        (void)find(state());
        parts_.group_finders.push_back(find);
        return *this;
    }

    /// @name Loading older saves
    /// Each function does what the `Schema` function of the same name does.
    /// @{

    EnttBridge& was(std::string old_name) {
        if (!has_types_) detail::misuse("was(\"" + old_name + "\") has to follow a declaration");
        edit_schema().was(std::move(old_name));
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
    /// @}

  private:
    template <class T> void require_new_pool(entt::id_type id) const {
        if (!parts_.has_pool(id)) return;
        detail::misuse("the pool of " + std::string(entt::type_id<T>().name()) +
                       " is declared twice");
    }
    template <class Pool> EnttBridge& add_pool(std::string name, entt::id_type id) {
        parts_.pools.emplace_back(std::make_unique<Pool>(std::move(name), id))->set_in(state());
        return *this;
    }
    template <class T, bool MayBeAbsent>
    EnttBridge& add_variable(std::string name, entt::id_type id) {
        using Variable = detail::SavedEnttVariable<Registry, T, MayBeAbsent>;
        declare<typename Variable::Saved>(Role::resource, name, id - entt::type_id<T>().hash());
        has_types_ = true;
        parts_.variables.push_back(std::make_unique<Variable>(std::move(name), id));
        return *this;
    }

    void write(ColumnWriter& out) final { parts_.write(out); }
    void read(ColumnReader& in) final { parts_.read(in, options().max_index); }
    void commit() final {
        if (parts_.commit()) restore_again();
    }

    detail::EnttRegistry<Registry> parts_;
    /// Whether the game has declared a type that `was` can apply to.
    bool has_types_ = false;
};

} // namespace stele
