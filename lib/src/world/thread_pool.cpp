#include "world/thread_pool.hpp"

#include "types/attempt.hpp"

#include <algorithm>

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
        if (attempt([&] { workers_.emplace_back([this] { serve(); }); })) wanted_ = 0;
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

} // namespace stele::detail
