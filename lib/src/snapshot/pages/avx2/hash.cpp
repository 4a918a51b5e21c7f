// xxHash a second time, compiled for AVX2. It has this folder so as to be a unit of its own.
#include "snapshot/pages/avx2/hash.hpp"

#ifdef STELE_AVX2

// Before the target changes, so that no inline function of theirs is compiled for it.
#include <immintrin.h>

#include <cstdlib>
#include <cstring>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2")
#endif

#define XXH_INLINE_ALL
#define XXH_VECTOR 2
#include <xxhash.h>

namespace {
std::uint64_t wide_hash(const void* bytes, std::size_t size, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}
} // namespace

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

std::uint64_t stele::detail::hash_with_avx2(const void* bytes, std::size_t size,
                                            std::uint64_t seed) {
    return wide_hash(bytes, size, seed);
}

#endif
