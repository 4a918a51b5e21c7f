/// @file
/// Changing all the entities that match a query in one operation.
#pragma once

#include <stele/detail/filter.hpp>
#include <stele/detail/parts.hpp>

namespace stele {

/// What a batch does with an entity that already has the component or pair that it adds.
///
/// `fail` throws `UsageError` and changes nothing, `preserve` keeps the entity's value, and
/// `replace` overwrites it.
enum class IfPresent : std::uint8_t { fail, preserve, replace };
/// What a batch does with an entity that lacks the component or pairs that it removes.
///
/// `fail` throws `UsageError` and changes nothing, and `skip` leaves the entity as it is.
enum class IfAbsent : std::uint8_t { fail, skip };

/// A set of changes to every entity that matches a query, made one table at a time. Get it from
/// `BasicQuery::batch`.
///
/// Each call returns a new batch, and nothing changes until `apply`. The types must be in the
/// query's aspect, and a batch can name each type only once.
class Batch {
  public:
    /// Gives each entity a copy of `value`, which is a component or a `PairTo`.
    template <class T>
        requires(!detail::Large<T>)
    [[nodiscard]] Batch add(T value, IfPresent rule = IfPresent::fail) const {
        return with({detail::owned_part(*filter_.world, std::move(value)), rule});
    }
    /// @cond
    template <class T = void, class Given = T>
        requires detail::PassesLarge<T, Given>
    [[nodiscard]] Batch add(Given&& value, IfPresent rule = IfPresent::fail) const {
        using Held = detail::Passed<T, Given>;
        const detail::Boxed<Held> copy(std::in_place, std::forward<Given>(value));
        return with({detail::owned_part(*filter_.world, std::move(*copy)), rule});
    }
    /// @endcond
    template <class T> [[nodiscard]] Batch remove(IfAbsent rule = IfAbsent::fail) const {
        return with(Removal{&filter_.world->type<T>(Role::component), rule});
    }
    /// Removes all pairs of the relation `R` that have a matching entity as their source.
    template <class R> [[nodiscard]] Batch remove_targets(IfAbsent rule = IfAbsent::fail) const {
        return with(Removal{&filter_.world->type<R>(Role::relation), rule});
    }

    /// @name Access by name
    /// These overloads take the name of a type, so they also work for run-time types.
    /// @{

    [[nodiscard]] Batch add_value(std::string_view component, const Value& value = {},
                                  IfPresent rule = IfPresent::fail) const;
    [[nodiscard]] Batch add_pair(std::string_view relation, Entity target,
                                 const std::optional<Value>& payload = {},
                                 IfPresent rule = IfPresent::fail) const;
    [[nodiscard]] Batch remove(std::string_view component, IfAbsent rule = IfAbsent::fail) const;
    [[nodiscard]] Batch remove_targets(std::string_view relation,
                                       IfAbsent rule = IfAbsent::fail) const;
    /// @}

    /// Makes the changes, and returns the number of entities that matched.
    ///
    /// Under a lock the batch is queued and this returns 0. The query then runs when the queue
    /// reaches the batch, but `World::get` and `World::edit` see the new values at once.
    ///
    /// If an entity breaks a `fail` rule, this throws `UsageError` and changes nothing.
    std::size_t apply() const;

  private:
    template <bool, class...> friend class BasicQuery;
    class Application;
    class Preview;
    struct Addition {
        detail::OwnedPart owned;
        IfPresent rule;
    };
    struct Removal {
        detail::TypeData* type;
        IfAbsent rule;
    };

    explicit Batch(const detail::Filter& filter) : filter_(filter) {}
    [[nodiscard]] Batch with(Addition addition) const;
    [[nodiscard]] Batch with(Removal removal) const;
    void validate(const detail::TypeData& type, bool adding) const;

    detail::Filter filter_;

    std::vector<Addition> additions_;
    std::vector<Removal> removals_;
};

} // namespace stele
