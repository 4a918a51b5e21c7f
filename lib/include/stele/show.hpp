// Worlds as text for people: stable, complete, and safe on a terminal.
#pragma once

#include <stele/snapshot.hpp>
#include <stele/text.hpp>

namespace stele {

/// The first string of a component called `Name`, or else a string field called `name`; or empty.
[[nodiscard]] std::string name_of(const Snapshot& snapshot, Entity entity);
/// The id, then the name if there is one: `12v0 "Goblin"`. In a snapshot of an EnTT registry, it
/// ends with the id that EnTT has: `12v0 "Goblin" (EnTT 11)`.
[[nodiscard]] std::string label(const Snapshot& snapshot, Entity entity);

/// The name of the resource that marks a snapshot of an EnTT registry.
inline constexpr const char* entt_resource = "EnTT";
/// The number that `entt::to_integral` gives for an entity. Nothing for null, or if the snapshot is
/// not of a registry.
[[nodiscard]] std::optional<std::uint64_t> entt_id(const Snapshot& snapshot, Entity entity);
/// The reverse. The entity need not be alive.
[[nodiscard]] std::optional<Entity> from_entt_id(const Snapshot& snapshot, std::uint64_t id);

/// The resources, every entity with both sides of its relations, and unread events.
[[nodiscard]] std::string to_text(const Snapshot& snapshot);
/// Only these entities.
[[nodiscard]] std::string to_text(const Snapshot& snapshot, std::span<const Entity> entities);

/// The same texts, in pieces.
void stream_text(const Snapshot& snapshot, const TextSink& sink);
void stream_text(const Snapshot& snapshot, std::span<const Entity> entities, const TextSink& sink);

} // namespace stele
