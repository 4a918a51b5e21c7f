// The FlatBuffer of schema/header.fbs.
#pragma once

#include "base/support.hpp"

#include <stele/limits.hpp>
#include <stele/snapshot.hpp>

namespace stele::detail {

struct Header {
    struct BlockEntry {
        std::uint64_t checksum = 0;
        std::uint64_t stored_size = 0;
        std::uint64_t raw_size = 0;
    };

    std::shared_ptr<const Schema> schema;
    Metadata metadata{};
    std::uint64_t state_hash = 0;
    std::uint64_t entities = 0;
    std::vector<BlockEntry> blocks{};
    /// How many of those, at the end, hold origins.
    std::uint32_t origin_blocks = 0;
};

/// Keys must be UTF-8, for JSON. The size is limited because FlatBuffers only asserts its own
/// limit.
Result<void> check_metadata(const Metadata& metadata);

Bytes write_header(const Header& header);
/// `bytes` need no alignment.
Result<Header> read_header(ByteView bytes, const Limits& limits);

} // namespace stele::detail
