// For the work that goes through a journal tick by tick.
#pragma once

#include "diff/filter.hpp"
#include "journal/reader.hpp"

namespace stele::detail {

/// For a tick that was there when the scan began.
template <class T> Result<T> overtaken(Result<T> read) {
    if (!failed_with(read, ErrorCode::not_found)) return read;
    return Error(ErrorCode::stale,
                 read.error().message() +
                     ", since it was trimmed or rewound meanwhile; work on a copy");
}

/// Goes on while `visit` gives true.
inline Result<void> each_tick(const Extent& ticks, const Progress& progress,
                              FunctionRef<Result<bool>(Tick)> visit) {
    const std::uint64_t total = ticks.count();
    std::uint64_t done = 0;
    for (auto tick = ticks.from(0); tick; tick = ticks.from(*tick + 1)) {
        if (progress) progress(done++, total);
        const Result<bool> going = overtaken(visit(*tick));
        STELE_TRY(going);
        if (!*going) break;
    }
    if (progress) progress(total, total);
    return {};
}

/// As many as it takes.
inline Result<void> offer_schemas(JournalReader& reader, FilterCheck& names) {
    if (names.done()) return {};
    return reader.each_schema([&](const Schema& schema) {
        names.offer(schema);
        return !names.done();
    });
}

/// All that the journal holds, once it is known to have the filter's names and some of `ticks`,
/// unless it is empty.
inline Result<Extent> extent_to_scan(JournalReader& reader, TickRange ticks,
                                     const DiffFilter& filter) {
    Result<Extent> all = reader.extent();
    STELE_TRY(all);
    FilterCheck names(filter);
    STELE_TRY(offer_schemas(reader, names));
    STELE_TRY(reader.file().named(names.outcome()));
    if (!all->empty()) STELE_TRY(reader.file().named(all->require_some(ticks)));
    return all;
}

} // namespace stele::detail
