// The parts of `patch`. A reverse patch has its changes turned round before they get here.
#pragma once

#include "snapshot/edit/editor.hpp"
#include "snapshot/edit/order.hpp"
#include "snapshot/validate/room.hpp"

#include <stele/patch.hpp>

namespace stele::detail {

using ChangeList = std::vector<const Change*>;

template <class... Parts> Error mismatch(const Parts&... parts) {
    return {ErrorCode::conflict, cat(parts...)};
}

Result<Schema> patch_schema(const Schema& schema, const ChangeList& changes, const Limits& limits);

/// The entities of one side of an `order` change, or of a `layout` change to targets.
Result<Entities> listed_in(const Change& change, const std::optional<Value>& side);
/// Whether the list is the change's `before`. For an `order` change it has to be.
Result<bool> starts_from(const Change& change, const Entities& list);

/// For what the editor refuses.
inline Error broken_world(const Error& error) {
    if (error.code() != ErrorCode::invalid) return error;
    return mismatch("it would leave a broken world: ", error.message());
}

/// Gives the editor its rows, sources, free slots and unread events.
Result<void> patch_layout(Editor& editor, const ChangeList& changes);

// In these three, `name` and `owner` are for errors.

/// A value that may have come without its type, as JSON would be read for this one and as a
/// snapshot would give it back.
Result<Value> typed(const Type& type, const Value& value, Room& room, std::string_view name,
                    Entity owner = {});

/// `value`, which must be as a snapshot gives it, as a value of `to` with these leaves changed.
Result<Value> patch_value(const Type& from, const Type& to, Value value,
                          std::span<const Change* const> leaves, Room& room, std::string_view name,
                          Entity owner);

/// That such a value is the `before` of the change, if that has one.
Result<void> check_before(const Type& type, const Value& value, const Change& change,
                          const Limits& limits, std::string_view name, Entity owner);

} // namespace stele::detail
