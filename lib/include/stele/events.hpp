// What readers and observers are told.
#pragma once

#include <stele/schema.hpp>

namespace stele {

struct PairEvent {
    enum class Kind : std::uint8_t { added, changed, removed };
    enum class Cause : std::uint8_t {
        direct,   ///< A call asked for it.
        replaced, ///< The source of an exclusive relation took another target.
        source_despawned,
        target_despawned,
    };

    Kind kind = Kind::added;
    /// Always `direct`, except for a removal.
    Cause cause = Cause::direct;
    Entity source;
    Entity target;
    const Declaration* relation = nullptr;
};

template <class R> struct Event : PairEvent {
    /// The first payload of an added pair, or the last of a removed one. A change has none, since
    /// an edit is not over when it is reported: ask the relation. Nor has a tag.
    std::optional<R> payload;
};

struct DespawnEvent {
    Entity entity;
    /// Null if the despawn was asked for. Otherwise it cascades through this relation, from
    /// `target`.
    const Declaration* relation = nullptr;
    Entity target;
};

/// For `World::remove_observer`.
enum class ObserverId : std::uint64_t {};

} // namespace stele
