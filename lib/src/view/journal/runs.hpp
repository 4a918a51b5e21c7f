// The one or two journals that a served page shows on its timeline.
#pragma once

#include "view/journal/shown_journal.hpp"

namespace stele::detail {

class Runs {
  public:
    /// Only the ticks in `chosen` count.
    Runs(std::span<const Journal> journals, TickRange chosen);

    /// Learns which ticks the journals hold now.
    Result<void> refresh();
    /// Those that any of them holds.
    [[nodiscard]] const Extent& ticks() const { return ticks_; }
    [[nodiscard]] std::size_t size() const { return runs_.size(); }
    [[nodiscard]] ShownJournal& journal(std::size_t run) { return runs_[run].journal; }
    [[nodiscard]] const Extent& ticks(std::size_t run) const { return runs_[run].ticks; }

    /// Why a tick cannot be shown: none holds it, or one that does has no sound world for it.
    Result<std::optional<Error>> obstacle(Tick tick);
    /// The nearest tick after this one, or before it, that can be shown.
    Result<std::optional<Tick>> after(Tick tick) { return nearest(tick, true); }
    Result<std::optional<Tick>> before(Tick tick) { return nearest(tick, false); }

  private:
    struct Run {
        ShownJournal journal;
        Extent ticks;
    };

    Result<std::optional<Tick>> nearest(Tick tick, bool forward);

    std::vector<Run> runs_;
    TickRange chosen_;
    Extent ticks_;
};

} // namespace stele::detail
