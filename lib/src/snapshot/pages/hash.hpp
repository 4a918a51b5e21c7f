#pragma once

#include "base/support.hpp"

#include <stele/detail/function_ref.hpp>

namespace stele::detail {

class TextOut;

/// XXH3, 64 bits.
std::uint64_t hash_bytes(ByteView bytes, std::uint64_t seed = 0);

/// `hash_bytes` of the text that `write` makes, which is never held as a whole.
std::uint64_t hash_text(FunctionRef<void(TextOut&)> write);

inline std::uint64_t hash_words(std::span<const std::uint64_t> words, std::uint64_t seed = 0) {
    return hash_bytes(std::as_bytes(words), seed);
}

} // namespace stele::detail
