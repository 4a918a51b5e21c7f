#include "transform/merge/nested_lists.hpp"

#include "schema/value_text.hpp"
#include "snapshot/pages/hash.hpp"

#include <algorithm>
#include <unordered_map>

namespace stele::detail {
namespace {

bool holds_list(const Type& type) {
    // A short array is a vector, a colour or a matrix.
    constexpr std::size_t longest_tuple = 16;
    if (type.kind() == TypeKind::array) {
        return type.size() > longest_tuple || holds_list(type.element());
    }
    return type.kind() == TypeKind::list ||
           (type.kind() == TypeKind::structure &&
            std::ranges::any_of(type.fields(),
                                [](const Field& field) { return holds_list(field.type); }));
}

bool is_list(const Value& value) { return value.kind() == Value::Kind::list; }

bool is_struct_with_list(const Value& value) {
    return value.kind() == Value::Kind::object &&
           std::ranges::any_of(value.members(), [](const Value::Member& member) {
               return is_list(member.value) || is_struct_with_list(member.value);
           });
}

/// A cell is an element of an innermost list, or a field beside a list.
void each_cell(const Value& value, FunctionRef<void(const Value&)> visit) {
    if (is_list(value)) {
        for (const Value& item : ListView(value)) each_cell(item, visit);
    } else if (is_struct_with_list(value)) {
        for (const Value::Member& member : value.members()) each_cell(member.value, visit);
    } else {
        visit(value);
    }
}

std::size_t cell_count(const Value& value) {
    std::size_t count = 0;
    each_cell(value, [&](const Value&) { ++count; });
    return count;
}

/// The cell that more than half of them are, by Boyer and Moore's vote.
std::optional<Value> majority_cell(const ListView& items) {
    Value leader;
    std::ptrdiff_t lead = 0;
    for (const Value& item : items) {
        each_cell(item, [&](const Value& cell) {
            if (lead == 0) leader = cell;
            lead += cell == leader ? 1 : -1;
        });
    }
    lead = 0;
    for (const Value& item : items) {
        each_cell(item, [&](const Value& cell) { lead += cell == leader ? 1 : -1; });
    }
    return lead > 0 ? std::optional(leader) : std::nullopt;
}

/// How many cells differ, by position.
std::size_t repainted(const Value& before, const Value& after) {
    std::size_t count = 0;
    if (is_struct_with_list(before)) {
        for (const Value::Member& member : before.members()) {
            const Value* now = after.find(member.name);
            count += now == nullptr ? cell_count(member.value) : repainted(member.value, *now);
        }
        return count;
    }
    if (!is_list(before) || !is_list(after)) {
        return before == after ? 0 : std::max(cell_count(before), cell_count(after));
    }
    const ListView old_items(before);
    const ListView items(after);
    const std::size_t common = std::min(old_items.size(), items.size());
    // To look for a mismatch first would read a tree again at each of its levels.
    const bool skips = common == 0 || !is_struct_with_list(old_items[0]);
    for (std::size_t i = 0; (i = skips ? old_items.mismatch(items, i) : i) < common; ++i) {
        count += repainted(old_items[i], items[i]);
    }
    for (const ListView* list : {&old_items, &items}) {
        for (const Value& item : list->part(common)) count += cell_count(item);
    }
    return count;
}

bool same_beside_lists(const Value& before, const Value& after) {
    if (!is_struct_with_list(before)) return is_list(before) || before == after;
    return std::ranges::all_of(before.members(), [&](const Value::Member& member) {
        const Value* now = after.find(member.name);
        return now != nullptr && same_beside_lists(member.value, *now);
    });
}

/// How many cells were painted to make one element of the other. Nothing if that is most of them,
/// or if they differ beside their lists, as in a name.
std::optional<std::size_t> paint_between(const Value& before, const Value& after) {
    if (!same_beside_lists(before, after)) return std::nullopt;
    const std::size_t count = repainted(before, after);
    const bool alike = 2 * count <= std::max(cell_count(before), cell_count(after));
    return alike ? std::optional(count) : std::nullopt;
}

void add_edit(std::vector<ListEdit>& edits, const Hunk& hunk, bool in_place) {
    if (hunk.old_first == hunk.old_end && hunk.new_first == hunk.new_end) return;
    if (edits.empty() || edits.back().in_place != in_place ||
        edits.back().old_end != hunk.old_first) {
        return edits.push_back({hunk, in_place});
    }
    edits.back().old_end = hunk.old_end;
    edits.back().new_end = hunk.new_end;
}

bool keeps_length(const Hunk& hunk) {
    return hunk.old_end - hunk.old_first == hunk.new_end - hunk.new_first;
}

} // namespace

std::uint64_t fingerprint(const Value& item) {
    return hash_text([&](TextOut& out) { out.json(item); });
}

ListAligner::ListAligner(const Type& element, const ListView& base)
    : base_(base), nested_(holds_list(element)),
      background_(nested_ ? majority_cell(base) : std::nullopt) {}

std::size_t ListAligner::painted(const Value& item) const {
    std::size_t count = 0;
    each_cell(item, [&](const Value& cell) { count += cell == background_ ? 0U : 1U; });
    return count;
}

/// For each element of the shorter list, the index of its partner in the longer. Empty if there are
/// too many ways to try.
std::vector<std::size_t> ListAligner::partners(const ListView& before,
                                               const ListView& after) const {
    const bool grew = after.size() > before.size();
    const std::size_t count = std::min(before.size(), after.size());
    const std::size_t spare = std::max(before.size(), after.size()) - count;
    constexpr std::size_t tries_for_each = 16;
    if (count == 0 || spare + 1 > tries_for_each * (before.size() + after.size()) / count) {
        return {};
    }

    // The cost of passing over an element of the longer list. A removal paints nothing.
    std::vector<std::size_t> unpaired(count + spare);
    for (std::size_t i = 0; grew && i < unpaired.size(); ++i) unpaired[i] = painted(after[i]);
    // `rest[k]` is the least cost from element `i` on, once `k` have been passed over.
    std::vector<std::size_t> rest(spare + 1);
    for (std::size_t k = spare; k-- > 0;) rest[k] = rest[k + 1] + unpaired[count + k];
    std::vector<bool> passes(count * (spare + 1));
    for (std::size_t i = count; i-- > 0;) {
        for (std::size_t k = spare + 1; k-- > 0;) {
            const Value& old_item = before[grew ? i : i + k];
            const Value& item = after[grew ? i + k : i];
            const std::optional<std::size_t> cost = paint_between(old_item, item);
            rest[k] += cost ? *cost : cell_count(old_item) + cell_count(item);
            if (k < spare && unpaired[i + k] + rest[k + 1] < rest[k]) {
                rest[k] = unpaired[i + k] + rest[k + 1];
                passes[i * (spare + 1) + k] = true;
            }
        }
    }
    std::vector<std::size_t> found;
    for (std::size_t i = 0, k = 0; i < count; ++i) {
        while (passes[i * (spare + 1) + k]) ++k;
        found.push_back(i + k);
    }
    return found;
}

void ListAligner::pair_up(const ListView& side, Hunk gap, std::vector<ListEdit>& edits) const {
    const ListView before = base_.part(gap.old_first, gap.old_end);
    const ListView after = side.part(gap.new_first, gap.new_end);
    const bool grew = after.size() > before.size();
    const std::vector<std::size_t> found = partners(before, after);
    Hunk left = gap;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const std::size_t from = gap.old_first + (grew ? i : found[i]);
        const std::size_t to = gap.new_first + (grew ? found[i] : i);
        if (!paint_between(base_[from], side[to])) continue;
        add_edit(edits, {left.old_first, from, left.new_first, to}, false);
        if (base_[from] != side[to]) add_edit(edits, {from, from + 1, to, to + 1}, true);
        left.old_first = from + 1;
        left.new_first = to + 1;
    }
    add_edit(edits, left, false);
}

bool ListAligner::has_hidden_move(const ListView& side, const std::vector<ListEdit>& edits) const {
    if (!nested_) return false;
    // Each index of the base that is touched, with that in the side if it is edited in place.
    std::vector<std::pair<std::size_t, std::optional<std::size_t>>> touched;
    for (const ListEdit& edit : edits) {
        for (std::size_t i = edit.old_first; i < edit.old_end; ++i) {
            touched.emplace_back(i, std::nullopt);
            if (edit.in_place) touched.back().second = edit.new_first + i - edit.old_first;
        }
    }
    if (touched.size() < 2) return false;
    constexpr std::size_t reach = 8;
    for (std::size_t at = 0; at < touched.size(); ++at) {
        if (!touched[at].second) continue;
        const Value& item = side[*touched[at].second];
        const std::size_t cost = repainted(base_[touched[at].first], item);
        for (std::size_t next = at - std::min(at, reach);
             next < std::min(touched.size(), at + reach + 1); ++next) {
            const Value other = base_[touched[next].first];
            if (2 * repainted(other, item) < std::min(cost, painted(other)) &&
                same_beside_lists(other, item)) {
                return true;
            }
        }
    }
    return false;
}

std::vector<ListEdit> ListAligner::edits_to(const ListView& side) const {
    const std::vector<Hunk> hunks = align(base_, side);
    std::vector<ListEdit> edits;
    if (!nested_ || hunks.empty()) {
        for (const Hunk& hunk : hunks) edits.push_back({hunk, keeps_length(hunk)});
        return edits;
    }
    std::unordered_map<std::uint64_t, std::size_t> counts;
    for (const ListView* list : {&base_, &side}) {
        for (const Value& item : *list) ++counts[fingerprint(item)];
    }
    const auto is_anchor = [&](std::size_t i) {
        return counts[fingerprint(base_[i])] == 2 && !is_blank(base_[i]);
    };
    for (std::size_t next = 0; next < hunks.size();) {
        // A gap has the hunks up to the next anchor, and the equal elements between and after them.
        const Hunk first = hunks[next];
        Hunk gap = first;
        while (true) {
            const bool more = ++next < hunks.size();
            const std::size_t limit = more ? hunks[next].old_first : base_.size();
            for (; gap.old_end < limit && !is_anchor(gap.old_end); ++gap.new_end) ++gap.old_end;
            if (!more || gap.old_end < limit) break;
            gap.old_end = hunks[next].old_end;
            gap.new_end = hunks[next].new_end;
        }
        if (keeps_length(gap) && gap.old_end == first.old_end) {
            edits.push_back({gap, true});
        } else {
            pair_up(side, gap, edits);
        }
    }
    return edits;
}

} // namespace stele::detail
