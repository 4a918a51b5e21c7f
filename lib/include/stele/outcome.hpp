/// @file
/// The result of a structural change.
#pragma once

#include <cstdint>

namespace stele {

/// Says whether a structural change was made, refused or queued. It converts to true only if the
/// change has been made, so a queued change converts to false.
class Outcome {
  public:
    enum class State : std::uint8_t { refused, done, queued };

    constexpr explicit Outcome(State state) : state_(state) {}
    constexpr explicit Outcome(bool done) : state_(done ? State::done : State::refused) {}

    constexpr operator bool() const { return state_ == State::done; }
    /// Whether the change is waiting for the last lock to end. It may still be refused then.
    [[nodiscard]] constexpr bool queued() const { return state_ == State::queued; }

  private:
    State state_;
};

} // namespace stele
