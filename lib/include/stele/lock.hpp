/// @file
/// Deferring structural changes for the length of a scope.
#pragma once

namespace stele {

namespace detail {
struct WorldData;
}

/// Makes a world queue its structural changes for as long as this object lives. Get it from
/// `World::lock`. Locks nest, and the queue runs when the last lock ends. A lock must not outlive
/// its world.
class [[nodiscard]] Lock {
  public:
    /// @cond
    explicit Lock(detail::WorldData& world);
    /// @endcond
    Lock(Lock&& other) noexcept;
    Lock& operator=(Lock&&) = delete;
    /// Ends the lock. If an observer or a queued command throws, the destructor rethrows that
    /// exception, unless another exception is already propagating.
    ~Lock() noexcept(false);

    /// Ends the lock before the object is destroyed.
    void release();

  private:
    detail::WorldData* world_;
    int exceptions_;
};

} // namespace stele
