// Plays at random, also from within callbacks, and notes every answer.
//
// Its choices depend only on its seed and on those answers. So two players of one seed leave the
// same trace for as long as their subjects agree.
#pragma once

#include "model/subject.hpp"

#include <map>

namespace model {

struct Note {
    std::string_view what;
    std::uint64_t value = 0;
    bool is_entity = false;
    friend bool operator==(const Note& a, const Note& b) {
        return a.value == b.value && a.what == b.what;
    }
};

struct Count {
    std::uint64_t ran = 0;
    /// How often it changed or found something.
    std::uint64_t effective = 0;
};
using Tally = std::map<std::string, Count, std::less<>>;

class Player {
  public:
    Player(const Setup& setup, Subject& subject);

    /// Starts a new trace with one operation, whose callbacks may make a few more.
    void step();

    [[nodiscard]] const std::vector<Note>& trace() const { return trace_; }
    [[nodiscard]] std::string_view operation() const { return operation_; }
    /// The message of the step's last `UsageError`.
    [[nodiscard]] const std::string& refusal() const { return refusal_; }
    [[nodiscard]] std::uint64_t operations() const { return operations_; }
    /// Gives every kind of operation an entry, also one that never ran.
    void add_to(Tally& tally) const;

  private:
    /// What callbacks throw.
    struct Thrown {
        std::uint64_t operation;
    };
    struct Action {
        std::string_view name;
        std::size_t weight;
        /// Returns whether it had an effect.
        bool (*run)(Player&);
    };
    static const std::vector<Action>& actions();

    // player.cpp
    void act(std::size_t action);
    void act();
    /// In a callback: now and then acts, or throws.
    void react();
    void note(std::string_view what, std::uint64_t value) { trace_.push_back({what, value}); }
    void note(std::string_view what, Entity entity) {
        trace_.push_back({what, entity.bits(), true});
    }
    void note(std::string_view what, std::optional<int> number);
    void note(const Notice& notice);
    bool note_all(std::string_view what, const Entities& entities);

    // player_choices.cpp
    Entity any_entity();
    Entity entity_for(Type type);
    Type any_of(std::span<const Type> types);
    Datum any_datum(Type type, bool by_name = false);
    Part any_part(Type type);
    Command any_command(Op op, Type type);
    Command any_command();
    Spawn any_spawn(Spawn::Form form, bool local);
    Filter any_filter(Aspect aspect, bool plain = false);
    std::size_t any_reader();

    // player_actions.cpp
    bool spawn(Spawn::Form form, bool local = false, Via via = Via::world);
    bool issue(const Command& command, Via via = Via::world);
    bool change(Op op, std::span<const Type> types);
    bool add_many_pairs();
    bool change_one_of_many();
    bool look();
    bool use_lock();
    bool use_buffer(bool applying);
    bool share();
    bool read(bool all);
    bool observe(Hook hook);
    bool extend();
    bool snapshot(std::size_t slot, Trip trip);
    bool restore(bool keep_transient);
    bool keep_references();
    bool reload(Trip trip, bool fresh);

    // player_queries.cpp
    void visit(const Row& row);
    bool each(Loop loop);
    bool each_sorted(Sort sort);
    bool look_up();
    bool each_pair();
    bool each_end();
    bool par_each();
    bool each_change();
    bool batch();
    bool truncate(std::size_t kept);
    bool despawn_all();

    const Setup& setup_;
    Subject& subject_;
    Random random_;

    std::vector<Note> trace_;
    std::string_view operation_;
    std::string refusal_;
    std::uint64_t operations_ = 0;
    std::vector<Count> counts_;
    /// Of the calls that add one pair, by relation.
    std::array<Count, type_count> pair_counts_;

    /// How many more operations this step may make.
    std::size_t fuel_ = 0;
    std::size_t depth_ = 0;
    bool extended_ = false;
    bool buffering_ = false;
    /// As of the start of the step.
    Entities living_;
    /// Handles of late, which may be dead, waiting or local; after a restore, also yet to live.
    std::array<Entity, 12> recent_;
    /// The last to be given many pairs.
    Entity hub_;
    Type hub_relation_ = likes;
    /// The last to be spawned, visited or observed.
    Entity focus_;
    /// Keys of late, which their entities may no longer have.
    std::vector<Key> keys_;
    std::vector<std::uint64_t> observers_;
    std::vector<std::size_t> saved_;
};

} // namespace model
