/// @file
/// Limits on the resources that reading a file may use.
#pragma once

#include <cstdint>

namespace stele {

/// Limits on the size of a file and of the world in it. Saving and recording check the same limits,
/// so they never write what a load would refuse. Exceeding a limit fails with `ErrorCode::limit`,
/// and the message names the member to raise.
struct Limits {
    /// The largest stored size of a file, or of one tick of a journal.
    std::uint64_t max_file_bytes = std::uint64_t{1} << 32;
    /// The largest size of a world in memory. The size counts the values, 512 bytes for each page,
    /// and the descriptions of each table's types. Each aspect adds 12 bytes for every slot up to
    /// the highest in use.
    std::uint64_t max_bytes = std::uint64_t{1} << 31;
    /// The most living entities that a world may have.
    std::uint64_t max_entities = 1U << 24;
    /// The highest index of any slot that is or was in use.
    std::uint64_t max_index = 1U << 24;
    /// The deepest nesting of types. No setting allows more than `Type::max_depth`. A value of a
    /// recursive type may nest four times as deep, counting each struct, variant and container as a
    /// level.
    std::uint64_t max_depth = 32;
    /// The most types and modules that a schema may have.
    std::uint64_t max_types = 1U << 14;
    /// The largest size of a schema. The size counts its names, and 32 bytes for each type, field
    /// and enum value.
    std::uint64_t max_schema_bytes = 1U << 24;
};

} // namespace stele
