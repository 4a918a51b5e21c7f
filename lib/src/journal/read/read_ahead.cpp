#include "journal/read/read_ahead.hpp"

namespace stele::detail {
namespace {

/// What waits should stay in the processor's cache.
constexpr std::uint64_t most_weight_ahead = std::uint64_t{1} << 20;
constexpr std::size_t most_ticks_ahead = 32;

std::uint64_t weight_ahead(const TickWithWorld& tick) {
    std::uint64_t weight = tick.info.bytes;
    if (!tick.world) return weight;
    for (const SectionRef& section : state_of(*tick.world).sections) {
        for (const Column& column : section->columns) weight = add_weights(weight, column.weight());
    }
    return weight;
}

} // namespace

Result<TickWithWorld> ReadAhead::take(Tick tick) {
    if (ready_.empty() || ready_.front().info.tick != tick || !is_current(ready_.front())) {
        writes_ = reader_.file().writes;
        STELE_TRY(reader_.read([&](const Extent& extent) { return read_from(extent, tick); }));
    }
    TickWithWorld taken = std::move(ready_.front());
    ready_.pop_front();
    return taken;
}

bool ReadAhead::is_current(const TickWithWorld& tick) {
    if (writes_ == reader_.file().writes) return true;
    const Result<TickInfo> now = reader_.info(tick.info.tick);
    return now && now->hash == (tick.world ? tick.world->hash() : tick.info.hash);
}

Result<void> ReadAhead::read_from(const Extent& extent, Tick first) {
    ready_.clear();
    std::uint64_t weight = 0;
    for (std::optional<Tick> tick = first;
         tick && weight < most_weight_ahead && ready_.size() < most_ticks_ahead;
         tick = ticks_.from(*tick + 1)) {
        TickWithWorld read;
        read.info.tick = *tick;
        auto world =
            reader_.player().stored_world(extent, *tick, with_info_ ? &read.info : nullptr);
        // The failure comes again when it is that tick's turn.
        if (!world.has_value()) return ready_.empty() ? world.error() : Result<void>();
        read.world = std::move(*world);
        weight += weight_ahead(ready_.emplace_back(std::move(read)));
    }
    return {};
}

} // namespace stele::detail
