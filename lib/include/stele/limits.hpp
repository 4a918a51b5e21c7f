#pragma once

#include <cstdint>

namespace stele {

/// How much a file can ask of a reader. Saving and recording refuse what the same limits would not
/// let back in. Either fails with `ErrorCode::limit`, and names the member.
struct Limits {
    /// Of a file, or of one tick of a journal, as it is stored.
    std::uint64_t max_file_bytes = std::uint64_t{1} << 32;
    /// Of a world in memory: its values, 512 for each page, the descriptions of each table's types,
    /// and in each aspect 12 for every slot up to the highest in use.
    std::uint64_t max_bytes = std::uint64_t{1} << 31;
    std::uint64_t max_entities = 1U << 24;
    /// Of any slot that is or was in use.
    std::uint64_t max_index = 1U << 24;
    /// How deep types nest. None can go beyond `Type::max_depth`. A value of a recursive type may
    /// nest four times as deep, where each struct, variant and container is a level.
    std::uint64_t max_depth = 32;
    /// How many types and modules a schema has.
    std::uint64_t max_types = 1U << 14;
    /// Of a schema: its names, and 32 for each type, field and enum value.
    std::uint64_t max_schema_bytes = 1U << 24;
};

} // namespace stele
