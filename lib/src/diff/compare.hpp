// The parts of `diff`. Each appends its changes in the order in which they are to stay.
#pragma once

#include "diff/filter.hpp"
#include "snapshot/state.hpp"

#include <stele/diff.hpp>

namespace stele::detail {

using Op = Change::Op;

/// A value where it lies, with its type in its own snapshot.
struct Typed {
    const Type& type;
    Cell cell;
};

/// A `set` like `pattern` for each leaf that differs. Where the types differ, parts match by name,
/// and whatever else it takes to tell one value from the other is a `schema` change.
void compare_values(Typed before, Typed after, const Change& pattern, std::vector<Change>& out);

/// Spawns, despawns, components, row order and free slots.
void compare_tables(const State& before, const State& after, const Focus& focus,
                    std::vector<Change>& out);

/// Pairs, payloads and the order of both sides.
void compare_relation(const Snapshot& before, const Snapshot& after, const std::string& name,
                      const Focus& focus, std::vector<Change>& out);

/// What a reader has yet to read, from the first event that differs.
void compare_unread(const State& before, const State& after, const std::string& reader,
                    std::vector<Change>& out);

/// Walks two lists that ascend by `key`, with null for the side that lacks a key.
template <class T, class Key, class Visit>
void join(const std::vector<T>& before, const std::vector<T>& after, const Key& key,
          const Visit& visit) {
    auto a = before.begin();
    auto b = after.begin();
    while (a != before.end() || b != after.end()) {
        const bool only_a = b == after.end() || (a != before.end() && key(*a) < key(*b));
        const bool only_b = !only_a && (a == before.end() || key(*b) < key(*a));
        const T* left = only_b ? nullptr : &*a++;
        const T* right = only_a ? nullptr : &*b++;
        visit(left, right);
    }
}

inline Value list_of(std::span<const Entity> entities) {
    return Value::list({entities.begin(), entities.end()});
}

} // namespace stele::detail
