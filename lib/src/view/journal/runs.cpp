#include "view/journal/runs.hpp"

namespace stele::detail {

Runs::Runs(std::span<const Journal> journals, TickRange chosen) : chosen_(chosen) {
    runs_.reserve(journals.size());
    for (const Journal& journal : journals) {
        runs_.push_back({ShownJournal(journal, Player::Keep::several), Extent()});
    }
}

Result<void> Runs::refresh() {
    Extent everything;
    everything.add(TickRange{0, end_of_ticks});
    Extent lacking = everything;
    for (Run& run : runs_) {
        STELE_LET(const Extent all, run.journal.reader().extent());
        run.ticks = all.within(chosen_);
        lacking = lacking.without(run.ticks.ranges());
    }
    ticks_ = everything.without(lacking.ranges());
    return {};
}

Result<std::optional<Error>> Runs::obstacle(Tick tick) {
    if (const Result<void> held = ticks_.require(tick); !held) return std::optional(held.error());
    for (Run& run : runs_) {
        if (!run.ticks.holds(tick)) continue;
        const Result<ShownTick> shown = run.journal.read(tick);
        if (shown) continue;
        if (!is_unshowable(shown.error())) return shown.error();
        return std::optional(shown.error());
    }
    return std::optional<Error>();
}

Result<std::optional<Tick>> Runs::nearest(Tick tick, bool forward) {
    std::optional<Tick> next = forward ? ticks_.from(tick + 1) : ticks_.before(tick);
    // Each run that holds the tick moves it on, until none has to.
    for (std::size_t at = 0, content = 0; next && content < runs_.size(); ++at) {
        Run& run = runs_[at % runs_.size()];
        ++content;
        if (!run.ticks.holds(*next)) continue;
        STELE_LET(const auto shown, forward ? run.journal.from(run.ticks, *next)
                                            : run.journal.before(run.ticks, *next + 1));
        if (shown && shown->info.tick == *next) continue;
        content = 0;
        next = shown     ? shown->info.tick
               : forward ? ticks_.from(run.ticks.span().end)
                         : ticks_.before(run.ticks.span().first);
    }
    return next;
}

} // namespace stele::detail
