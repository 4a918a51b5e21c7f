#pragma once

#include <stele/world.hpp>

namespace stele::detail {

/// The schemas of a world. While it carries nothing, both of each pair are the same object.
struct TypeSet {
    static TypeSet of(Schema declared);

    /// These, carrying the types of `evolved` that they lack.
    [[nodiscard]] Result<TypeSet> carrying_too(const Schema& evolved) const;
    [[nodiscard]] TypeSet own_only() const { return {own, own, own_described, own_described}; }
    [[nodiscard]] bool carries() const { return all != own; }
    /// Whether the world has this type, and may carry it once the game declares `grown`. That is
    /// not so if `grown` brings another version of its module, or a type that may be it by a new
    /// name.
    [[nodiscard]] bool goes_on_carrying(const Declaration& type, const Schema& grown) const;
    /// Whether `grown` declares a type or a module that is only carried, may have renamed such a
    /// type, or makes its aspect transient.
    [[nodiscard]] bool is_claimed_by(const Schema& grown) const;
    /// What is carried is at the game's present version already, and would miss a new migration.
    [[nodiscard]] Result<void> check_no_late_migration(const Schema& grown) const;

    /// What the game declares.
    std::shared_ptr<const Schema> own;
    /// The same with what is carried.
    std::shared_ptr<const Schema> all;
    // The two as snapshots get them.
    std::shared_ptr<const Schema> own_described;
    std::shared_ptr<const Schema> described;
};

/// That a world with these options can have the schema.
Result<void> check_declared(const Schema& schema, const WorldOptions& options);

} // namespace stele::detail
