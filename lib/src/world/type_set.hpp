#pragma once

#include <stele/world.hpp>

namespace stele::detail {

/// The schemas of a world. While it carries nothing, both of each pair are the same object.
struct TypeSet {
    static TypeSet of(Schema declared);

    /// Those that the game declares, and the types of `evolved` that it does not.
    [[nodiscard]] Result<TypeSet> carrying(const Schema& evolved) const;
    /// The same, on top of what is carried already.
    [[nodiscard]] Result<TypeSet> carrying_too(const Schema& evolved) const;
    [[nodiscard]] TypeSet own_only() const { return {own, own, own_described, own_described}; }
    [[nodiscard]] bool carries() const { return all != own; }
    /// Whether the world has this type, and may carry it once the game declares `grown`. That is
    /// not so if `grown` brings another version of its module, or a type that may be it by a new
    /// name.
    [[nodiscard]] bool goes_on_carrying(const Declaration& type, const Schema& grown) const;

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
