#include "journal/record/write_queue.hpp"

namespace stele::detail {

void WriteQueue::push(Job job) {
    if (capacity_ == 0) return run_(std::move(job), false);
    std::unique_lock lock(mutex_);
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    const auto fits = [&] { return jobs_.empty() || bytes_ + job.bytes <= capacity_; };
    if (!fits()) {
        const auto start = std::chrono::steady_clock::now();
        ++stalls_;
        changed_.wait(lock, fits);
        stalled_ += std::chrono::steady_clock::now() - start;
    }
    const Job& added = jobs_.emplace_back(std::move(job));
    bytes_ += added.bytes;
    commits_ += added.commits ? 1 : 0;
    lock.unlock();
    changed_.notify_all();
}

void WriteQueue::serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
        changed_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
        if (jobs_.empty()) return;
        Job job = std::move(jobs_.front());
        jobs_.pop_front();
        bytes_ -= job.bytes;
        commits_ -= job.commits ? 1 : 0;
        const bool commit_follows = commits_ != 0;
        running_ = true;
        lock.unlock();
        changed_.notify_all();
        run_(std::move(job), commit_follows);
        lock.lock();
        running_ = false;
        if (jobs_.empty()) changed_.notify_all();
    }
}

void WriteQueue::wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return jobs_.empty() && !running_; });
}

void WriteQueue::stop() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
}

void WriteQueue::report(RecordingStatus& status) const {
    const std::scoped_lock lock(mutex_);
    status.queued_bytes = bytes_;
    status.stalls = stalls_;
    status.stalled = stalled_;
}

} // namespace stele::detail
