/// @file
/// Copying part of a world, for prefabs and streamed levels. A part is an ordinary snapshot, and
/// `World::import` copies it into a world.
#pragma once

#include <stele/evolution.hpp>
#include <stele/snapshot.hpp>

#include <functional>

namespace stele {

/// What happens to a pair or a handle that points from a part to a living entity outside the part.
enum class Outside : std::uint8_t {
    /// The call fails with an error that names the pair or handle.
    refuse,
    /// The pair is removed, and the handle becomes null. If the handle is the key of a map or set,
    /// the whole entry is removed.
    clear,
    /// It keeps pointing to the same entity. The part gets a stand-in for that entity, which has
    /// only the tag `outside_tag`.
    keep,
};

/// The name of the tag that marks a stand-in; see `Outside::keep`.
inline constexpr std::string_view outside_tag = "stele.Outside";

/// Copies some of a world's entities into a snapshot of their own, called a part. The entities keep
/// their ids, their components and the pairs that they are sources of. The part has no resources or
/// readers, and any dead handles in it are cleared.
Result<Snapshot> extract(const Snapshot& world, std::span<const Entity> entities, Outside outside);

/// Returns `root`, its sources in `relation`, their sources, and so on. Each entity appears once.
/// The result is empty if `root` is dead.
[[nodiscard]] std::vector<Entity> subtree(const Snapshot& world, Entity root,
                                          std::string_view relation);

/// Settings for `World::import`.
struct ImportOptions {
    /// What happens to links to the part's stand-ins. With `Outside::keep`, a link is cleared if
    /// its entity is not alive in this world.
    Outside outside = Outside::refuse;
    /// If set, this is used instead of `outside`. It takes a stand-in's id, and returns the entity
    /// to link to, or null.
    std::function<Entity(Entity)> resolve{};
    /// What happens to a type of the part that the world's schema does not know.
    Unknown unknown = Unknown::refuse;
    /// If not null, a successful import writes here what it had to change.
    LoadReport* report = nullptr;
};

/// The entities that `World::import` spawned.
struct Imported {
    /// The entities' ids in the part, in ascending order.
    std::vector<Entity> originals;
    /// The ids of the copies in the world, in the same order as `originals`.
    std::vector<Entity> entities;

    /// Returns the copy of an entity of the part, or null if `original` was not imported.
    [[nodiscard]] Entity operator[](Entity original) const;
};

} // namespace stele
