#pragma once

#include "types/attempt.hpp"
#include "world/thread_pool.hpp"

#include <algorithm>

namespace stele::detail {

/// Calls `work(worker, job)` for each job below `jobs`, on up to `threads` threads (0 for one per
/// processor) that each have a `Worker` of their own. What one throws is thrown again here.
template <class Worker, class Work>
void share_out(std::size_t jobs, unsigned threads, const Work& work) {
    if (threads == 0 && jobs > 1) threads = std::thread::hardware_concurrency();
    std::atomic<std::size_t> next = 0;
    const auto serve = [&] {
        Worker worker;
        for (std::size_t job = next++; job < jobs; job = next++) work(worker, job);
    };
    const std::size_t count = std::min<std::size_t>(threads, jobs);
    if (count <= 1) return serve();
    std::vector<std::exception_ptr> thrown(count);
    ThreadPool(threads).run(count, [&](std::size_t i) { thrown[i] = attempt(serve); });
    for (const std::exception_ptr& one : thrown) {
        if (one) std::rethrow_exception(one);
    }
}

} // namespace stele::detail
