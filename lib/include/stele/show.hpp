/// @file
/// Printing worlds for people to read. The text is stable, complete, and safe to print on a
/// terminal.
#pragma once

#include <stele/snapshot.hpp>
#include <stele/text.hpp>

namespace stele {

/// Returns an entity's name. That is the first string in its `Name` component, or else a string
/// field called `name`. It is empty if the entity has neither.
[[nodiscard]] std::string name_of(const Snapshot& snapshot, Entity entity);
/// Returns an entity's id, followed by its name if it has one: `12v0 "Goblin"`. In a snapshot of an
/// EnTT registry, the EnTT id follows: `12v0 "Goblin" (EnTT 11)`.
[[nodiscard]] std::string label(const Snapshot& snapshot, Entity entity);

/// The name of the resource that marks a snapshot of an EnTT registry.
inline constexpr const char* entt_resource = "EnTT";
/// Returns the number that `entt::to_integral` gives for an entity. Returns nothing for the null
/// entity, or if the snapshot is not of an EnTT registry.
[[nodiscard]] std::optional<std::uint64_t> entt_id(const Snapshot& snapshot, Entity entity);
/// Returns the entity that has this EnTT id, which is the reverse of `entt_id`. The entity need not
/// be alive.
[[nodiscard]] std::optional<Entity> from_entt_id(const Snapshot& snapshot, std::uint64_t id);

/// Formats a whole world: its resources, every entity with both directions of its relations, and
/// the unread events.
[[nodiscard]] std::string to_text(const Snapshot& snapshot);
/// Formats only these entities of a world.
[[nodiscard]] std::string to_text(const Snapshot& snapshot, std::span<const Entity> entities);

/// Passes the text of `to_text(snapshot)` to `sink` piece by piece, to save memory.
void stream_text(const Snapshot& snapshot, const TextSink& sink);
/// Passes the text of `to_text(snapshot, entities)` to `sink` piece by piece.
void stream_text(const Snapshot& snapshot, std::span<const Entity> entities, const TextSink& sink);

} // namespace stele
