// Conditions on a world, such as `Health.hp<10`. They are those of the viewer's search, and
// docs/conditions.md has the language.
#pragma once

#include <stele/snapshot.hpp>

namespace stele {

class Condition {
  public:
    /// What a condition finds in one world.
    struct Found {
        /// By ascending index. A condition on resources alone has none, whether or not it holds.
        std::vector<Entity> entities;
        /// Whether there are entities, or the resources make it true whatever the entities are.
        bool holds = false;
    };

    /// It checks only the syntax, since names depend on the world.
    static Result<Condition> parse(std::string_view text);

    Condition(const Condition&);
    Condition& operator=(const Condition&);
    Condition(Condition&&) noexcept;
    Condition& operator=(Condition&&) noexcept;
    ~Condition();

    /// That its types, fields and values make sense in this schema.
    Result<void>(check)(const Schema& schema) const;

    /// With `among`, only those entities count. The error is that of `check`. It keeps what it has
    /// worked out for the next world, so each thread needs a copy of its own.
    Result<Found> find(const Snapshot& world, std::span<const Entity> among = {});

  private:
    struct Parts;
    explicit Condition(std::unique_ptr<Parts> parts);

    std::unique_ptr<Parts> parts_;
};

} // namespace stele
