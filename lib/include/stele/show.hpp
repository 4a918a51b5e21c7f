// Worlds as text for people: stable, complete, and safe on a terminal.
#pragma once

#include <stele/snapshot.hpp>
#include <stele/text.hpp>

namespace stele {

/// The first string of a component called `Name`, or else a string field called `name`; or empty.
[[nodiscard]] std::string name_of(const Snapshot& snapshot, Entity entity);
/// The id, then the name if there is one: `12v0 "Goblin"`.
[[nodiscard]] std::string label(const Snapshot& snapshot, Entity entity);

/// The resources, every entity with both sides of its relations, and unread events.
[[nodiscard]] std::string to_text(const Snapshot& snapshot);
/// Only these entities.
[[nodiscard]] std::string to_text(const Snapshot& snapshot, std::span<const Entity> entities);

/// The same texts, in pieces.
void stream_text(const Snapshot& snapshot, const TextSink& sink);
void stream_text(const Snapshot& snapshot, std::span<const Entity> entities, const TextSink& sink);

} // namespace stele
