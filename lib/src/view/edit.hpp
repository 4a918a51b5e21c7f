// How the page gets from one JSON value to another. viewer/edit.js applies and reverses these.
//
//   []                                 remove this member
//   [VALUE]                            add or replace it
//   {KEY: EDIT, ...}                   edit these members or elements
//   [null, [[AT, COUNT, ITEMS], ...]]  in turn, replace COUNT elements from AT on by ITEMS
//
// A `Diff` is not enough for this: its paths need types to follow, and it leaves some orders
// implied.
#pragma once

#include <stele/value.hpp>

#include <optional>

namespace stele::detail {

/// Nothing when the two are equal. Null stands for a member that is not there.
std::optional<Value> edit_between(const Value* before, const Value* after);

} // namespace stele::detail
