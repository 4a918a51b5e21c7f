// The numbers of ticks, and what leads from one to the next.
#pragma once

#include <stele/value.hpp>

#include <functional>

namespace stele {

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

/// `tick 7`, `ticks 7 to 9` or `no ticks`.
[[nodiscard]] std::string to_string(TickRange ticks);
/// The same for several: `ticks 0 to 5, 9, 20 to 30`.
[[nodiscard]] std::string to_string(std::span<const TickRange> ranges);

/// Told how many ticks of how many long work has done.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// Numbered by the game.
using PlayerId = std::uint32_t;

/// An input by the name of its type.
struct RecordedInput {
    std::string type;
    Value value;
    PlayerId player = 0;

    friend bool operator==(const RecordedInput&, const RecordedInput&) = default;
};

/// Such as `Input {dx: 1, dy: 0}`, and then `of player 2` unless that is 0.
[[nodiscard]] std::string to_string(const RecordedInput& input);

} // namespace stele
