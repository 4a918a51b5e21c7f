// Whose turn it is on each slot.
//
// A request stays in the list from its call until it has finished, and may start once it is the
// first there for its slot. One thread takes those of the background; any other runs on its
// caller's.
#pragma once

#include <stele/detail/function_ref.hpp>
#include <stele/pending.hpp>

#include <functional>
#include <list>
#include <map>
#include <thread>

namespace stele::detail {

struct PendingAccess {
    template <class T> static Pending<T> make() {
        return Pending<T>(std::make_shared<typename Pending<T>::State>());
    }
    template <class T> static void finish(const Pending<T>& pending, Result<T> result) {
        const std::scoped_lock lock(pending.state_->mutex);
        pending.state_->result = std::move(result);
        pending.state_->finished.notify_all();
    }
    template <class T> static bool was_seen(const Pending<T>& pending) {
        const std::scoped_lock lock(pending.state_->mutex);
        return pending.state_->seen;
    }
};

class SlotQueue {
  public:
    /// It must not throw.
    using Work = std::function<Result<void>()>;

    SlotQueue() = default;
    SlotQueue(const SlotQueue&) = delete;
    SlotQueue& operator=(const SlotQueue&) = delete;
    /// Runs what waits, and prints the failures that nobody has seen.
    ~SlotQueue();

    /// `slot` is its stem. If `collapses`, it replaces the slot's last request when that does too
    /// and has not started.
    Pending<void> post(std::string slot, Work work, bool collapses);
    /// Waits for its turn, and runs `work` here.
    void run(std::string slot, FunctionRef<void()> work);
    Result<void> finish();

  private:
    struct Request {
        std::string slot;
        /// Nothing for one that runs on its caller's thread.
        std::optional<Pending<void>> pending{};
        Work work{};
        bool collapses = false;
        bool started = false;
    };
    using Place = std::list<Request>::iterator;

    [[nodiscard]] bool has_turn(Place request);
    void serve();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::list<Request> requests_;
    std::size_t in_background_ = 0;
    Result<void> first_failure_;
    /// Each slot's last failure since `finish`.
    std::map<std::string, Pending<void>> failures_;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace stele::detail
