// A range of ticks as a journal of its own.
#include "journal/read/broken_file.hpp"
#include "journal/read/copier.hpp"
#include "journal/rows/first_chain.hpp"

namespace stele {

using namespace detail;

Result<void> Journal::copy(TickRange range, const std::filesystem::path& to,
                           const Progress& progress) const {
    // If a recording starts meanwhile, these are still the ticks that were asked for.
    std::optional<TickRow> last;
    const auto fill = [&](JournalReader& now, const Extent& all, Copier& copier) -> Result<void> {
        Database& from = now.file().database;
        if (last) {
            const Result<TickRow> again = read_tick(from, all, last->tick);
            if (!again || again->hash != last->hash) {
                return Error(ErrorCode::stale,
                             "it was rewound or replaced while it was being copied");
            }
            range.end = last->tick + 1;
        }
        STELE_LET(const Extent kept, ticks_to_keep(from, all, range));
        STELE_TRY(file().check_can_copy(all, kept));
        STELE_LET(last, read_tick(from, all, kept.span().end - 1));
        return copier.copy(all, kept, progress);
    };
    const Result<void> copied = reader().past_broken_pages([&] {
        last.reset();
        return write_copy(reader(), to, fill);
    });
    return failed_with(copied, ErrorCode::damaged) ? with_salvage_advice(copied.error()) : copied;
}

} // namespace stele
