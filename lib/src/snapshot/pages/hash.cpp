#include "snapshot/pages/hash.hpp"

#include "schema/value_text.hpp"
#include "snapshot/pages/avx2/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

static_assert(XXH_VERSION_NUMBER >= 800, "XXH3 gave other results before xxHash 0.8");

std::uint64_t stele::detail::hash_bytes(ByteView bytes, std::uint64_t seed) {
#ifdef STELE_AVX2
    // XXH3 uses no vectors for less.
    if (bytes.size() > 240 && __builtin_cpu_supports("avx2")) {
        return hash_with_avx2(bytes.data(), bytes.size(), seed);
    }
#endif
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t stele::detail::hash_text(FunctionRef<void(TextOut&)> write) {
    XXH3_state_t state{};
    XXH3_64bits_reset(&state);
    const TextSink sink = [&](std::string_view piece) {
        XXH3_64bits_update(&state, piece.data(), piece.size());
    };
    TextOut out(sink);
    write(out);
    out.flush();
    return XXH3_64bits_digest(&state);
}
