// The parts of `patch`. A reverse patch has its changes turned round before they get here.
#pragma once

#include "diff/revision.hpp"
#include "merge/typed.hpp"

#include <stele/patch.hpp>

namespace stele::detail {

using ChangeList = std::vector<const Change*>;

Result<Schema> patch_schema(const Schema& schema, const ChangeList& changes, const Limits& limits);

/// The entities of one side of an `order` change, or of a `layout` change to targets.
Result<Entities> listed_in(const Change& change, const std::optional<Value>& side);
/// Whether the list is the change's `before`. For an `order` change it has to be.
Result<bool> starts_from(const Change& change, const Entities& list);

/// Gives the revision its rows, sources, free slots and unread events.
Result<void> patch_layout(Revision& revision, const ChangeList& changes, bool reverse);

} // namespace stele::detail
