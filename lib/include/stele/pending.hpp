/// @file
/// The result of a save or load that runs in the background.
#pragma once

#include <stele/result.hpp>

#include <condition_variable>
#include <memory>
#include <mutex>

namespace stele {

namespace detail {
struct PendingAccess;
}

/// The future result of work that runs in the background. Copies share the result, and any thread
/// can use them. Destroying a `Pending` neither cancels the work nor waits for it.
template <class T> class Pending {
  public:
    /// Makes a `Pending<void>` that has already succeeded.
    Pending()
        requires std::is_void_v<T>
        : state_(std::make_shared<State>()) {
        state_->result.emplace();
    }

    /// Whether the work has finished. It never blocks, so a game can call it every frame.
    [[nodiscard]] bool done() const {
        const std::scoped_lock lock(state_->mutex);
        return state_->result.has_value();
    }

    /// Blocks until the work has finished, and returns a copy of its result.
    Result<T> wait() const {
        std::unique_lock lock(state_->mutex);
        state_->finished.wait(lock, [&] { return state_->result.has_value(); });
        state_->seen = true;
        return *state_->result;
    }

  private:
    friend struct detail::PendingAccess;
    struct State {
        std::mutex mutex;
        std::condition_variable finished;
        std::optional<Result<T>> result;
        bool seen = false;
    };

    explicit Pending(std::shared_ptr<State> state) : state_(std::move(state)) {}

    std::shared_ptr<State> state_;
};

} // namespace stele
