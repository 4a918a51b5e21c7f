// The rules of the manual, carried out as plainly as can be. Of stele's code it runs only
// `SnapshotBuilder`, for a hash that owes nothing to any earlier snapshot.
#pragma once

#include "model/state.hpp"

#include <exception>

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

    Entities spawn(const Spawn& request, Via via) override;
    std::size_t issue(const Command& command, Via via) override;
    std::size_t edit(const Command& command) override;
    void set_clock(const Datum& datum, bool by_name) override;
    std::size_t apply(const Batch& batch) override;
    std::size_t truncate(const Filter& filter, std::size_t kept) override;
    std::size_t despawn_all(Type component) override;
    void extend() override;

    void locked(const std::function<void()>& body) override;
    void end_buffer(bool applying) override;
    void share(Type relation, const std::vector<SharedWrite>& writes) override;

    void each(const Filter& filter, Loop loop, const Visit& visit) override;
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
    struct Waiting {
        std::function<void()> work;
        /// If one of these still waits to be spawned when its turn comes, it goes behind that
        /// spawn.
        Entities named{};
        /// What it may change; a null entity or target stands for any.
        struct Threat {
            Type type;
            Entity entity{};
            Entity target{};
        };
        std::vector<Threat> threats{};
        /// The entity that it spawns, if that has a handle already.
        Entity spawned{};
    };
    using Queue = std::vector<Waiting>;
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
    void bear(Entity entity);

    // naive_queue.cpp: when commands run, and who is told.
    Waiting waiting_for(const Command& command);
    void record(const Command& command, Queue& queue);
    bool names_buffered(const Entities& named) const;
    bool postpone(const Waiting& waiting);
    void about_to_remove(Type component, Entity entity);
    bool hopeless(const Command& command) const;
    bool threatened(const Command& command) const;
    void guard(const std::function<void()>& work);
    void finish();
    void report(const Notice& event);
    void post(Hook hook, const Notice& notice);
    void tell_readers(const Notice& event);
    void tell(Hook hook, const Notice& notice);
    std::vector<std::uint64_t> observers_of(Hook hook, std::optional<Type> type) const;
    void dispatch();

    // naive_queries.cpp
    Row row_of(const Filter& filter, Entity entity);
    int* number(Type type, Entity entity);
    std::size_t run(const Batch& batch);
    bool is_present(const Part& part, Entity entity) const;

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
    bool visiting_pairs_ = false;
    /// Also those that have run since the world was last unlocked.
    Queue queue_;
    Queue buffer_;
    /// Components whose removal observers have been told of since then.
    std::vector<Waiting::Threat> removed_;
    /// Spawns that wait, with what they were given. Their components are in their records.
    std::map<Entity, std::vector<Part>> unborn_;
    std::exception_ptr failure_;

    std::map<std::uint64_t, Observer> observers_;
    std::uint64_t last_observer_ = 0;
    std::deque<std::pair<Hook, Notice>> posted_;
    bool dispatching_ = false;
};

} // namespace model
