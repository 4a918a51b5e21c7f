#include <stele/detail/times.hpp>

#include "base/support.hpp"
#include "base/text.hpp"

namespace stele::detail {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

bool is_extreme(std::int64_t count) { return count == INT64_MAX || count == INT64_MIN; }

} // namespace

std::optional<TimeUnit> unit_of_field(std::string_view name) {
    for (const NamedTimeUnit& named : named_time_units) {
        if (named.name == name) return named.unit;
    }
    const auto take_number = [&](std::string_view before) -> std::int64_t {
        if (!name.starts_with(before)) return 0;
        name.remove_prefix(before.size());
        const std::string_view digits = name.substr(0, name.find('_'));
        name.remove_prefix(digits.size());
        return parse_all<std::int64_t>(digits).value_or(0);
    };
    const TimeUnit unit{take_number("ticks_of_"), take_number("_over_")};
    return unit.num > 0 && unit.den > 0 && name == "_s" ? std::optional(unit) : std::nullopt;
}

Error count_out_of_range(std::int64_t count, std::size_t size) {
    return invalid(count, " does not fit this duration, whose count has ", size * 8, " bits");
}

SplitTime split_time(std::int64_t count, std::int64_t per_second) {
    if (is_extreme(count)) return {count, 0};
    const std::int64_t borrowed = count % per_second < 0 ? 1 : 0;
    const std::int64_t rest = count % per_second + borrowed * per_second;
    return {count / per_second - borrowed,
            static_cast<std::uint32_t>(rest * (nanoseconds_per_second / per_second))};
}

Result<std::int64_t> join_time(SplitTime time, std::int64_t per_second) {
    if (time.nanoseconds >= nanoseconds_per_second) {
        return invalid("its ", time.nanoseconds, " nanoseconds must be less than a second");
    }
    if (is_extreme(time.seconds) && time.nanoseconds == 0) return time.seconds;
    const std::int64_t rest = time.nanoseconds / (nanoseconds_per_second / per_second);
    if (time.seconds >= 0 && time.seconds <= (INT64_MAX - rest) / per_second) {
        return time.seconds * per_second + rest;
    }
    // Counting back from the next second keeps the product in range.
    const std::int64_t back = per_second - rest;
    if (time.seconds < 0 && time.seconds + 1 >= (INT64_MIN + back) / per_second) {
        return (time.seconds + 1) * per_second - back;
    }
    return invalid(time.seconds, " seconds from the epoch is beyond the range of this time point");
}

} // namespace stele::detail
