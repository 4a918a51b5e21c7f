#pragma once

#include "types/support.hpp"

namespace stele::detail {

/// XXH3, 64 bits.
std::uint64_t hash_bytes(ByteView bytes, std::uint64_t seed = 0);

inline std::uint64_t hash_words(std::span<const std::uint64_t> words, std::uint64_t seed = 0) {
    return hash_bytes(std::as_bytes(words), seed);
}

} // namespace stele::detail
