// The parts of `diff`. Each appends its changes in the order in which they are to stay.
#pragma once

#include "base/join.hpp"
#include "snapshot/edit/renumber.hpp"
#include "snapshot/pages/state.hpp"
#include "transform/diff/filter.hpp"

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

/// The changes of `diff` that are in the window, in its order.
std::vector<Change> changes_in(DiffWindow window, const Snapshot& before, const Snapshot& after,
                               const DiffFilter& filter);

/// The changes of `diff`, holding only a window of them at a time.
Result<void> stream_diff(const Snapshot& before, const Snapshot& after, const DiffFilter& filter,
                         FunctionRef<Result<void>(const Change&)> take);

/// For each of `despawned`, which ascend and are alive in `before`, the one whose despawn reached
/// it through cascading pairs: itself if none did.
IdMap cascade_roots(const Snapshot& before, const Entities& despawned);

} // namespace stele::detail
