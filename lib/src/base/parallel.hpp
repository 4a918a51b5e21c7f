#pragma once

#include "base/attempt.hpp"
#include "base/thread_pool.hpp"
#include "base/threads.hpp"

#include <algorithm>

namespace stele::detail {

/// Calls `work(worker, job)` for each job below `jobs`, on threads that each have a `Worker` of
/// their own. What one throws is thrown again here.
template <class Worker, class Work>
void parallel_for(std::size_t jobs, Threads threads, const Work& work) {
    if (threads.count == 0 && jobs > 1) threads.count = std::thread::hardware_concurrency();
    std::atomic<std::size_t> next = 0;
    const auto serve = [&] {
        Worker worker;
        for (std::size_t job = next++; job < jobs; job = next++) work(worker, job);
    };
    const std::size_t count =
        threads.jobs != nullptr ? jobs : std::min<std::size_t>(threads.count, jobs);
    if (count <= 1) return serve();
    std::vector<std::exception_ptr> thrown(count);
    const auto task = [&](std::size_t i) { thrown[i] = attempt(serve); };
    threads.jobs != nullptr ? threads.jobs->run(count, task) : run_on_shared_pool(count, task);
    for (const std::exception_ptr& one : thrown) {
        if (one) std::rethrow_exception(one);
    }
}

/// The same for `work(job)`.
template <class Work> void for_each_job(std::size_t jobs, Threads threads, const Work& work) {
    struct Nothing {};
    parallel_for<Nothing>(jobs, threads, [&](Nothing&, std::size_t job) { work(job); });
}

} // namespace stele::detail
