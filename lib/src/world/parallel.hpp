// Running a query on several threads.
//
// Its rows are cut into jobs by their number alone, and each job has a queue of its own. Those are
// joined in order, so neither the threads nor their timing reach the result.
#pragma once

#include "world/queue.hpp"
#include "world/thread_pool.hpp"

#include <stele/detail/filter.hpp>

#include <deque>
#include <exception>

namespace stele::detail {

class Parallel {
  public:
    explicit Parallel(Core& core);

    /// The world must be in parallel mode. Returns the exception of the earliest row that threw.
    std::exception_ptr run(Scan& scan, FunctionRef<void(const Run&, JobCommands&)> visit);

  private:
    struct Job {
        std::size_t first_run = 0;
        std::size_t end_run = 0;
        Queue queue;
        std::exception_ptr thrown;
    };
    /// Returns how many there are.
    std::size_t cut_jobs(Scan& scan);

    Core& core_;
    ThreadPool pool_;
    std::vector<Run> whole_runs_;
    std::vector<Run> runs_;
    /// Kept for their memory.
    std::deque<Job> jobs_;
};

} // namespace stele::detail
