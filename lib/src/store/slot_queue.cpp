#include "store/slot_queue.hpp"

#include "base/attempt.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace stele::detail {

SlotQueue::~SlotQueue() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
    for (const auto& [slot, failed] : failures_) {
        if (PendingAccess::was_seen(failed)) continue;
        std::fprintf(stderr, "stele: in the background: %s\n",
                     failed.wait().error().message().c_str());
    }
}

bool SlotQueue::has_turn(Place request) {
    return std::ranges::find(requests_, request->slot, &Request::slot) == request;
}

Pending<void> SlotQueue::post(std::string slot, Work work, bool collapses) {
    const std::scoped_lock lock(mutex_);
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    const auto last = std::ranges::find(requests_.rbegin(), requests_.rend(), slot, &Request::slot);
    if (collapses && last != requests_.rend() && last->collapses && !last->started) {
        last->work.swap(work);
        return *last->pending;
    }
    requests_.push_back({std::move(slot), PendingAccess::make<void>(), std::move(work), collapses});
    ++in_background_;
    changed_.notify_all();
    return *requests_.back().pending;
}

void SlotQueue::run(std::string slot, FunctionRef<void()> work) {
    std::unique_lock lock(mutex_);
    const auto request = requests_.insert(requests_.end(), {std::move(slot)});
    changed_.wait(lock, [&] { return has_turn(request); });
    lock.unlock();
    const std::exception_ptr thrown = attempt(work);
    lock.lock();
    requests_.erase(request);
    changed_.notify_all();
    if (thrown) std::rethrow_exception(thrown);
}

void SlotQueue::serve() {
    std::unique_lock lock(mutex_);
    while (in_background_ != 0 || !stopping_) {
        auto next = requests_.begin();
        while (next != requests_.end() && !(next->pending && has_turn(next))) ++next;
        if (next == requests_.end()) {
            changed_.wait(lock);
            continue;
        }
        next->started = true;
        lock.unlock();
        // The snapshot goes with the work, and so is not freed under the lock.
        Result<void> outcome = std::exchange(next->work, nullptr)();
        lock.lock();
        if (first_failure_) first_failure_ = outcome;
        if (!outcome) failures_.insert_or_assign(next->slot, *next->pending);
        PendingAccess::finish(*next->pending, std::move(outcome));
        requests_.erase(next);
        --in_background_;
        changed_.notify_all();
    }
}

Result<void> SlotQueue::finish() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return in_background_ == 0; });
    failures_.clear();
    return std::exchange(first_failure_, {});
}

} // namespace stele::detail
