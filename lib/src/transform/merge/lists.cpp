#include "transform/merge/values.hpp"

#include "snapshot/pages/hash.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/diff/align.hpp"

#include <algorithm>
#include <iterator>
#include <list>
#include <unordered_set>

namespace stele::detail {
namespace {

/// Stands for an element where elements are counted, so that their texts need not be kept.
std::uint64_t fingerprint(const Value& item) {
    return hash_text([&](TextOut& out) { out.json(item); });
}

/// How many more there are of each element, by its fingerprint.
using Counts = std::unordered_map<std::uint64_t, std::ptrdiff_t>;

void add_counts(Counts& counts, const ListView& items, std::ptrdiff_t each) {
    for (const Value& item : items) counts[fingerprint(item)] += each;
}

/// What one side did to each element of the base, and before it. A hunk that keeps its length has
/// edited its elements; any other has removed them, and inserted its own after them.
class SideEdits {
  public:
    SideEdits(const ListView& base, const ListView& side)
        : base_(base), side_(side), hunks_(align(base, side)) {}

    [[nodiscard]] std::size_t hunk_count() const { return hunks_.size(); }
    /// The first index from `i` on that is in a hunk or at its end; else the base's size.
    [[nodiscard]] std::size_t next_touched(std::size_t i) const {
        return std::max(i, hunk_at(i).old_first);
    }
    /// Nothing where it is gone.
    [[nodiscard]] std::optional<Value> kept(std::size_t i) const {
        const Hunk hunk = hunk_at(i);
        if (i < hunk.old_first || i == hunk.old_end) return base_[i];
        if (!is_edit(hunk)) return std::nullopt;
        return side_[hunk.new_first + i - hunk.old_first];
    }
    /// For one that is gone: what took the place of its stretch.
    [[nodiscard]] ListView replaced_by(std::size_t i) const {
        return side_.part(hunk_at(i).new_first, hunk_at(i).new_end);
    }
    /// `i` may be the base's size.
    [[nodiscard]] ListView inserted(std::size_t i) const {
        return i == hunk_at(i).old_end && !is_edit(hunk_at(i)) ? replaced_by(i) : ListView();
    }
    [[nodiscard]] Counts gains() const {
        Counts counts;
        for (const Hunk& hunk : hunks_) {
            add_counts(counts, base_.part(hunk.old_first, hunk.old_end), -1);
            add_counts(counts, side_.part(hunk.new_first, hunk.new_end), 1);
        }
        return counts;
    }

  private:
    static bool is_edit(const Hunk& hunk) {
        return hunk.old_end - hunk.old_first == hunk.new_end - hunk.new_first;
    }
    /// The first that ends at `i` or later, or an empty one at the end.
    [[nodiscard]] Hunk hunk_at(std::size_t i) const {
        const auto found = std::ranges::lower_bound(hunks_, i, {}, &Hunk::old_end);
        return found == hunks_.end() ? Hunk{base_.size(), base_.size()} : *found;
    }

    const ListView& base_;
    const ListView& side_;
    std::vector<Hunk> hunks_;
};

/// Cells that were painted by position, as in a grid, have no sure place in a list whose length
/// changed, unless they are before the first difference.
std::optional<Value> paint_over(const Type& type, const ListView& base, const ListView& painted,
                                const ListView& resized) {
    const std::size_t common = base.mismatch(resized);
    if (base.part(common) != painted.part(common)) return std::nullopt;
    ListBuilder items(type);
    items.append(painted.part(0, common));
    items.append(resized.part(common));
    return items.finish();
}

bool overlap(const ListView& base, const SideEdits& one, const SideEdits& other, std::size_t i) {
    if (one.kept(i)) return false;
    const std::optional<Value> kept = other.kept(i);
    return kept ? *kept != base[i] : one.replaced_by(i) != other.replaced_by(i);
}

/// What both inserted at one place, with what they have in common once.
void insert_both(const ListView& ours, const ListView& theirs,
                 FunctionRef<void(const ListView&)> insert) {
    std::size_t done = 0;
    for (const Hunk& hunk : align(ours, theirs)) {
        insert(ours.part(std::exchange(done, hunk.old_end), hunk.old_end));
        insert(theirs.part(hunk.new_first, hunk.new_end));
    }
    insert(ours.part(done));
}

/// A move is a removal and an insert. So it would double what both moved, and bring back what the
/// other side removed. The counts are what each list has gained on the base.
bool multiplies(const ListView& base, Counts ours, Counts theirs, Counts merged) {
    for (const Counts* side : {&ours, &theirs}) {
        for (const auto& [item, gain] : *side) merged.try_emplace(item);
    }
    std::erase_if(merged, [&](const auto& entry) {
        const auto& [item, gain] = entry;
        return gain <= std::max(ours[item] + theirs[item], std::min(ours[item], theirs[item]));
    });
    return !merged.empty() && std::ranges::any_of(base, [&](const Value& item) {
        return merged.contains(fingerprint(item));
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

bool has_repeats(const ListView& items) {
    std::vector<std::uint64_t> seen;
    // Most lists that have any, such as grids, have some near their start.
    for (std::size_t end = 512; seen.size() < items.size(); end *= 8) {
        seen.reserve(std::min(end, items.size()));
        for (const Value& item : items.part(seen.size(), end)) seen.push_back(fingerprint(item));
        std::ranges::sort(seen);
        if (std::ranges::adjacent_find(seen) != seen.end()) return true;
    }
    return false;
}

bool has_moves(const ListView& base, const ListView& side) {
    Counts displaced;
    std::unordered_set<std::uint64_t> arrived;
    for (std::size_t i = 0; (i = base.mismatch(side, i)) < base.size(); ++i) {
        displaced.try_emplace(fingerprint(base[i]));
        arrived.insert(fingerprint(side[i]));
    }
    std::erase_if(displaced, [&](const auto& entry) { return !arrived.contains(entry.first); });
    if (displaced.empty()) return false;
    for (const Value& item : base) {
        const auto found = displaced.find(fingerprint(item));
        if (found != displaced.end()) ++found->second;
    }
    return std::ranges::any_of(displaced, [](const auto& entry) { return entry.second == 1; });
}

std::optional<Value> merge_list(const Type& type, const Lists& lists,
                                FunctionRef<Value(std::size_t, const Values&)> element) {
    const ListView& base = lists.base;
    const bool repeats = has_repeats(base);
    for (const Side side : both_sides) {
        if (repeats && lists[side].size() == base.size()) {
            return paint_over(type, base, lists[side], lists[other_than(side)]);
        }
    }
    const SideEdits ours(base, lists.ours);
    const SideEdits theirs(base, lists.theirs);
    // Numbers that came or went in several places are most likely the columns of a grid.
    if (repeats && is_cell(base[0]) && std::max(ours.hunk_count(), theirs.hunk_count()) > 1) {
        return std::nullopt;
    }
    const auto next_touched = [&](std::size_t i) {
        return std::min(ours.next_touched(i), theirs.next_touched(i));
    };
    for (std::size_t i = next_touched(0); i < base.size(); i = next_touched(i + 1)) {
        if (overlap(base, ours, theirs, i) || overlap(base, theirs, ours, i)) return std::nullopt;
    }
    ListBuilder items(type);
    Counts gains;
    const auto insert = [&](const ListView& fresh) {
        add_counts(gains, fresh, 1);
        items.append(fresh);
    };
    for (std::size_t done = 0;;) {
        const std::size_t i = next_touched(done);
        items.append(base.part(done, i));
        insert_both(ours.inserted(i), theirs.inserted(i), insert);
        if (i == base.size()) break;
        --gains[fingerprint(base[i])];
        if (const Values kept{base[i], ours.kept(i), theirs.kept(i)}; kept.ours && kept.theirs) {
            const Value merged = element(i, kept);
            insert(ListView(std::span(&merged, 1)));
        }
        done = i + 1;
    }
    if (multiplies(base, ours.gains(), theirs.gains(), std::move(gains))) return std::nullopt;
    return items.finish();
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
                          std::string_view side_name, ConflictLog& conflicts) {
    return merge_order(lists, [&](const Three<Entities>& stretch) {
        if (!relation.options.ordered) return Side::ours;
        return conflicts.decide(between(
            {.kind = Conflict::Kind::order,
             .entity = owner,
             .role = Role::relation,
             .type = relation.name,
             .field = std::string(side_name),
             .problem = cat(conflicts.address(owner), ": both sides reordered its ", relation.name,
                            " ", side_name, " ", conflicts.names(stretch.base)),
             .if_ours = "the order is " + conflicts.names(stretch.ours),
             .if_theirs = "the order is " + conflicts.names(stretch.theirs)},
            stretch.map([](const Entities& list) { return std::optional(list_of(list)); })));
    });
}

} // namespace stele::detail
