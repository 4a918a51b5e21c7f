/// @file
/// Spawning entities from a reusable set of components.
#pragma once

#include <stele/detail/parts.hpp>

#include <tuple>

namespace stele {

class World;

/// A reusable set of components and pairs, from any aspects, for spawning entities directly into
/// their final tables. A template is not part of the world's state, and is valid as long as its
/// world.
class Template {
  public:
    explicit Template(World& world);

    /// Adds components and `PairTo` values to the template. Each replaces any earlier value for the
    /// same component, the same pair or the same exclusive relation.
    template <class... Ts> Template& set(Ts... parts) {
        (keep(detail::owned_part(*world_, std::move(parts))), ...);
        return *this;
    }
    // An overload that keeps a component of many kilobytes off the stack.
    /// @cond
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    Template& set(T&& first, Ts&&... rest) {
        keep(detail::owned_part(*world_, std::forward<T>(first)));
        (keep(detail::owned_part(*world_, std::forward<Ts>(rest))), ...);
        return *this;
    }
    /// @endcond
    /// Like `set`, for a component given by name.
    Template& set_value(std::string_view component, const Value& value = {});
    /// Like `set`, for a pair of a relation given by name.
    Template& set_pair(std::string_view relation, Entity target,
                       const std::optional<Value>& payload = {});

    /// Makes the template spawn local entities, which are never saved.
    Template& local() {
        ids_ = detail::Ids::local;
        return *this;
    }

    /// Spawns an entity, or returns null if the world is full. `parts` add to the template or
    /// override it, for this entity only.
    template <class... Ts> Entity spawn(Ts... parts) const {
        Entity spawned;
        spawn_into({&spawned, 1}, detail::moved_parts(*world_, parts...));
        return spawned;
    }
    /// @cond
    template <class... Named, class T, class... Ts>
        requires detail::PassesAnyLarge<detail::Pack<Named...>, T, Ts...>
    Entity spawn(T&& first, Ts&&... rest) const {
        Entity spawned;
        spawn_into({&spawned, 1},
                   detail::BoxedParts(*world_, std::forward<T>(first), std::forward<Ts>(rest)...));
        return spawned;
    }
    /// @endcond

    /// Spawns `count` entities, or none if the world lacks room for all of them.
    ///
    /// Each of `makers` takes an index and returns a component or a `PairTo` for the entity with
    /// that index. They are called in order of index, before anything is spawned.
    template <class... Makers>
    std::vector<Entity> spawn_many(std::size_t count, Makers&&... makers) const {
        constexpr bool fits = (std::is_invocable_v<Makers&, std::size_t> && ...);
        static_assert(fits,
                      "stele: a template's spawn_many takes functions from an index to a value");
        if constexpr (fits) {
            if (has_room(count)) {
                return spawn_made<std::decay_t<std::invoke_result_t<Makers&, std::size_t>>...>(
                    count, std::index_sequence_for<Makers...>{}, makers...);
            }
        }
        return {};
    }

  private:
    template <class... Ts, std::size_t... I, class... Makers>
    std::vector<Entity> spawn_made(std::size_t count, std::index_sequence<I...>,
                                   Makers&... makers) const {
        [[maybe_unused]] const std::tuple<std::unique_ptr<Ts[]>...> made{
            std::make_unique<Ts[]>(count == 0 ? 1 : count)...};
        for (std::size_t i = 0; i < count; ++i) (make_into(std::get<I>(made)[i], makers, i), ...);
        auto parts = detail::moved_parts(*world_, std::get<I>(made)[0]...);
        ((parts[I].stride = sizeof(Ts)), ...);
        std::vector<Entity> spawned(count);
        if (!spawn_into(spawned, parts)) spawned.clear();
        return spawned;
    }

    template <class T, class Maker>
    static void make_into(T& part, Maker& maker, std::size_t index) {
        if constexpr (detail::Large<decltype(maker(index))>) {
            part = std::move(*detail::Boxed<T>(detail::FromCall{}, [&] { return maker(index); }));
        } else {
            part = maker(index);
        }
    }

    void keep(detail::OwnedPart part);
    [[nodiscard]] bool has_room(std::size_t count) const;
    bool spawn_into(std::span<Entity> spawned, std::span<const detail::Part> more) const;

    detail::WorldData* world_;
    std::vector<detail::OwnedPart> parts_;
    detail::Ids ids_ = detail::Ids::saved;
};

} // namespace stele
