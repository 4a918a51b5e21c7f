#pragma once

#include <cstdint>

namespace stele {

/// What came of a change. As a bool it is true only once the change is made, so not when queued.
class Outcome {
  public:
    enum class State : std::uint8_t { refused, done, queued };

    constexpr explicit Outcome(State state) : state_(state) {}
    constexpr explicit Outcome(bool done) : state_(done ? State::done : State::refused) {}

    constexpr operator bool() const { return state_ == State::done; }
    /// It waits for the last lock to end, and may still be refused then.
    [[nodiscard]] constexpr bool queued() const { return state_ == State::queued; }

  private:
    State state_;
};

} // namespace stele
