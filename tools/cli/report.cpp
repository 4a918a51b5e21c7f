#include "report.hpp"

#include <fmt/format.h>

namespace cli {

using stele::Value;

std::string stat_text(const stele::DiffStat& stat) {
    std::string out;
    const auto line = [&](std::string_view subject,
                          std::initializer_list<std::pair<std::size_t, std::string_view>> counts) {
        std::string parts;
        for (const auto& [count, what] : counts) {
            if (count != 0) parts += fmt::format("{}{} {}", parts.empty() ? "" : ", ", count, what);
        }
        if (!parts.empty()) out += fmt::format("{:<24} {}\n", subject, parts);
    };
    line("schema", {{stat.schema, "changed"}});
    line("entities", {{stat.spawned, "spawned"}, {stat.despawned, "despawned"}});
    for (const stele::DiffStat::TypeStat& type : stat.types) {
        line(fmt::format("{} {}", to_string(type.role), type.name),
             {{type.added, "added"}, {type.removed, "removed"}, {type.changed, "changed"}});
    }
    line("layout", {{stat.layout, "changed"}});
    return out;
}

Value stat_value(const stele::DiffStat& stat) {
    std::vector<Value> types;
    types.reserve(stat.types.size());
    for (const stele::DiffStat::TypeStat& type : stat.types) {
        types.push_back(Value::object({{"role", to_string(type.role)},
                                       {"name", type.name},
                                       {"added", type.added},
                                       {"removed", type.removed},
                                       {"changed", type.changed}}));
    }
    return Value::object({{"spawned", stat.spawned},
                          {"despawned", stat.despawned},
                          {"schema", stat.schema},
                          {"layout", stat.layout},
                          {"types", Value::list(std::move(types))}});
}

Value range_value(stele::TickRange ticks) {
    return Value::object({{"first_tick", ticks.first}, {"last_tick", ticks.end - 1}});
}

Value ranges_value(std::span<const stele::TickRange> ranges) {
    std::vector<Value> items;
    items.reserve(ranges.size());
    for (const stele::TickRange range : ranges) items.push_back(range_value(range));
    return Value::list(std::move(items));
}

std::vector<stele::TickRange> gaps_between(std::span<const stele::TickRange> ranges) {
    std::vector<stele::TickRange> gaps;
    for (std::size_t i = 1; i < ranges.size(); ++i) {
        gaps.push_back({ranges[i - 1].end, ranges[i].first});
    }
    return gaps;
}

std::string without_world_text(std::uint64_t count) {
    if (count == 0) return "";
    return fmt::format("-- only the stored worlds were read; for the {} without one, have the game "
                       "write a full journal with stele::expand\n",
                       count == 1 ? "tick" : fmt::format("{} ticks", count));
}

std::vector<Value::Member> without_world_members(std::uint64_t count) {
    if (count == 0) return {};
    return {{"ticks_without_world", count}};
}

} // namespace cli
