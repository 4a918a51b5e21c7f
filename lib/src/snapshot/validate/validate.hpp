// The one validator. Files, JSON, journals and the builder all end here, and the rest of the
// library trusts whatever has passed.
#pragma once

#include "base/threads.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {

/// The first half of `verify`: all that can be told from one section at a time. What `state` shares
/// with `known`, which has passed already, is not checked again.
Result<void> check_sections(const State& state, const State& known, Threads threads = {});

/// The second half: that ids, free slots and pairs agree. It reads them all.
Result<void> check_graph(const State& state);

/// That a column's bytes are values of `type`, laid out as `RowWriter` would have. Returns what is
/// wrong, or null.
const char* check_column(const Column& column, const Type& type, Keying keying,
                         const Column& known);

/// What is wrong with a row of a reader's `type`, or null when it could have been told of it.
const char* event_problem(const Type& type, const std::byte* row);

} // namespace stele::detail
