// For the work that goes through a journal tick by tick.
#pragma once

#include "journal/reader.hpp"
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

/// Those of the headers that can be read, as many as it takes.
inline Result<void> offer_schemas(JournalReader& reader, FilterCheck& names) {
    if (names.done()) return {};
    return reader.read([&](const Extent&) {
        return reader.file().database.query("SELECT id FROM headers", {}, [&](const SqlRow& row) {
            if (names.done()) return;
            const Result<const Header*> header = reader.player().header({.header = row.number(0)});
            if (header) names.offer(*(*header)->schema);
        });
    });
}

/// All that the journal holds, once it is known to have the filter's names and some of `ticks`,
/// unless it is empty.
inline Result<Extent> extent_to_scan(JournalReader& reader, TickRange ticks,
                                     const DiffFilter& filter) {
    STELE_LET(Extent all, reader.extent());
    FilterCheck names(filter);
    STELE_TRY(offer_schemas(reader, names));
    STELE_TRY(reader.file().named(names.outcome()));
    if (!all.empty()) STELE_TRY(reader.file().named(all.require_some(ticks)));
    return all;
}

} // namespace stele::detail
