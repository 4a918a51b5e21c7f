// Whose keys the indexes of one type have to read again.
//
// A slot that is not stale has the key that the indexes hold for it, unless the game wrote it
// through a reference. So whatever changes what `get` shows of the type must call `note` first.
//
// The library does not see a write through a reference. A slot is stale when one is handed out, and
// referenced until the next structural change. To read all referenced slots at every look-up could
// take any time, so only a few are watched in that way: see `each_watched`. The others are older,
// and look-ups audit them as often as `credit_` allows. If an older key turns out to have changed
// after a look-up passed it over, answers may have been wrong, and the next look-up says so.
#pragma once

#include "base/support.hpp"

#include <stele/detail/slot_array.hpp>

#include <atomic>
#include <mutex>

namespace stele::detail {

class KeyChanges : NonCopyable {
  public:
    /// How many of the latest single references are watched.
    static constexpr std::size_t recent_count = 16;
    /// A loop that visits row by row takes this many at a time, and those are watched.
    static constexpr std::size_t loop_rows = 8;

    virtual ~KeyChanges() = default;

    void note(std::span<const Entity> entities);
    /// The command at this place in the world's queue changes the entity's value.
    void note_queued(Entity entity, std::size_t place);
    /// The queue has run.
    void end_queue();
    /// Before a writable reference is handed out.
    void hand_out(Entity entity);
    /// The same for rows of a table. Unless `loop` is 0, that loop is at them until it says
    /// otherwise.
    void hand_out(std::span<const Entity> rows, std::uint64_t loop);
    void end_loop(std::uint64_t loop);
    /// For a game that has promised not to use those that it has.
    void end_references();

  protected:
    enum class State : std::uint8_t {
        /// No slot is stale or referenced.
        current,
        /// Only watched slots are stale, and their bytes can be compared without the mutex.
        watching,
        stale,
    };
    struct Queued {
        std::size_t place;
        std::uint32_t slot;
    };

    /// Whether a slot's key is known to differ from the one that the indexes hold.
    [[nodiscard]] virtual bool is_outdated(std::uint32_t slot) = 0;
    /// False while a row may be half moved, as when a component's destructor runs.
    [[nodiscard]] virtual bool rows_are_whole() const = 0;
    /// Grows with structural changes, though not with all.
    [[nodiscard]] virtual std::uint64_t structure() const = 0;

    // All of these need `mutex_`.

    void make_stale(std::uint32_t slot) {
        std::uint8_t& flags = flags_[slot];
        if ((flags & stale_bit) != 0) return;
        stale_.push_back(slot);
        flags |= stale_bit;
    }
    [[nodiscard]] bool is_stale(std::uint32_t slot) const {
        return (flags_.get(slot) & stale_bit) != 0;
    }
    /// Whether the game may have written the slot's key, and no look-up has passed it over.
    [[nodiscard]] bool awaits_audit(std::uint32_t slot) const {
        return !unaudited_ && (flags_.get(slot) & referenced_bit) != 0;
    }
    /// Starts a look-up that follows `skipped` others which took no mutex. Afterwards every slot
    /// whose key it has to read is stale.
    void audit(std::size_t skipped);
    /// Ends it, once those keys have been read. Only the watched slots stay stale.
    void settle();
    /// How many look-ups can pass before the next audit; `SIZE_MAX` if none is needed.
    [[nodiscard]] std::size_t look_ups_to_skip() const;
    [[nodiscard]] bool has_references() const { return !referenced_.empty() || !loops_.empty(); }

    template <class Visit> void each_watched(const Visit& visit) const {
        for (const std::uint32_t slot : recent_) {
            if (slot != 0) visit(slot);
        }
        for (const Loop& loop : loops_) {
            for (const Entity entity : loop.rows) visit(entity.index());
        }
    }

    /// Readers on several threads may look up, and run writable queries that write nothing.
    std::mutex mutex_;
    std::atomic<State> state_ = State::current;
    /// Whether anything has been noted or handed out since the last look-up.
    bool noted_ = false;
    std::vector<std::uint32_t> stale_;
    /// By ascending place.
    std::vector<Queued> queued_;
    /// A slot whose key was written unseen after a look-up had passed it over, or 0.
    std::uint32_t late_write_ = 0;

  private:
    struct Loop {
        std::uint64_t id;
        std::span<const Entity> rows;
    };
    static constexpr std::uint8_t stale_bit = 1;
    static constexpr std::uint8_t referenced_bit = 2;
    // A look-up earns 1, and a reference pays for one audit of its slot.
    static constexpr std::size_t slot_cost = 4;
    /// Enough for a few references to be audited by every look-up of a frame.
    static constexpr std::size_t first_credit = slot_cost << 14;

    void begin_change();
    void note_slot(std::uint32_t slot);
    void refer_to(std::uint32_t slot);
    void expire();
    void expire_if_restructured();
    void earn(std::size_t credit);

    SlotArray<std::uint8_t> flags_;
    std::vector<std::uint32_t> referenced_;
    /// A ring. Slot 0 is none.
    std::array<std::uint32_t, recent_count> recent_{};
    std::size_t next_recent_ = 0;
    std::vector<Loop> loops_;
    std::uint64_t structure_seen_ = 0;
    std::size_t credit_ = first_credit;
    /// Whether the last look-up passed the older slots over.
    bool unaudited_ = false;
};

} // namespace stele::detail
