// Advice to the optimiser. None of it changes what the code does.
#pragma once

#if defined(__GNUC__)
/// The function writes nothing, so a loop that calls it can keep what it has loaded.
#define STELE_DETAIL_PURE [[gnu::pure]]
#define STELE_DETAIL_INLINE [[gnu::always_inline]] inline
#define STELE_DETAIL_NOINLINE [[gnu::noinline]]
/// The address may be null. Without the `asm`, GCC drops a call of a function that only prefetches.
#define STELE_DETAIL_PREFETCH(address) \
    do {                               \
        __builtin_prefetch(address);   \
        __asm__ volatile("");          \
    } while (false)
#else
#define STELE_DETAIL_PURE
#define STELE_DETAIL_INLINE inline
#define STELE_DETAIL_NOINLINE
#define STELE_DETAIL_PREFETCH(address) static_cast<void>(address)
#endif
