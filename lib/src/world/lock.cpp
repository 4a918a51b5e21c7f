#include <stele/lock.hpp>

#include "world/core.hpp"

namespace stele {

using namespace detail;

Lock::Lock(WorldData& world) : world_(&world), exceptions_(std::uncaught_exceptions()) {
    core_of(world).locks.fetch_add(1, std::memory_order_relaxed);
}

Lock::Lock(Lock&& other) noexcept
    : world_(std::exchange(other.world_, nullptr)), exceptions_(other.exceptions_) {}

Lock::~Lock() noexcept(false) { release(); } // NOLINT(bugprone-exception-escape): it is meant to

void Lock::release() {
    if (world_ == nullptr) return;
    Core& core = core_of(*std::exchange(world_, nullptr));
    if (core.locks.fetch_sub(1, std::memory_order_relaxed) == 1) {
        core.finish(std::uncaught_exceptions() > exceptions_);
    } else if (!core.pending.in_operation()) {
        // A buffer, a `par_each` or a shared relation may just have added to the queue.
        core.pending.catch_up();
    }
}

} // namespace stele
