// A journal as the viewer reads it: the ticks that can be shown, and their frames.
#pragma once

#include "journal/read/reader.hpp"
#include "view/frame.hpp"

#include <stele/journal.hpp>

namespace stele::detail {

struct ShownTick {
    TickInfo info;
    Snapshot world;
};

/// Whether a tick that failed so is in the journal, but cannot be shown.
inline bool is_unshowable(const Error& error) {
    return error.code() == ErrorCode::damaged || error.code() == ErrorCode::not_stored;
}

inline constexpr std::string_view damaged_marks_note =
    "The journal's marks are damaged, and left out.";
/// To a page's note, unless that has it already.
void add_sentence(std::string& note, std::string_view sentence);

/// Each whole, on one line.
Value inputs_text(std::span<const RecordedInput> inputs);
Value marks_text(std::span<const TickMark> marks, const Extent& shown);

/// The frame of a tick, which lists what has changed since `before`. `notes` join its own.
std::string tick_frame(const FrameWriter& frames, const DiffFilter& filter,
                       const std::optional<ShownTick>& before, const ShownTick& tick,
                       FrameNotes notes = {});

class ShownJournal {
  public:
    /// It can outlive the `Journal`.
    ShownJournal(const Journal& journal, Player::Keep keep)
        : reader_(JournalAccess::new_reader(journal).shared_file(), keep) {}

    [[nodiscard]] JournalReader& reader() { return reader_; }

    Result<ShownTick> read(Tick tick);
    /// The first of `ticks` from `tick` on that can be shown, and the last before `tick`.
    /// `passed` is told of the damage on the way.
    Result<std::optional<ShownTick>> from(const Extent& ticks, Tick tick,
                                          const std::function<void(const Damage&)>& passed = {});
    Result<std::optional<ShownTick>> before(const Extent& ticks, Tick tick);

  private:
    /// The last before `damaged` that is not damaged too, as near as a few reads can tell.
    std::optional<Tick> before_damage(const Extent& ticks, Tick damaged);

    JournalReader reader_;
};

} // namespace stele::detail
