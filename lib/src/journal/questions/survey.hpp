#pragma once

#include "journal/read/scan.hpp"
#include "journal/replay/played_ticks.hpp"

#include <stele/questions.hpp>

namespace stele::detail {

struct WorldAt {
    Tick tick = 0;
    Snapshot world;
};

/// Reads the worlds of a journal for one question, and keeps count of the ticks that it could not.
/// The ranges can come in any order, but must not overlap.
class Survey : NonCopyable {
  public:
    /// Returns whether to go on.
    using Visit = FunctionRef<Result<bool>(const WorldAt&)>;

    explicit Survey(const Journal& journal) : reader_(JournalAccess::new_reader(journal)) {}

    /// From now on it plays the ticks that have no stored world.
    void play_with(const Game& game) { played_.emplace(reader_, game, Player::Keep::last); }

    /// To be called first. The ticks that the journal holds of `ticks` are the total of `progress`,
    /// which must outlive the survey.
    Result<void> start(TickRange ticks, const Progress& progress);
    /// Tells `progress` that all is done, and gives what was not seen of `ticks`.
    Unseen finish(TickRange ticks);

    [[nodiscard]] JournalReader& reader() { return reader_; }
    /// Null without the game.
    [[nodiscard]] PlayedTicks* played() { return played_ ? &*played_ : nullptr; }
    /// All that the journal held at the start.
    [[nodiscard]] const Extent& held() const { return held_; }

    Result<Snapshot> at(Tick tick);
    Result<void> each_world(TickRange ticks, Visit visit);
    void pass_over(TickRange ticks);

    /// Where to read from to reach `last` at no extra cost: its keyframe. If its row is damaged, it
    /// is an earlier tick, and each further call that meets damage goes twice as far.
    Result<Tick> chain_start(Tick last);

  private:
    void count(std::uint64_t ticks);

    JournalReader reader_;
    std::optional<PlayedTicks> played_;
    Extent held_;
    Unseen unseen_;
    const Progress* progress_ = nullptr;
    std::uint64_t done_ = 0;
    std::uint64_t total_ = 0;
    std::uint64_t leap_ = 1;
};

} // namespace stele::detail
