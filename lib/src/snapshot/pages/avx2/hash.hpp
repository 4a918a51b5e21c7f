#pragma once

#include "base/vectors.hpp"

#include <cstddef>
#include <cstdint>

namespace stele::detail {

#ifdef STELE_AVX2
std::uint64_t hash_with_avx2(const void* bytes, std::size_t size, std::uint64_t seed);
#endif

} // namespace stele::detail
