// A range of ticks as a journal of its own.
#include "journal/broken_file.hpp"
#include "journal/copier.hpp"
#include "journal/first_chain.hpp"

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
        // Or else the copy would pass for the whole of a recording that it is not.
        if (file().flaw && kept.span() == all.span()) return *file().flaw;
        STELE_LET(last, read_tick(from, all, kept.span().end - 1));
        return copier.copy(all, kept, progress);
    };
    const Result<void> copied = past_broken_pages(reader(), [&] {
        last.reset();
        return write_copy(reader(), to, fill);
    });
    return failed_with(copied, ErrorCode::damaged) ? with_salvage_advice(copied.error()) : copied;
}

} // namespace stele
