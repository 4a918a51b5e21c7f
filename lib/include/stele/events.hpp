/// @file
/// The events that readers and observers receive.
#pragma once

#include <stele/schema.hpp>

namespace stele {

/// Reports that a pair was added, changed or removed. `Event` adds the payload.
struct PairEvent {
    enum class Kind : std::uint8_t { added, changed, removed };
    /// Why a pair was removed.
    enum class Cause : std::uint8_t {
        direct,   ///< A call asked for it directly.
        replaced, ///< The source of an exclusive relation got a new target.
        source_despawned,
        target_despawned,
    };

    Kind kind = Kind::added;
    /// Always `Cause::direct`, unless the pair was removed.
    Cause cause = Cause::direct;
    Entity source;
    Entity target;
    const Declaration* relation = nullptr;
};

/// An event of the relation `R`, as a `Reader` or a `World::on_pair` observer receives it.
template <class R> struct Event : PairEvent {
    /// The initial payload of an added pair, or the final payload of a removed pair. It is empty
    /// for a tag relation.
    ///
    /// It is also empty for a `changed` event, because an edit is reported before it is finished.
    /// Read the current payload from the relation instead.
    std::optional<R> payload;
};

/// Tells a `World::on_despawn` observer which entity is being despawned, and why.
struct DespawnEvent {
    Entity entity;
    /// The relation that the despawn cascades through, or null if the entity was despawned
    /// directly.
    const Declaration* relation = nullptr;
    /// In a cascade, the despawned target that takes this entity with it.
    Entity target;
};

/// Identifies an observer, for `World::remove_observer`.
enum class ObserverId : std::uint64_t {};

} // namespace stele
