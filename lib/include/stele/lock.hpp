#pragma once

namespace stele {

namespace detail {
struct WorldData;
}

/// While a world has a lock, structural changes are queued. Locks nest, and the end of the last one
/// runs the queue. A lock must not outlive its world.
class [[nodiscard]] Lock {
  public:
    /// See `World::lock`.
    explicit Lock(detail::WorldData& world);
    Lock(Lock&& other) noexcept;
    Lock& operator=(Lock&&) = delete;
    /// Throws what an observer or a queued command threw, unless another exception is on its way.
    ~Lock() noexcept(false);

    /// Ends the lock early.
    void release();

  private:
    detail::WorldData* world_;
    int exceptions_;
};

} // namespace stele
