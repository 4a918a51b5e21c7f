#pragma once

#include <stele/detail/filter.hpp>
#include <stele/detail/parts.hpp>

namespace stele {

/// What a batch does about an entity that already has what it adds.
enum class IfPresent : std::uint8_t { fail, preserve, replace };
/// What a batch does about an entity that lacks what it removes.
enum class IfAbsent : std::uint8_t { fail, skip };

/// Changes to make to everything that a query matches, table by table; see `Query::batch`. Its
/// types must be in the query's aspect, and each can be named once. As with a query, each call
/// returns a new batch; nothing happens until `apply`.
class Batch {
  public:
    /// A component or a `PairTo`, copied for each entity.
    template <class T>
        requires(!detail::Large<T>)
    [[nodiscard]] Batch add(T value, IfPresent rule = IfPresent::fail) const {
        return with({detail::owned_part(*filter_.world, std::move(value)), rule});
    }
    template <class T = void, class Given = T>
        requires detail::PassesLarge<T, Given>
    [[nodiscard]] Batch add(Given&& value, IfPresent rule = IfPresent::fail) const {
        using Held = detail::Passed<T, Given>;
        const detail::Boxed<Held> copy(std::in_place, std::forward<Given>(value));
        return with({detail::owned_part(*filter_.world, std::move(*copy)), rule});
    }
    template <class T> [[nodiscard]] Batch remove(IfAbsent rule = IfAbsent::fail) const {
        return with(Removal{&filter_.world->type<T>(Role::component), rule});
    }
    /// All of each entity's own pairs of a relation.
    template <class R> [[nodiscard]] Batch remove_targets(IfAbsent rule = IfAbsent::fail) const {
        return with(Removal{&filter_.world->type<R>(Role::relation), rule});
    }

    // The same by name.
    [[nodiscard]] Batch add_value(std::string_view component, const Value& value = {},
                                  IfPresent rule = IfPresent::fail) const;
    [[nodiscard]] Batch add_pair(std::string_view relation, Entity target,
                                 const std::optional<Value>& payload = {},
                                 IfPresent rule = IfPresent::fail) const;
    [[nodiscard]] Batch remove(std::string_view component, IfAbsent rule = IfAbsent::fail) const;
    [[nodiscard]] Batch remove_targets(std::string_view relation,
                                       IfAbsent rule = IfAbsent::fail) const;

    /// Returns how many entities matched. Under a lock it returns 0, and the query is run when the
    /// batch's turn comes, though `get` and `edit` find its values at once. A rule of `fail` that
    /// is broken is a `UsageError`, and nothing changes.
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
