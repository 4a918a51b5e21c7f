// Tells which program or shared library a call came from, so that a world knows what a reload
// replaces.
#pragma once

#if defined(__GNUC__) && !defined(_WIN32) && !defined(__CYGWIN__)
#define STELE_DETAIL_PER_LIBRARY [[gnu::visibility("hidden")]]
#else
#define STELE_DETAIL_PER_LIBRARY
#endif

namespace stele::detail {

struct BuildState;

/// One load of a program or shared library. No other load has the same value, even at the same
/// address.
using Build = BuildState*;

/// False once the library has been unloaded.
bool is_loaded(Build build);

/// Lives as long as the library that it is in.
struct LoadedBuild {
    LoadedBuild();
    LoadedBuild(const LoadedBuild&) = delete;
    LoadedBuild& operator=(const LoadedBuild&) = delete;
    ~LoadedBuild();

    Build build;
};

/// As a default argument, it gives the caller's.
STELE_DETAIL_PER_LIBRARY inline Build this_build() {
    static const LoadedBuild loaded;
    return loaded.build;
}

} // namespace stele::detail
