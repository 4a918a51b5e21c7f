// The metadata that a slot keeps for itself. docs/binary-formats.md defines it.
#pragma once

#include "format/binary/header.hpp"

#include <chrono>

namespace stele::detail {

inline constexpr std::string_view thumbnail_key = "stele.thumbnail";
/// Only where the file's name cannot hold it.
inline constexpr std::string_view slot_name_key = "stele.slot";

/// When a save was made, and its place in its slot's history.
struct SaveStamp {
    /// What the clock said, in microseconds since 1970.
    std::uint64_t time = 0;
    /// The time, raised if need be above the order of every save that the slot had. So a save comes
    /// after those that it followed whatever the clocks say, and unrelated saves go by the clocks.
    std::uint64_t order = 0;
    /// The number that it takes as a backup. It travels with the save, so that a machine which goes
    /// on from another's save gives its backups names that the other has not used.
    std::uint64_t number = 0;
};

std::uint64_t stamp_time(std::chrono::system_clock::time_point time);
std::chrono::system_clock::time_point clock_time(const SaveStamp& stamp);

/// Nothing for a file that was not saved through a slot, or was by stele 1.0.
std::optional<SaveStamp> stamp_in(const Metadata& metadata);
void set_stamp(Metadata& metadata, const SaveStamp& stamp);

struct SlotMetadata {
    Bytes thumbnail;
    std::string name;
    std::optional<SaveStamp> stamp;
};

/// Leaves the game's own.
SlotMetadata take_slot_metadata(Metadata& metadata);

/// Equal for two saves that differ only in their stamps.
std::uint64_t unstamped_hash(Header header);

} // namespace stele::detail
