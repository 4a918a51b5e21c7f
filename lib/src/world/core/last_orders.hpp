// The order that each sorted query last had. It only makes the next sort quick, and never changes
// the result.
#pragma once

#include <stele/detail/filter.hpp>

#include <map>
#include <mutex>

namespace stele::detail {

class LastOrders {
  public:
    /// Calls `use(std::vector<Entity>&)`, on one thread at a time.
    template <class Use> void with(const Filter& sorted, const Use& use) {
        const std::scoped_lock lock(mutex_);
        use(orders_[{reinterpret_cast<std::uintptr_t>(sorted.match), sorted.sorter->identity}]);
    }

  private:
    std::mutex mutex_;
    std::map<std::pair<std::uintptr_t, std::uint64_t>, std::vector<Entity>> orders_;
};

} // namespace stele::detail
