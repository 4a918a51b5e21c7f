// When structural changes are made: now, at the end of the last lock, or never.
//
// With no lock a change is made and then finished; under one it waits in the queue, as a `Command`.
// The game's callbacks, constructors and destructors run under a lock, so no change ever starts
// inside another.
#pragma once

#include "world/commands/despawner.hpp"

namespace stele::detail {

class MatchForecast;

struct Issued {
    /// How many entities, components or pairs it changed.
    std::size_t count = 0;
    bool queued = false;

    [[nodiscard]] Outcome outcome() const {
        return queued ? Outcome(Outcome::State::queued) : Outcome(count != 0);
    }
};

class CommandRunner {
    Storage& storage_;
    Observers& observers_;
    std::shared_ptr<const void> recording_ = std::make_shared<char>();

  public:
    CommandRunner(Storage& storage, TypeRegistry& types, Observers& observers)
        : storage_(storage), observers_(observers),
          despawner(storage, types, observers, dispatcher) {}

    /// A `UsageError` under a lock, or if a spawn waits in a command buffer.
    void require_flushed(std::string_view action, bool locals_too) const;
    /// Whether `issue` would do nothing but `run_operation`; and the same for an `add` or `set`.
    [[nodiscard]] bool runs_at_once() const {
        return !lock.locked() && spawner.reserved_count() == 0;
    }
    [[nodiscard]] bool runs_at_once(const LiveType& type, Entity entity, Entity target = {}) const {
        return runs_at_once() && !type.adds_slowly && !entity.is_local() && !target.is_local();
    }

    /// Into `buffer`, unless that is null.
    Issued issue(const Command& command, Queue* buffer = nullptr);
    /// For work on all that a query matches, which is copied if it has to wait.
    template <class Work> Issued issue_work(const Work& work, std::string_view action) {
        if (lock.locked()) return defer_work(work, action);
        return {run_operation(work)};
    }
    /// False when there is no room.
    bool issue_spawn(std::span<Entity> spawned, std::span<const Part> parts, Ids ids);
    /// Must come before a command joins a command buffer.
    void begin_recording(Queue& buffer) const {
        if (!buffer.empty()) return;
        buffer.begun_at = restores;
        buffer.recording = recording_;
    }
    [[nodiscard]] bool any_buffer_in_use() const { return recording_.use_count() != 1; }

    /// Runs `work` under a lock, and finishes. The world must not be locked.
    template <class Work> STELE_DETAIL_INLINE auto run_operation(const Work& work) {
        decltype(work()) result{};
        {
            const OperationLock only(lock);
            result = work();
        }
        storage_.tidy(lock);
        finish();
        return result;
    }
    /// Dispatches what was posted. Then, unless the world is locked, runs the queue and throws the
    /// first exception of an observer or a command, or drops it if `quietly`.
    STELE_DETAIL_INLINE void finish(bool quietly = false) {
        dispatcher.dispatch();
        if ((!queue.empty() || dispatcher.failure) && !lock.locked()) flush(quietly);
    }
    /// Ends one `Lock`, which began with this many exceptions in flight.
    void unlock(int exceptions);

    /// Makes the change, whose turn has come. Returns how many things it changed.
    std::size_t run(const Command& command);
    // The commonest two are inline, so that a call which can run at once goes straight to the work.
    STELE_DETAIL_INLINE bool put_component(LiveType& type, Entity entity, void* object,
                                           bool overwrite) {
        const Location old = type.aspect->find(entity);
        if (type.columns[old.table] != nullptr ||
            (type.pending != 0 && spawner.find(type, entity).present)) {
            if (overwrite) overwrite_component(type, entity, object);
            return overwrite;
        }
        if (old.table == no_table && !storage_.alive(entity)) return false;
        type.note_key(entity);
        const Location now = aspect_of(type).toggle(entity, old, type);
        type.objects.move_one(type.object(now.table, now.row), object);
        observers_.post_addition(type, entity);
        return true;
    }
    STELE_DETAIL_INLINE bool remove_component(LiveType& type, Entity entity) {
        const Location old = type.aspect->find(entity);
        if (type.columns[old.table] == nullptr) return false;
        if (observers_.watch(Hook::remove, type)) {
            const RemovalScope being_removed(type, {&entity, 1});
            dispatcher.notify_removal(type, entity);
        }
        type.note_key(entity);
        aspect_of(type).toggle(entity, old, type);
        return true;
    }

    LockState lock;
    Queue queue;
    Spawner spawner{storage_, observers_, queue};
    PendingWrites pending{storage_, lock, queue, spawner};
    ObserverDispatcher dispatcher{observers_, lock, pending};
    Despawner despawner;
    /// What queries have worked out about the queue, or null. It goes when the queue has run.
    std::shared_ptr<MatchForecast> forecast;
    /// How often the game has restored a snapshot.
    std::uint64_t restores = 0;

  private:
    Issued defer(const Command& command);
    Issued defer_work(std::function<void()> work, std::string_view action);
    void flush(bool quietly);
    /// The entity has one.
    void overwrite_component(const LiveType& type, Entity entity, void* object) const;
};

} // namespace stele::detail
