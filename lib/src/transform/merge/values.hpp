// Merging values, and lists whose sides inserted, removed and moved. Where both inserted at one
// place and both stay, ours come first.
#pragma once

#include "transform/merge/conflict_log.hpp"

namespace stele::detail {

using Values = Three<std::optional<Value>>;

/// Merges a component, payload or resource field by field. Any of the three may be absent, and all
/// are `normal`. `place` says where it is, for conflicts.
std::optional<Value> merge_values(const Type& type, const Values& values, const Conflict& place,
                                  ConflictLog& conflicts);

using Lists = Three<ListView>;

/// A number, bool or enum, as a grid has.
inline bool is_cell(const Value& value) {
    return value.kind() == Value::Kind::name ||
           (!value.is_null() && value.kind() <= Value::Kind::f64);
}

bool has_repeats(const ListView& items);
/// Of two lists of one length: whether an element that the base has once is now elsewhere.
bool has_moves(const ListView& base, const ListView& side);
/// Of a list of lists: whether an element has been both moved and changed.
bool has_painted_moves(const Type& element, const ListView& base, const ListView& side);

/// Merges an element that both sides changed, and gets its index in the base.
using MergeElement = FunctionRef<Value(std::size_t, const Values&)>;
/// Gets an index at which the sides inserted different elements, and what each list has there. If
/// one of those was moved there, it gets no index and the whole lists. It returns nothing for both.
using ChooseInsert = FunctionRef<std::optional<Side>(std::optional<std::size_t>, const Values&)>;

/// Lists of `type`. Nothing if the edits overlap, or if it cannot be told where one side's go in
/// the other's list.
std::optional<Value> merge_list(const Type& type, const Lists& lists, MergeElement element,
                                ChooseInsert choose);

/// An order for all that are on either side. `choose` gets each stretch that both reordered.
Entities merge_order(const Three<Entities>& lists,
                     FunctionRef<Side(const Three<Entities>&)> choose);

/// The same for the `targets` or `sources` of `owner`. Such a stretch is a conflict if the relation
/// is ordered.
Entities merge_pair_order(const Three<Entities>& lists, const Declaration& relation, Entity owner,
                          std::string_view side_name, ConflictLog& conflicts);

} // namespace stele::detail
