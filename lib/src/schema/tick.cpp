#include <stele/tick.hpp>

#include "base/support.hpp"

namespace stele {

using detail::cat;

std::string to_string(TickRange ticks) { return to_string(std::span(&ticks, 1)); }

std::string to_string(std::span<const TickRange> ranges) {
    std::string numbers;
    std::uint64_t count = 0;
    for (const TickRange range : ranges) {
        if (range.empty()) continue;
        numbers += cat(count == 0 ? "" : ", ", range.first);
        if (range.size() > 1) numbers += cat(" to ", range.end - 1);
        count += range.size();
    }
    return count == 0 ? "no ticks" : cat(count == 1 ? "tick " : "ticks ", numbers);
}

std::string to_string(const RecordedInput& input) {
    return cat(input.type, " ", to_string(input.value),
               input.player == 0 ? "" : cat(" of player ", input.player));
}

} // namespace stele
