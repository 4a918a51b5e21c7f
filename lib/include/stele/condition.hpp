/// @file
/// Conditions on a world, such as `Health.hp<10`.
#pragma once

#include <stele/snapshot.hpp>

namespace stele {

/// A parsed condition, such as `Health.hp<10`, which finds entities in a snapshot. The viewer's
/// search and `stele when` use the same language, which docs/conditions.md defines.
class Condition {
  public:
    /// The result of evaluating a condition on one snapshot.
    struct Found {
        /// The matching entities, by ascending index. A condition that names only resources has no
        /// entities, even if it holds.
        std::vector<Entity> entities;
        /// True if any entity matches, or if the resources alone make the condition true.
        bool holds = false;
    };

    /// Parses a condition. It checks only the syntax, because the names depend on the schema.
    static Result<Condition> parse(std::string_view text);

    Condition(const Condition&);
    Condition& operator=(const Condition&);
    Condition(Condition&&) noexcept;
    Condition& operator=(Condition&&) noexcept;
    ~Condition();

    /// Checks that the condition's types, fields and values are valid in this schema.
    Result<void>(check)(const Schema& schema) const;

    /// Evaluates the condition on a snapshot. If `among` is not empty, only its entities are
    /// considered. It fails with the same errors as `check`.
    ///
    /// The condition caches work for the next call, so each thread needs its own copy.
    Result<Found> find(const Snapshot& world, std::span<const Entity> among = {});

  private:
    struct Parts;
    explicit Condition(std::unique_ptr<Parts> parts);

    std::unique_ptr<Parts> parts_;
};

} // namespace stele
