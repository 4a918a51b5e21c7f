#include "serve_watch.hpp"

#include <stele/journal.hpp>

#include <utility>

namespace cli {

WatchedFile::WatchedFile(std::filesystem::path path, const stele::Limits& limits)
    : path_(std::move(path)), limits_(limits) {
    replaced();
}

bool WatchedFile::replaced() {
    const std::optional<FileStamp> old = std::exchange(stamp_, stamp_of(path_));
    if (old == stamp_) return false;
    // A recorder writes to the file that is there, but so does a copy that is made over it.
    const bool continued = continues();
    return !continued || !old || !stamp_ || old->device != stamp_->device ||
           old->number != stamp_->number;
}

bool WatchedFile::log_changed() {
    std::error_code ignored;
    const std::optional<FileStamp> now = stamp_of(weakly_canonical(path_, ignored).concat("-wal"));
    return std::exchange(log_stamp_, now) != now;
}

bool WatchedFile::continues() {
    const std::optional<LastTick> known = std::exchange(last_, std::nullopt);
    const auto journal = stele::Journal::open(path_, {.read_only = true, .limits = limits_});
    if (!journal) return false;
    const stele::Result<stele::TickRange> ticks = journal->ticks();
    if (!ticks || ticks->empty()) return false;
    if (const auto last = journal->info(ticks->end - 1)) last_ = LastTick{last->tick, last->hash};
    if (!known) return false;
    // A flight recorder has dropped it.
    if (known->tick < ticks->first) return true;
    const stele::Result<stele::TickInfo> info = journal->info(known->tick);
    return info && info->hash == known->hash;
}

} // namespace cli
