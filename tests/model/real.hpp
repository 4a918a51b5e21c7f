// A stele world behind the `Subject` interface.
#pragma once

#include "model/subject.hpp"

#include <stele/store.hpp>

namespace model {

/// Runs the last job first, on the caller's thread.
class Backwards final : public stele::JobSystem {
  public:
    void run(std::size_t count, Task task) override {
        while (count != 0) task(--count);
    }
};

class Real final : public Subject {
  public:
    /// It saves files in `folder`.
    Real(const Setup& setup, std::filesystem::path folder);

    [[nodiscard]] stele::World& world() { return world_; }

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
    stele::World make_world(std::uint32_t order);
    Entities spawn_from_template(const Spawn& request);
    static void record(stele::JobCommands& commands, const Command& command);
    static void record(stele::JobCommands& commands, const Spawn& request);

    const Setup& setup_;
    std::filesystem::path folder_;
    Backwards jobs_;
    bool extended_ = false;
    stele::World world_;
    Clock* clock_ = nullptr;
    std::optional<stele::Commands> buffer_;
    std::vector<stele::ObserverId> observers_;
    std::array<stele::Snapshot, save_slots> saved_;
};

/// Calls `use(T{})` with the C++ type of a component that has one.
template <class Use> auto with_component(Type type, const Use& use) {
    switch (type) {
    case armor: return use(Armor{});
    case bag: return use(Bag{});
    case burning: return use(Burning{});
    case dazed: return use(Dazed{});
    case frozen: return use(Frozen{});
    default: return use(Sprite{});
    }
}

template <class Use> auto with_relation(Type type, const Use& use) {
    switch (type) {
    case burning_pair: return use(Burning{});
    case child_of: return use(ChildOf{});
    case follows: return use(Follows{});
    case likes: return use(Likes{});
    default: return use(Needs{});
    }
}

template <class R> stele::PairTo<R> pair_to(const Part& part) {
    if constexpr (std::is_empty_v<R>) {
        return stele::PairTo<R>(part.target);
    } else {
        return {part.target, object_of<R>(part.datum)};
    }
}

} // namespace model
