// Which vector code is compiled. Defining STELE_NO_VECTORS leaves only the portable code, which
// gives the same bytes.
#pragma once

#if !defined(STELE_NO_VECTORS) && defined(__has_builtin)
#if __has_builtin(__builtin_shufflevector) && (defined(__SSE2__) || defined(__ARM_NEON))
/// Sixteen bytes at a time, which every such processor can do.
#define STELE_VECTORS 1
#endif
#if __has_builtin(__builtin_cpu_supports) && defined(__x86_64__) && !defined(_MSC_VER)
/// For processors that turn out to have it.
#define STELE_AVX2 1
#endif
#endif
