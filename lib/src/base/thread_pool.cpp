#include "base/thread_pool.hpp"

#include "base/attempt.hpp"

#include <algorithm>
#include <climits>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace stele::detail {

ThreadPool::~ThreadPool() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    wake_.notify_all();
    for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::take_jobs(std::size_t count, Task task) {
    for (std::size_t job = next_++; job < count; job = next_++) task(job);
}

void ThreadPool::serve() {
    std::unique_lock lock(mutex_);
    for (std::uint64_t served = 0;;) {
        wake_.wait(lock, [&] { return stopping_ || (task_ != nullptr && round_ != served); });
        if (stopping_) return;
        served = round_;
        const Task task = *task_;
        const std::size_t count = count_;
        ++busy_;
        lock.unlock();
        take_jobs(count, task);
        lock.lock();
        if (--busy_ == 0) idle_.notify_one();
    }
}

void ThreadPool::run(std::size_t count, Task task) {
    while (workers_.size() + 1 < std::min<std::size_t>(wanted_, count)) {
        // The result is the same on as many threads as the system will give.
        if (attempt([&] { workers_.emplace_back([this] { serve(); }); })) break;
    }
    std::unique_lock lock(mutex_);
    task_ = &task;
    count_ = count;
    next_ = 0;
    ++round_;
    lock.unlock();
    if (count > 1) wake_.notify_all();
    take_jobs(count, task);
    lock.lock();
    task_ = nullptr;
    idle_.wait(lock, [&] { return busy_ == 0; });
}

void run_on_shared_pool(std::size_t count, JobSystem::Task task) {
    // Never destroyed, since a save can outlast `main`. It is null while a call has it, so a call
    // that overlaps another makes a second pool, and only one of the two is kept.
    static std::atomic<ThreadPool*> idle = nullptr;
#ifndef _WIN32
    // A forked child has none of the pool's threads.
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, [] { idle = nullptr; });
#endif
    std::unique_ptr<ThreadPool> pool(idle.exchange(nullptr));
    if (pool == nullptr) pool = std::make_unique<ThreadPool>(UINT_MAX);
    pool->run(count, task);
    delete idle.exchange(pool.release());
}

} // namespace stele::detail
