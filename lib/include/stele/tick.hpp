/// @file
/// Tick numbers, ranges of ticks, and recorded inputs.
#pragma once

#include <stele/value.hpp>

#include <functional>

namespace stele {

/// The number of a tick, which is one step of the game's simulation.
using Tick = std::uint64_t;

/// The ticks from `first` up to, but not including, `end`.
struct TickRange {
    Tick first = 0;
    Tick end = 0;

    [[nodiscard]] bool empty() const { return first >= end; }
    [[nodiscard]] std::uint64_t size() const { return empty() ? 0 : end - first; }
    [[nodiscard]] bool contains(Tick tick) const { return tick >= first && tick < end; }
    friend bool operator==(const TickRange&, const TickRange&) = default;
};

/// Formats a range as `tick 7`, `ticks 7 to 9` or `no ticks`.
[[nodiscard]] std::string to_string(TickRange ticks);
/// Formats several ranges, as in `ticks 0 to 5, 9, 20 to 30`.
[[nodiscard]] std::string to_string(std::span<const TickRange> ranges);

/// A callback that a long operation calls with the number of ticks that it has finished, and the
/// total.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// Identifies a player. The game chooses the numbers.
using PlayerId = std::uint32_t;

/// An input in dynamic form: the name of its type, its value, and its player.
struct RecordedInput {
    std::string type;
    Value value;
    PlayerId player = 0;

    friend bool operator==(const RecordedInput&, const RecordedInput&) = default;
};

/// Formats an input, as in `Input {dx: 1, dy: 0}`. A suffix such as `of player 2` follows, unless
/// the player is 0.
[[nodiscard]] std::string to_string(const RecordedInput& input);

} // namespace stele
