#include "merge/lists.hpp"

#include "diff/align.hpp"
#include "diff/compare.hpp"

#include <algorithm>
#include <iterator>
#include <list>
#include <unordered_set>

namespace stele::detail {
namespace {

using Items = std::span<const Value>;

/// What one side did to each element of the base, and before it.
struct Fates {
    /// Null where it is gone.
    std::vector<const Value*> kept;
    /// For one that is gone: what took the place of its stretch.
    std::vector<Items> replaced_by;
    /// One more than the base has elements.
    std::vector<Items> inserted;

    Fates(Items base, Items side) : replaced_by(base.size()), inserted(base.size() + 1) {
        for (const Value& item : base) kept.push_back(&item);
        for (const Hunk& hunk : align(base, side)) {
            const Items fresh = side.first(hunk.new_end).subspan(hunk.new_first);
            const bool edited = fresh.size() == hunk.old_end - hunk.old_first;
            if (!edited) inserted[hunk.old_end] = fresh;
            for (std::size_t i = hunk.old_first; i < hunk.old_end; ++i) {
                kept[i] = edited ? &fresh[i - hunk.old_first] : nullptr;
                if (!edited) replaced_by[i] = fresh;
            }
        }
    }
};

using Counts = std::unordered_map<std::string, std::ptrdiff_t>;

Counts counts_of(Items items) {
    Counts counts;
    for (const Value& item : items) ++counts[to_json(item)];
    return counts;
}

/// Cells that were painted by position, as in a grid, have no sure place in a list whose length
/// changed, unless they are before the first difference.
std::optional<Value> paint_over(Items base, Items painted, Items resized) {
    const auto common =
        static_cast<std::size_t>(std::ranges::mismatch(base, resized).in1 - base.begin());
    if (!std::ranges::equal(base.subspan(common), painted.subspan(common))) return std::nullopt;
    std::vector<Value> items(resized.begin(), resized.end());
    std::ranges::copy(painted.first(common), items.begin());
    return Value::list(std::move(items));
}

bool overlap(const Value& base, const Fates& one, const Fates& other, std::size_t i) {
    if (one.kept[i] != nullptr) return false;
    return other.kept[i] != nullptr ? *other.kept[i] != base
                                    : !std::ranges::equal(one.replaced_by[i], other.replaced_by[i]);
}

/// What both inserted at one place, with what they have in common once.
void insert_both(Items ours, Items theirs, std::vector<Value>& items) {
    std::size_t done = 0;
    for (const Hunk& hunk : align(ours, theirs)) {
        std::ranges::copy(ours.first(hunk.old_end).subspan(std::exchange(done, hunk.old_end)),
                          std::back_inserter(items));
        std::ranges::copy(theirs.first(hunk.new_end).subspan(hunk.new_first),
                          std::back_inserter(items));
    }
    std::ranges::copy(ours.subspan(done), std::back_inserter(items));
}

/// A move is a removal and an insert. So it would double what both moved, and bring back what the
/// other side removed.
bool multiplies(const Three<Items>& lists, Items merged) {
    Three<Counts> counts = lists.map(counts_of);
    return std::ranges::any_of(counts_of(merged), [&](const auto& entry) {
        const auto& [text, count] = entry;
        const std::ptrdiff_t ours = counts.ours[text];
        const std::ptrdiff_t theirs = counts.theirs[text];
        return counts.base[text] != 0 &&
               count > std::max(ours + theirs - counts.base[text], std::min(ours, theirs));
    });
}

/// The order of those that are in all three. It goes by the shortest stretches that have the same
/// members in each, so that the sides can reorder different ones.
Entities common_order(const Three<Entities>& lists,
                      FunctionRef<Side(const Three<Entities>&)> choose) {
    if (const Entities* agreed = lists.agreed()) return *agreed;
    std::unordered_map<Entity, std::size_t> places;
    for (const Entity entity : lists.base) places.emplace(entity, places.size());
    Entities order;
    std::size_t reach = 0;
    for (std::size_t i = 0; i < lists.base.size(); ++i) {
        reach = std::max({reach, places[lists.ours[i]], places[lists.theirs[i]]});
        if (reach != i) continue;
        const Three<Entities> stretch = lists.map(
            [&](const Entities& list) { return Entities(&list[order.size()], &list[i] + 1); });
        const Entities* agreed = stretch.agreed();
        std::ranges::copy(agreed != nullptr ? *agreed : stretch[choose(stretch)],
                          std::back_inserter(order));
    }
    return order;
}

} // namespace

bool has_repeats(Items items) { return counts_of(items).size() != items.size(); }

bool has_moves(Items base, Items side) {
    Counts counts = counts_of(base);
    std::unordered_set<std::string> displaced;
    for (std::size_t i = 0; i < base.size(); ++i) {
        if (base[i] != side[i] && counts[to_json(base[i])] == 1) displaced.insert(to_json(base[i]));
    }
    return std::ranges::any_of(
        side, [&](const Value& item) { return displaced.contains(to_json(item)); });
}

std::optional<Value> merge_list(const Three<Items>& lists,
                                FunctionRef<Value(std::size_t, const Values&)> element) {
    const Items base = lists.base;
    if (has_repeats(base)) {
        for (const Side side : both_sides) {
            if (lists[side].size() == base.size()) {
                return paint_over(base, lists[side], lists[other_than(side)]);
            }
        }
        // Numbers that came or went in several places are most likely the columns of a grid.
        const auto is_scattered = [&](Side side) { return align(base, lists[side]).size() > 1; };
        if (is_cell(base[0]) && std::ranges::any_of(both_sides, is_scattered)) return std::nullopt;
    }
    const Fates ours(base, lists.ours);
    const Fates theirs(base, lists.theirs);
    for (std::size_t i = 0; i < base.size(); ++i) {
        if (overlap(base[i], ours, theirs, i) || overlap(base[i], theirs, ours, i)) {
            return std::nullopt;
        }
    }
    std::vector<Value> items;
    for (std::size_t i = 0; i <= base.size(); ++i) {
        insert_both(ours.inserted[i], theirs.inserted[i], items);
        if (i < base.size() && ours.kept[i] != nullptr && theirs.kept[i] != nullptr) {
            items.push_back(element(i, {base[i], *ours.kept[i], *theirs.kept[i]}));
        }
    }
    if (multiplies(lists, items)) return std::nullopt;
    return Value::list(std::move(items));
}

Entities merge_order(const Three<Entities>& lists,
                     FunctionRef<Side(const Three<Entities>&)> choose) {
    if (lists.ours == lists.theirs) return lists.ours;
    // A bit for each list that has it.
    constexpr unsigned in_theirs = 4;
    constexpr unsigned in_all = 7;
    std::unordered_map<Entity, unsigned> presence;
    for (const Entity entity : lists.base) presence[entity] |= 1;
    for (const Entity entity : lists.ours) presence[entity] |= 2;
    for (const Entity entity : lists.theirs) presence[entity] |= in_theirs;
    const auto is_common = [&](Entity entity) { return presence[entity] == in_all; };
    const Entities common = common_order(lists.map([&](Entities list) {
        std::erase_if(list, std::not_fn(is_common));
        return list;
    }),
                                         choose);

    std::list<Entity> order(common.begin(), common.end());
    std::unordered_map<Entity, std::list<Entity>::iterator> placed;
    for (auto at = order.begin(); at != order.end(); ++at) placed.emplace(*at, at);
    for (const Side side : both_sides) {
        std::size_t common_left = common.size();
        auto next = order.begin();
        for (const Entity entity : lists[side]) {
            if (const auto found = placed.find(entity); found != placed.end()) {
                next = std::next(found->second);
                // What a side appended stays at the end, wherever its last common one has gone.
                if (is_common(entity) && --common_left == 0) {
                    next = std::next(placed[common.back()]);
                }
                continue;
            }
            while (side == Side::theirs && next != order.end() &&
                   (presence[*next] & in_theirs) == 0) {
                ++next;
            }
            placed.emplace(entity, order.insert(next, entity));
        }
    }
    return {order.begin(), order.end()};
}

Entities merge_pair_order(const Three<Entities>& lists, const Declaration& relation, Entity owner,
                          std::string_view side_name, Court& court) {
    return merge_order(lists, [&](const Three<Entities>& stretch) {
        if (!relation.options.ordered) return Side::ours;
        return court.decide(between(
            {.kind = Conflict::Kind::order,
             .entity = owner,
             .role = Role::relation,
             .type = relation.name,
             .field = std::string(side_name),
             .problem = cat(court.address(owner), ": both sides reordered its ", relation.name, " ",
                            side_name, " ", court.names(stretch.base)),
             .if_ours = "the order is " + court.names(stretch.ours),
             .if_theirs = "the order is " + court.names(stretch.theirs)},
            stretch.map([](const Entities& list) { return std::optional(list_of(list)); })));
    });
}

} // namespace stele::detail
