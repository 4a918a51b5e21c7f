#include <stele/detail/build.hpp>

#include <atomic>

namespace stele::detail {

/// Never freed, so that its address is never used again.
struct BuildState {
    std::atomic<bool> loaded = true;
    /// A list of all, which shows a leak checker that they are kept on purpose.
    BuildState* earlier = nullptr;
};

bool is_loaded(Build build) { return build->loaded; }

LoadedBuild::LoadedBuild() : build(new BuildState) {
    static std::atomic<BuildState*> latest = nullptr;
    build->earlier = latest.exchange(build);
}

LoadedBuild::~LoadedBuild() { build->loaded = false; }

} // namespace stele::detail
