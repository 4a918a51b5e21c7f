// What `check_graph` found true of one state, in a form that can follow it to the next:
//
// - A slot is alive in one row, listed as free, or neither. It has at most one row in each aspect.
// - A slot's `holds` counts the rows in other aspects and the attached pairs that need its entity
//   alive. `detached_` has the target of every other pair, and each one's slot has gone beyond it.
// - The entities with a relation's marker are its sources. This takes no memory: both sets must
//   change by the same entities.
// - An attached pair is the `next` of its predecessor, or the first of its target, so no list
//   forks. Ranks rise along each list, so none loops.
//
// It gives no verdicts. When it cannot show that all this still holds, `check_graph` decides.
#pragma once

#include "snapshot/index/slot_map.hpp"
#include "snapshot/pages/state.hpp"

#include <set>

namespace stele::detail {

class GraphTracker {
  public:
    /// Starts at the empty state. Every later one must have the same relations as `schema`.
    explicit GraphTracker(const Schema& schema);

    /// Moves on from `before`, where it is, to a state that has passed `check_sections`. True means
    /// that `check_graph` would pass too. After false the tracker is of no more use.
    [[nodiscard]] bool follow(const State& before, const State& after);

    /// How many records it keeps by slot. They outlast what they were made for.
    [[nodiscard]] std::uint64_t records() const { return records_; }

  private:
    struct Slot {
        /// The entity's, or the next one's.
        std::uint32_t generation = 0;
        std::uint32_t holds = 0;
        bool alive = false;
        bool used = false;
    };
    struct AspectSlot {
        bool has_row = false;
        bool used = false;
    };
    struct List {
        std::uint32_t first = 0;
        bool used = false;
    };
    struct Link {
        PairHead pair;
        /// The index of a source; 0 for none.
        std::uint32_t next = 0;
        /// 0 while it has no place in a list.
        std::uint64_t rank = 0;
    };
    struct Relation {
        RelationOptions options;
        /// As in the column, but with each source's pairs sorted by target.
        std::map<std::uint32_t, std::vector<Link>> ranges;
        SlotMap<List> lists;

        /// Null when there is no such pair.
        Link* find(std::uint32_t source, Entity target);
        bool rank_from(Link& start);
    };
    struct Change;

    template <class T> T& record(SlotMap<T>& map, std::uint32_t index);
    [[nodiscard]] bool alive(Entity entity) const;
    [[nodiscard]] bool is_past(Entity entity) const;
    bool add_row(const Shape& shape, Entity id);
    static bool replace_range(Relation& relation, std::uint32_t index, const Range* before,
                              const Range* after, Change& change);
    bool remove_pairs(Relation& relation, Change& change);
    bool add_pairs(Relation& relation, Change& change);

    SlotMap<Slot> slots_;
    std::map<std::string, SlotMap<AspectSlot>, std::less<>> aspects_;
    std::map<std::string, Relation, std::less<>> relations_;
    std::multiset<Entity> detached_;
    std::uint64_t records_ = 0;
};

} // namespace stele::detail
