#include <stele/salvage.hpp>

#include "journal/read/broken_file.hpp"
#include "journal/read/copier.hpp"
#include "journal/read/damage.hpp"
#include "journal/rows/first_chain.hpp"

namespace stele {

using namespace detail;

namespace {

/// Each tick is read and then copied, which count for a half each.
Progress half_of(const Progress& progress, std::uint64_t total, bool second) {
    if (!progress) return {};
    return [&progress, total, second](std::uint64_t done, std::uint64_t of) {
        progress(second ? total - (of - done) / 2 : done / 2, total);
    };
}

} // namespace

Result<SalvageReport> salvage(const Journal& journal, const std::filesystem::path& to,
                              TickRange range, const Progress& progress) {
    const JournalReader source = JournalAccess::new_reader(journal);
    const JournalFile& file = source.file();
    const Result<void> pages = rebuild_if_broken(source);
    if (!failed_with(pages, ErrorCode::damaged)) STELE_TRY(file.named(pages));
    SalvageReport report;
    const auto fill = [&](JournalReader& now, const Extent& all, Copier& copier) -> Result<void> {
        Result<Extent> wanted = ticks_to_keep(now.file().database, all, range);
        if (failed_with(wanted, ErrorCode::damaged)) wanted = all.require_some(range);
        STELE_TRY(wanted);
        const std::uint64_t total = wanted->count();
        STELE_LET(const auto found,
                  find_damaged_ticks(now, *wanted, half_of(progress, total, false)));
        report = {};
        std::vector<TickRange> lost;
        for (const auto& [damage, only_checkpoints] : found) {
            (only_checkpoints ? report.lost_checkpoints : report.lost).push_back(damage);
            only_checkpoints ? copier.damaged_checkpoints.push_back(damage.ticks.first)
                             : lost.push_back(damage.ticks);
        }
        const Extent kept = wanted->without(lost);
        if (kept.empty()) {
            return Error(ErrorCode::damaged,
                         "no tick can be saved: " + to_string(report.lost.front()));
        }
        report.saved = kept.to_vector();
        STELE_LET(const auto others, find_other_damage(file, now, pages, !found.empty()));
        report.lost.insert(report.lost.end(), others.begin(), others.end());
        return copier.copy(all, kept, half_of(progress, total, true));
    };
    STELE_TRY(write_copy(source, to, fill));
    return report;
}

} // namespace stele
