// What the world's queue will do to each component and pair, so that values need not wait for it.
//
// Under a lock, `get` and `edit` find a value where it would be once the queue has run. If it has
// no row yet, that is the object in its queued command. If it has a row, or an earlier queued
// command, a later `set` trades objects with that place: so a query, `edit` and an old pointer all
// reach one object. The trades are undone before any row moves, which takes the edits back to the
// latest command, and each command and observer then meets the value of its own turn.
//
// An observer runs in the middle of the queue, and must find what it is told of. So it does not see
// the removals that were queued before its call, nor the later values of the very row in its
// notice.
#pragma once

#include "world/queue.hpp"

namespace stele::detail {

class PendingWrites {
  public:
    explicit PendingWrites(Core& core) : core_(core) {}

    /// Takes in the commands that have joined the queue. It must come before the game's next read.
    void catch_up();
    /// Takes in a change that the queue's last command will make, such as one entity's part of a
    /// batch. Its object must live until that command has run.
    void foresee(const Command& change) { note(change, indexed_ - 1); }
    /// The queue's last command may change this type in ways that cannot be foreseen.
    void note_batch(LiveType& type);
    /// The command at this place in the queue is about to run.
    void begin_turn(std::size_t place);
    /// Keeps the memory.
    void clear();

    /// What `get` and `edit` find. `target` is null for a component.
    [[nodiscard]] Held find(const LiveType& type, Entity entity, Entity target = {}) const;
    /// Whether this `add` or `set` can run now: what it names is there, and no command that has yet
    /// to run concerns that.
    [[nodiscard]] bool can_run_now(const Command& put) const;

    /// What `target` finds in an exclusive relation with payloads.
    [[nodiscard]] Entity target(const LiveType& relation, Entity source) const;
    /// Once the queue has run, apart from what despawns and observers will do.
    [[nodiscard]] bool will_have(const LiveType& type, Entity entity, Entity target) const;

    /// In a removal of many pairs, null stands for any entity. A despawn has no type.
    struct Key {
        const LiveType* type = nullptr;
        Entity entity;
        Entity target;
        friend bool operator==(const Key&, const Key&) = default;
    };
    /// All that queued commands have named, each once. New ones join the end.
    [[nodiscard]] std::size_t key_count() const { return entries_.size(); }
    [[nodiscard]] const Key& key(std::size_t index) const { return entries_[index].key; }

    /// What an observer is told of.
    struct Subject {
        /// Null for all of the entity.
        const LiveType* type = nullptr;
        Entity entity;
        /// Whether it is about to go.
        bool goes = false;
    };
    /// Lasts for one call of an observer.
    class ObserverCall {
      public:
        /// `interrupts` says that an operation will go on to move rows afterwards.
        ObserverCall(PendingWrites& pending, const Subject& subject, bool interrupts);
        ObserverCall(const ObserverCall&) = delete;
        ObserverCall& operator=(const ObserverCall&) = delete;
        ~ObserverCall();

      private:
        PendingWrites& pending_;
        bool interrupts_;
        std::size_t outer_first_;
        int outer_holds_;
        Subject outer_subject_;
    };
    /// Whether the library is in the middle of an operation, as when a destructor runs.
    [[nodiscard]] bool in_operation() const;

  private:
    /// The last change that decides whether a component or pair will be there.
    struct Entry {
        Key key;
        /// Its command's place in the queue.
        std::size_t place = 0;
        /// Orders the changes of one command too.
        std::size_t sequence = 0;
        bool present = false;
        /// Its command's object, and where the value is until the trades are undone.
        std::byte* object = nullptr;
        std::byte* value = nullptr;
        /// In `cells_`.
        std::size_t cell = 0;
        /// If it drops the pair of an exclusive relation for another, that one's target.
        Entity successor{};
    };
    struct Trade {
        std::size_t entry;
        std::byte* home;
        std::byte* object;
        /// Room for one more object.
        std::byte* spare;
    };

    void note(const Command& command, std::size_t place);
    void note_put(const Command& put, std::size_t place);
    /// Returns its place in `entries_`.
    std::size_t record(const Command& change, std::size_t place);
    void flag(LiveType& type);
    void swap_objects(const Trade& trade) const;
    void undo_trades();

    /// Where the key is, or would go.
    [[nodiscard]] std::size_t cell_of(const Key& key) const;
    /// Null unless a command that has yet to run has this very key.
    [[nodiscard]] const Entry* waiting(const Key& key) const;
    /// The same, but a removal of many pairs counts too.
    [[nodiscard]] const Entry* last_change(const Key& key) const;

    Core& core_;
    std::vector<Entry> entries_;
    /// Open addressing. Each is one more than a place in `entries_`, or 0.
    std::vector<std::size_t> cells_ = std::vector<std::size_t>(16);
    std::vector<LiveType*> flagged_;
    std::vector<Trade> trades_;
    std::size_t sequence_ = 0;

    // Counts of commands: those taken in, those that have had their turn, and those that were
    // queued before the present turn and before the game's present callback.
    std::size_t indexed_ = 0;
    std::size_t done_ = 0;
    std::size_t first_of_turn_ = 0;
    std::size_t first_own_ = 0;
    /// `Core::holds` as that callback began.
    int own_holds_ = 0;
    /// Of the observer that is running.
    Subject subject_;
};

/// While it lasts, the observers are told that these entities lose a component. If one of them
/// puts it back, that has to wait until it has gone.
class Leaving {
  public:
    /// They must be sorted.
    Leaving(LiveType& type, std::span<const Entity> entities) : type_(type) {
        type.leaving = entities;
    }
    Leaving(const Leaving&) = delete;
    Leaving& operator=(const Leaving&) = delete;
    ~Leaving() { type_.leaving = {}; }

  private:
    LiveType& type_;
};

} // namespace stele::detail
