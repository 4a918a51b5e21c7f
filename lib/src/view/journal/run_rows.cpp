#include "view/journal/run_rows.hpp"

namespace stele::detail {

std::optional<Tick> first_in_any(std::span<const Extent> runs, Tick tick) {
    std::optional<Tick> first;
    for (const Extent& run : runs) {
        const std::optional<Tick> own = run.from(tick);
        if (own && (!first || *own < *first)) first = own;
    }
    return first;
}

Result<std::optional<TickRow>> sound_row(JournalReader& reader, Tick tick) {
    Result<TickRow> row = reader.row(tick);
    if (failed_with(row, ErrorCode::damaged) || failed_with(row, ErrorCode::not_found)) {
        return std::optional<TickRow>();
    }
    STELE_TRY(row);
    return std::optional(std::move(*row));
}

} // namespace stele::detail
