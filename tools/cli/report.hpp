// What more than one command prints.
#pragma once

#include <stele/diff.hpp>
#include <stele/tick.hpp>

namespace cli {

/// Nothing when there are no changes.
std::string stat_text(const stele::DiffStat& stat);
stele::Value stat_value(const stele::DiffStat& stat);

/// `first_tick` and `last_tick`.
stele::Value range_value(stele::TickRange ticks);
stele::Value ranges_value(std::span<const stele::TickRange> ranges);
/// What lies between the ranges.
std::vector<stele::TickRange> gaps_between(std::span<const stele::TickRange> ranges);

/// What a command says when it has passed over `count` ticks of an input journal: a line, and a
/// member of its JSON. Both are empty for 0.
std::string without_world_text(std::uint64_t count);
std::vector<stele::Value::Member> without_world_members(std::uint64_t count);

} // namespace cli
