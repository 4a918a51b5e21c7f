// What the world's queue will do to each component and pair, so that values need not wait for it.
//
// Under a lock, `get` and `edit` find a value where it would be once the queue has run. If it has
// no row yet, that is the object in its queued command. If it has a row, or an earlier queued
// command, a later `set` swaps objects with that place: so a query, `edit` and an old pointer all
// reach one object. The swaps are undone before any row moves, which takes the edits back to the
// latest command, and each command and observer then meets the value of its own turn.
//
// An observer runs in the middle of the queue, and must find what it is told of. So it does not see
// the removals that were queued before its call, nor the later values of the row in its event.
#pragma once

#include "world/commands/spawner.hpp"

namespace stele::detail {

/// Whether it is known already that the command will do nothing in its turn.
bool has_no_effect(const Storage& storage, const Command& command);

class PendingWrites {
  public:
    PendingWrites(const Storage& storage, LockState& lock, Queue& queue, const Spawner& spawner)
        : storage_(storage), lock_(lock), queue_(queue), spawner_(spawner) {}

    /// Takes in the commands that have joined the queue. It must come before the game's next read.
    void catch_up();
    /// Takes in a change that the queue's last command will make, such as one entity's part of a
    /// batch. Its object must live until that command has run.
    void predict(const Command& change) { note(change, indexed_ - 1); }
    /// The queue's last command may change this type in ways that cannot be predicted.
    void note_batch(LiveType& type) {
        flag(type);
        type.batches_end = indexed_;
    }
    /// The command at this place in the queue is about to run.
    void begin_turn(std::size_t place);
    /// Keeps the memory.
    void clear();

    /// What `get` and `edit` find. `target` is null for a component.
    [[nodiscard]] ValueRef find(const LiveType& type, Entity entity, Entity target = {}) const;
    /// Whether this `add` or `set` can run now: what it names is there, and no command that has yet
    /// to run concerns that.
    [[nodiscard]] bool can_run_now(const Command& put) const;

    /// What `target` finds in an exclusive relation with payloads.
    [[nodiscard]] Entity target(const LiveType& relation, Entity source) const;
    /// Once the queue has run, apart from what despawns and observers will do.
    [[nodiscard]] bool will_have(const LiveType& type, Entity entity, Entity target) const;

    /// Whether a command of the queue names this component, even one that has had its turn.
    [[nodiscard]] bool names(const LiveType& type, Entity entity) const {
        return cells_[cell_of({&type, entity, {}})] != 0;
    }
    /// How many commands have had their turn.
    [[nodiscard]] std::size_t done() const { return done_; }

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
    /// The game's code that is running: an observer, or by default whoever holds the lock.
    struct Caller {
        Subject subject{};
        /// How many commands were queued before it began, and `LockState::internal_count` then.
        std::size_t first_own = 0;
        int internal_locks = 0;
    };
    [[nodiscard]] Caller caller() const { return caller_; }
    void begin_observer(const Subject& subject) {
        catch_up();
        caller_ = {subject, indexed_, lock_.internal_count()};
    }
    /// `interrupts` says that an operation will go on to move rows afterwards.
    void end_observer(const Caller& outer, bool interrupts) {
        if (interrupts) undo_swaps();
        caller_ = outer;
    }
    /// Whether the library is in the middle of an operation, as when a destructor runs.
    [[nodiscard]] bool in_operation() const {
        return lock_.internal_count() != caller_.internal_locks;
    }

  private:
    /// The last change that decides whether a component or pair will be there.
    struct Entry {
        Key key;
        /// Its command's place in the queue.
        std::size_t place = 0;
        /// Orders the changes of one command too.
        std::size_t sequence = 0;
        bool present = false;
        /// Its command's object, and where the value is until the swaps are undone.
        std::byte* object = nullptr;
        std::byte* value = nullptr;
        /// In `cells_`.
        std::size_t cell = 0;
        /// If it drops the pair of an exclusive relation for another, that one's target.
        Entity successor{};
    };
    struct Swap {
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
    void swap_objects(const Swap& swap) const;
    void undo_swaps();

    /// In a table, a queued spawn or a relation's lists.
    [[nodiscard]] ValueRef stored(const LiveType& type, Entity entity, Entity target) const {
        return type.is_relation() ? relation_of(type).find_payload(entity, target)
                                  : spawner_.find(type, entity);
    }
    /// Where the key is, or would go.
    [[nodiscard]] std::size_t cell_of(const Key& key) const;
    /// Null unless a command that has yet to run has this very key.
    [[nodiscard]] const Entry* waiting(const Key& key) const;
    /// The same, but a removal of many pairs counts too.
    [[nodiscard]] const Entry* last_change(const Key& key) const;

    const Storage& storage_;
    LockState& lock_;
    Queue& queue_;
    const Spawner& spawner_;
    std::vector<Entry> entries_;
    /// Open addressing. Each is one more than a place in `entries_`, or 0.
    std::vector<std::size_t> cells_ = std::vector<std::size_t>(16);
    std::vector<LiveType*> flagged_;
    std::vector<Swap> swaps_;
    std::size_t sequence_ = 0;

    // Counts of commands: those taken in, those that have had their turn, and those that were
    // queued before the present turn.
    std::size_t indexed_ = 0;
    std::size_t done_ = 0;
    std::size_t first_of_turn_ = 0;
    Caller caller_;
};

/// While it lasts, the observers are told that these entities lose a component. If one of them
/// puts it back, that has to wait until it has gone.
class RemovalScope : NonCopyable {
  public:
    /// They must be sorted.
    RemovalScope(LiveType& type, std::span<const Entity> entities) : type_(type) {
        type.note_keys(entities);
        type.being_removed = entities;
    }
    ~RemovalScope() { type_.being_removed = {}; }

  private:
    LiveType& type_;
};

} // namespace stele::detail
