// Parts of worlds: prefabs and streamed levels. `World::import` brings one into a world.
#pragma once

#include <stele/evolution.hpp>
#include <stele/snapshot.hpp>

#include <functional>

namespace stele {

/// What becomes of a pair or a handle that leads from a part to a living entity outside it.
enum class Outside : std::uint8_t {
    /// An error that names it.
    refuse,
    /// The pair goes, and the handle becomes null. An entry of a map or set goes with its key.
    clear,
    /// It leads where it did. In a part, that entity is a stand-in with only the tag `outside_tag`.
    keep,
};

inline constexpr std::string_view outside_tag = "stele.Outside";

/// A world of just these entities, with their ids, their components and the pairs of which they are
/// sources. It has no resources or readers, and its dead handles are cleared.
Result<Snapshot> extract(const Snapshot& world, std::span<const Entity> entities, Outside outside);

/// `root`, its sources in `relation`, theirs, and so on, each once. Empty when `root` is dead.
[[nodiscard]] std::vector<Entity> subtree(const Snapshot& world, Entity root,
                                          std::string_view relation);

struct ImportOptions {
    /// For the part's stand-ins. Keeping one that is not alive in this world clears it.
    Outside outside = Outside::refuse;
    /// If given, decides instead: it takes a stand-in's id, and returns an entity or null.
    std::function<Entity(Entity)> resolve{};
    Unknown unknown = Unknown::refuse;
    LoadReport* report = nullptr;
};

/// The entities that an import made.
struct Imported {
    /// Their ids in the part, ascending, and in the world.
    std::vector<Entity> originals;
    std::vector<Entity> entities;

    /// The copy of an entity of the part; null for any other.
    [[nodiscard]] Entity operator[](Entity original) const;
};

} // namespace stele
