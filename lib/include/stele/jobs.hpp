/// @file
/// Running stele's parallel work on the game's threads.
#pragma once

#include <stele/detail/function_ref.hpp>

#include <cstddef>

namespace stele {

/// Implement this interface to run `par_each`, saving and loading on the game's own threads. Pass
/// it in `WorldOptions::jobs` or `FileOptions::jobs`.
class JobSystem {
  public:
    /// A reference to the function that does one job. It never throws.
    using Task = detail::FunctionRef<void(std::size_t job)>;

    virtual ~JobSystem() = default;

    /// Must call `task` once with each number below `count`, and return when all those calls have
    /// finished. The calls can run on any threads and in any order.
    ///
    /// stele calls `run` only on the thread that called stele, and never from a background thread.
    virtual void run(std::size_t count, Task task) = 0;
};

} // namespace stele
