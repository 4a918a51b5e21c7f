#pragma once

#include <stele/jobs.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace stele::detail {

/// For when the game has given no job system. The caller of `run` works too.
class ThreadPool final : public JobSystem {
  public:
    explicit ThreadPool(unsigned threads) : wanted_(threads) {}
    ~ThreadPool() override;

    void run(std::size_t count, Task task) override;

  private:
    void serve();
    void take_jobs(std::size_t count, Task task);

    unsigned wanted_;
    std::vector<std::thread> workers_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::condition_variable idle_;
    /// Null once the round has no more jobs to give.
    const Task* task_ = nullptr;
    std::size_t count_ = 0;
    std::uint64_t round_ = 0;
    std::size_t busy_ = 0;
    bool stopping_ = false;
    std::atomic<std::size_t> next_ = 0;
};

/// Runs each job on a thread of its own, from a pool that lasts as long as the process.
void run_on_shared_pool(std::size_t count, JobSystem::Task task);

} // namespace stele::detail
