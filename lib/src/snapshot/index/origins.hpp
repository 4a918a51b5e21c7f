// The lasting identity of a world's entities, which docs/identity.md describes.
//
// Origins travel beside a snapshot's state, as its metadata does. No hash covers them, and a frame
// only passes a pointer to them on. They are brought up to date when a world is saved or read.
#pragma once

#include "snapshot/pages/state.hpp"

#include <stele/limits.hpp>

#include <algorithm>
#include <array>

namespace stele::detail {

/// Where an entity was first seen: the hash of a save, and the entity's id in it.
struct Origin {
    /// In the generation of an id that stands for something that a migration spawned.
    static constexpr std::uint32_t migrated_bit = 1U << 31;

    std::uint64_t stamp = 0;
    Entity id;
    /// The entity is known to have been new in that save. Otherwise it was only found there, and
    /// other files can have it under another stamp.
    bool spawned = false;

    /// Two origins are the same one if these are equal.
    [[nodiscard]] std::pair<std::uint64_t, Entity> key() const { return {stamp, id}; }
    [[nodiscard]] bool is_migrated() const { return id.generation() >= migrated_bit; }
};
using OriginList = std::vector<Origin>;

/// Entities of one generation in neighbouring slots, whose origins have one stamp and their own
/// ids.
struct OriginRange {
    Entity first;
    std::uint32_t count = 1;
    bool spawned = false;
    std::uint64_t stamp = 0;

    [[nodiscard]] std::uint32_t end() const { return first.index() + count; }
    [[nodiscard]] Origin at(std::uint32_t slot) const {
        return {stamp, {slot, first.generation()}, spawned};
    }
};
using OriginRanges = std::vector<OriginRange>;

/// Adds a range after the others, or makes the last one longer.
void append_range(OriginRanges& ranges, const OriginRange& range);

/// An origin that no range can hold: the entity has been renumbered, or has several, or has the id
/// that a renumbered one had. It outlasts the entity, so that no other is taken for that one.
struct OriginEntry {
    Entity id;
    Origin origin;
    bool despawned = false;
};

struct Origins {
    /// By slot, and none overlaps another.
    OriginRanges ranges{};
    /// By id. An entity that has any of these has nothing in `ranges`, whatever those say.
    std::vector<OriginEntry> entries{};
    /// Those that JSON still lists, though their entities were taken out by hand. A later copy of
    /// that text can have other entities under them. They go by `erased_order`, and are not saved.
    OriginRanges erased{};
    /// The hash of the state in which every entity has one.
    std::optional<std::uint64_t> covers{};

    /// Of a living entity, with the main one first.
    [[nodiscard]] OriginList of(Entity entity) const;
    [[nodiscard]] bool is_erased(const Origin& origin) const;
    /// Puts `entries` and `erased` in order, after some were added.
    void sort();
};
using OriginsRef = std::shared_ptr<const Origins>;

/// Each entity can have a range. Any further item counts against `max_bytes`.
inline std::uint64_t most_origins(std::uint64_t entities, const Limits& limits) {
    constexpr std::uint64_t weight = 32;
    return entities + limits.max_bytes / weight;
}

/// The origins that a snapshot was given, which can be those of an earlier state. Null for none.
inline const OriginsRef& carried_origins(const Snapshot& snapshot) {
    return SnapshotAccess::origins(snapshot);
}

inline bool has_all_origins(const Snapshot& snapshot) {
    return carried_origins(snapshot) != nullptr &&
           carried_origins(snapshot)->covers == snapshot.hash();
}

inline Snapshot with_origins(Snapshot snapshot, OriginsRef origins) {
    SnapshotAccess::origins(snapshot) = std::move(origins);
    return snapshot;
}

/// What has happened to a world since its origins were last complete.
enum class Edited : std::uint8_t {
    unknown,
    /// An entity that has no origin is new.
    in_game,
    /// An origin that has no entity is erased.
    by_hand,
};

/// `snapshot`, with exactly the origins of its entities. Those that `known` lacks get the
/// snapshot's hash and their ids.
Snapshot settle_origins(const Snapshot& snapshot, const Origins& known,
                        Edited edited = Edited::unknown);
/// The same from those that it carries, at no cost if they are complete.
Snapshot settle_origins(const Snapshot& snapshot, Edited edited = Edited::unknown);

/// Cuts the slots that any of the lists covers into stretches, in each of which a list has one
/// range or none. Calls `visit(first, end, ranges)` for each.
template <std::size_t Lists, class Visit>
void each_stretch(std::array<std::span<const OriginRange>, Lists> lists, const Visit& visit) {
    for (std::uint32_t first = 0;;) {
        std::array<const OriginRange*, Lists> here{};
        std::uint32_t end = UINT32_MAX;
        bool any = false;
        for (std::size_t i = 0; i < Lists; ++i) {
            if (!lists[i].empty() && lists[i][0].end() <= first) lists[i] = lists[i].subspan(1);
            if (lists[i].empty()) continue;
            const OriginRange& range = lists[i][0];
            here[i] = range.first.index() <= first ? &range : nullptr;
            any = any || here[i] != nullptr;
            end = std::min(end, here[i] != nullptr ? range.end() : range.first.index());
        }
        if (end == UINT32_MAX) return;
        if (any) visit(first, end, here);
        first = end;
    }
}

/// A range for each of these slots, to make `each_stretch` give it a stretch of its own.
OriginRanges single_slots(std::vector<std::uint32_t> slots);

} // namespace stele::detail
