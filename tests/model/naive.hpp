// The rules of the manual, carried out as plainly as can be. Of stele's code it runs only
// `SnapshotBuilder`, for a hash that owes nothing to any earlier snapshot.
#pragma once

#include "model/state.hpp"

#include <exception>
#include <set>

namespace model {

class Naive final : public Subject {
  public:
    explicit Naive(const Setup& setup) : setup_(setup), schema_(setup.schema(false, 0)) {}

    [[nodiscard]] const State& state() const { return state_; }
    [[nodiscard]] bool extended() const { return extended_; }

    std::size_t size() const override;
    bool alive(Entity entity) const override;
    std::optional<Datum> get(Type type, Entity entity, Entity target) const override;
    std::vector<Type> types(Entity entity) const override;
    Entities ask(Question question, Type relation, Entity entity) const override;
    Entities select(const Filter& filter) override;
    Entities look_up(const Key& key) const override;

    Entities spawn(const Spawn& request, Via via) override;
    std::size_t issue(const Command& command, Via via) override;
    std::size_t edit(const Command& command) override;
    std::function<void(int)> keep_reference(Type type, Entity entity, Entity target) override;
    void set_clock(const Datum& datum, bool by_name) override;
    std::size_t apply(const Batch& batch) override;
    std::size_t truncate(const Filter& filter, std::size_t kept) override;
    std::size_t despawn_all(Type component) override;
    void extend() override;

    void locked(const std::function<void()>& body) override;
    void end_buffer(bool applying) override;
    void share(Type relation, const std::vector<SharedWrite>& writes) override;

    void each(const Filter& filter, Loop loop, const Visit& visit) override;
    void each_sorted(const Filter& filter, Sort sort, Loop loop, const Visit& visit) override;
    void each_pair(const Filter& filter, Type relation, const Visit& visit) override;
    void par_each(const Filter& filter, const std::function<Job(const Row&)>& visit) override;
    void each_end(Type relation, Entity entity, bool of_targets, const Visit& visit) override;
    std::vector<Change> changes(const Filter& filter, std::size_t slot) override;

    std::optional<Notice> next(std::size_t reader) override;
    void drain(std::size_t reader, const Listener& listener) override;
    std::uint64_t observe(Hook hook, std::optional<Type> type, Listener listener) override;
    bool forget(std::uint64_t observer) override;

    std::uint64_t snapshot(std::size_t slot, Trip trip) override;
    void restore(std::size_t slot, bool keep_transient) override;
    void renew(std::uint32_t order) override;

  private:
    /// Changes to single values, each with the value that it gives, which the game can edit.
    using Changes = std::vector<std::pair<Command, std::shared_ptr<Datum>>>;
    struct Waiting {
        std::function<void()> work;
        /// If one of these still waits to be spawned when its turn comes, it goes behind that
        /// spawn.
        Entities named{};
        Changes changes{};
        /// If it is a batch, those that it names.
        std::set<Type> batch_types{};
        /// The entity that it spawns, if that has a handle already.
        Entity spawned{};
    };
    using Queue = std::vector<Waiting>;
    /// What the queue will do last to a value. In a removal, a null entity stands for any.
    struct Effect {
        /// Of the command, in the queue; and among all effects.
        std::size_t place = 0;
        std::size_t sequence = 0;
        /// Null for a removal.
        std::shared_ptr<Datum> own{};
    };
    /// Where a value lives, and the queued one that has been swapped with it.
    using Trade = std::pair<Datum*, Datum*>;
    using BatchValues = std::map<std::pair<Type, Entity>, std::shared_ptr<Datum>>;
    struct Observer {
        Hook hook;
        std::optional<Type> type;
        Listener listener;
    };

    // naive_changes.cpp: what commands do.
    std::size_t run(const Command& command);
    std::size_t run_on_pairs(const Command& command);
    bool put_pair(const Command& command);
    bool may_link(const Command& command) const;
    void link(Entity source, const Part& pair);
    void unlink(Type relation, Entity source, Entity target, Cause cause);
    void drop_pairs(Type relation, Entity source, Cause cause);
    void move_pair(const Command& command);
    stele::Cleanup policy(Type relation, Entity source) const;
    std::size_t despawn(const Entities& entities);
    void take_out(Entity victim);

    // naive_spawns.cpp
    bool has_room(std::size_t count, bool local) const;
    Entity reserve(const std::vector<Part>& parts, bool local);
    std::vector<Part> without_dead(std::vector<Part> parts) const;
    bool orphaned(const std::vector<Part>& parts, bool local) const;
    void bear(Entity entity, const Changes& edited_pairs = {});

    // naive_queue.cpp: when commands run, and who is told.
    Waiting waiting_for(const Command& command);
    void record(const Command& command, Queue& queue);
    bool names_buffered(const Entities& named) const;
    bool postpone(const Waiting& waiting);
    bool hopeless(const Command& command) const;
    /// One operation in a world that is not locked.
    void operate(const std::function<void()>& work);
    void guard(const std::function<void()>& work);
    void finish();
    void report(const Notice& event);
    void post(Hook hook, const Notice& notice);
    void tell_readers(const Notice& event);
    void tell(Hook hook, const Notice& notice);
    std::vector<std::uint64_t> observers_of(Hook hook, std::optional<Type> type) const;
    void dispatch();

    // naive_pending.cpp
    const Effect* last_effect(Type type, Entity entity, Entity target) const;
    Datum* visible(Type type, Entity entity, Entity target) const;
    bool will_have(Type type, Entity entity, Entity target = {}) const;
    bool must_wait(const Command& put) const;
    void catch_up();
    void foresee(const Command& command, const std::shared_ptr<Datum>& own, std::size_t place);
    void foresee(const Batch& batch, BatchValues& values);
    void undo_trades();
    /// Only which components and pairs there will be.
    State future();
    void foresee_despawn(Entity entity, const State& ahead);
    Entities future_matches(const Filter& filter, const State& ahead) const;

    // naive_queries.cpp
    void visit_all(const Filter& filter, Loop loop, const std::function<Entities()>& rows,
                   const Visit& visit);
    Row row_of(const Filter& filter, Entity entity);
    int* number(Type type, Entity entity);
    std::size_t run(const Batch& batch, const BatchValues& edited);
    bool is_present(const Part& part, Entity entity, const State& state) const;
    bool breaks_a_rule(const Batch& batch, const Entities& matches, const State& state) const;

    // naive_snapshots.cpp
    void evict(const State& past);
    void carry_transient(State& past) const;
    void drop_untimely_pairs();

    const Setup& setup_;
    stele::Schema schema_;
    bool extended_ = false;
    State state_;
    std::array<State, save_slots> saved_;

    int locks_ = 0;
    /// Also those that have run since the world was last unlocked.
    Queue queue_;
    Queue buffer_;
    /// Counts of its commands: those that `effects_` knows, those that have had their turn, and
    /// those from before the present turn and the present observer.
    std::size_t seen_ = 0;
    std::size_t done_ = 0;
    std::size_t first_of_turn_ = 0;
    std::size_t first_own_ = 0;
    /// What that observer is told of; no type for a despawn.
    Notice told_;
    /// The places of the despawns, and all that they are known to take.
    std::map<Entity, std::size_t> despawns_;
    std::set<Entity> doomed_;
    std::map<std::tuple<Type, Entity, Entity>, Effect> effects_;
    std::size_t sequence_ = 0;
    std::vector<Trade> trades_;
    /// Whether rows will move before the game's own code goes on.
    bool in_operation_ = false;
    /// Components whose removal the observers are being told of.
    std::set<std::pair<Type, Entity>> leaving_;
    /// Spawns that wait, with what they were given. Their components are in their records.
    std::map<Entity, std::vector<Part>> unborn_;
    std::exception_ptr failure_;

    std::map<std::uint64_t, Observer> observers_;
    std::uint64_t last_observer_ = 0;
    std::deque<std::pair<Hook, Notice>> posted_;
    bool dispatching_ = false;
};

} // namespace model
