// The ticks and marks that wait for the journal's thread.
//
// Only one thread pushes. So once `wait` has returned, that thread has to itself all that the jobs
// touch, until it pushes again.
#pragma once

#include "journal/rows/recorder.hpp"

#include <stele/journal.hpp>

#include <condition_variable>
#include <deque>
#include <thread>

namespace stele::detail {

class WriteQueue {
  public:
    struct Job {
        std::variant<NewTick, TickMark> what;
        std::size_t bytes = 0;
        bool commits = false;
    };
    /// It must not throw. `commit_follows` says that a job which commits is waiting.
    using Run = std::function<void(Job job, bool commit_follows)>;

    /// With no capacity, `push` runs the job itself.
    WriteQueue(std::size_t capacity, Run run) : capacity_(capacity), run_(std::move(run)) {}
    WriteQueue(const WriteQueue&) = delete;
    WriteQueue& operator=(const WriteQueue&) = delete;
    ~WriteQueue() { stop(); }

    /// Waits until it fits, or is the only one.
    void push(Job job);
    /// Until every job has run.
    void wait();
    /// The same, and ends the thread.
    void stop();
    /// Fills in what concerns the queue.
    void report(RecordingStatus& status) const;

  private:
    void serve();

    const std::size_t capacity_;
    const Run run_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> jobs_;
    std::size_t bytes_ = 0;
    std::size_t commits_ = 0;
    bool running_ = false;
    bool stopping_ = false;
    std::uint64_t stalls_ = 0;
    std::chrono::nanoseconds stalled_{};
    std::thread thread_;
};

} // namespace stele::detail
