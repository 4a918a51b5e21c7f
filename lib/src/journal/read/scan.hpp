// For the work that goes through a journal tick by tick.
#pragma once

#include "journal/read/reader.hpp"
#include "transform/diff/filter.hpp"

namespace stele::detail {

/// For a tick that was there when the scan began.
template <class T> Result<T> stale_if_gone(Result<T> read) {
    if (!failed_with(read, ErrorCode::not_found)) return read;
    return Error(ErrorCode::stale,
                 read.error().message() +
                     ", since it was trimmed or rewound meanwhile; work on a copy");
}

/// For a tick that cannot be read because of `cause`: the ticks that are lost with it, up to the
/// next that can be read.
Damage damage_from(JournalReader& reader, const Extent& extent, Tick tick, Error cause);

/// The same for a tick whose world cannot be read: up to the next keyframe that can, or a gap.
TickRange ticks_lost_with(JournalReader& reader, const Extent& extent, Tick tick);

/// Goes on while `visit` gives true.
inline Result<void> each_tick(const Extent& ticks, const Progress& progress,
                              FunctionRef<Result<bool>(Tick)> visit) {
    const std::uint64_t total = ticks.count();
    std::uint64_t done = 0;
    for (auto tick = ticks.from(0); tick; tick = ticks.from(*tick + 1)) {
        if (progress) progress(done++, total);
        STELE_LET(const bool going, stale_if_gone(visit(*tick)));
        if (!going) break;
    }
    if (progress) progress(total, total);
    return {};
}

enum class Direction : std::uint8_t { backward, forward };

/// The nearest tick that has a stored world, from `tick` on in that direction.
struct StoredWorld {
    std::optional<Tick> tick;
    /// How many ticks came before it.
    std::uint64_t skipped = 0;
};
Result<StoredWorld> find_stored_world(JournalReader& reader, Tick tick, Direction direction);

/// Those of `all` in `ticks`, and before them the ticks from the stored world that they are played
/// from.
Result<Extent> from_stored_world(JournalReader& reader, const Extent& all, TickRange ticks);

/// Those of the headers that can be read, while `visit` gives true. One may come several times.
Result<void> each_schema(JournalReader& reader, FunctionRef<bool(const Schema&)> visit);
/// As many as it takes.
Result<void> offer_schemas(JournalReader& reader, FilterCheck& names);

/// All that the journal holds, once it is known to have the filter's names and some of `ticks`,
/// unless it is empty.
Result<Extent> extent_to_scan(JournalReader& reader, TickRange ticks, const DiffFilter& filter);

} // namespace stele::detail
