#pragma once

#include <stele/detail/function_ref.hpp>

#include <cstddef>

namespace stele {

/// Lets `par_each`, saving and loading run on the game's own threads.
class JobSystem {
  public:
    /// Never throws.
    using Task = detail::FunctionRef<void(std::size_t job)>;

    virtual ~JobSystem() = default;

    /// Calls `task` once with each number below `count`, on any threads and in any order, and
    /// returns when all those calls have. The library calls this only on the thread that called the
    /// library, and never in the background.
    virtual void run(std::size_t count, Task task) = 0;
};

} // namespace stele
