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

} // namespace stele::detail
