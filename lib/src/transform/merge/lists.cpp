#include "transform/merge/values.hpp"

#include "snapshot/pages/values.hpp"
#include "transform/merge/nested_lists.hpp"

#include <algorithm>
#include <iterator>
#include <list>
#include <unordered_set>

namespace stele::detail {
namespace {

/// How many more there are of each element, by its fingerprint.
using Counts = std::unordered_map<std::uint64_t, std::ptrdiff_t>;

void add_counts(Counts& counts, const ListView& items, std::ptrdiff_t each) {
    for (const Value& item : items) counts[fingerprint(item)] += each;
}

/// What one side did to each element of the base, and before it. What replaces a stretch counts as
/// inserted after it.
class SideEdits {
  public:
    SideEdits(const ListView& base, const ListView& side, const ListAligner& aligner)
        : base_(base), side_(side), edits_(aligner.edits_to(side)) {}

    [[nodiscard]] bool has_hidden_move(const ListAligner& aligner) const {
        return aligner.has_hidden_move(side_, edits_);
    }
    [[nodiscard]] std::size_t edit_count() const { return edits_.size(); }
    /// The first index from `i` on that is in an edit or at its end; else the base's size.
    [[nodiscard]] std::size_t next_touched(std::size_t i) const {
        const auto found = ending_from(i);
        return std::max(i, found == edits_.end() ? base_.size() : found->old_first);
    }
    /// Nothing where it is gone.
    [[nodiscard]] std::optional<Value> kept(std::size_t i) const {
        const auto found = ending_from(i + 1);
        if (found == edits_.end() || i < found->old_first) return base_[i];
        if (!found->in_place) return std::nullopt;
        return side_[found->new_first + i - found->old_first];
    }
    /// For one that is gone: what took the place of its stretch.
    [[nodiscard]] ListView replaced_by(std::size_t i) const {
        return items_of(*ending_from(i + 1));
    }
    /// `i` may be the base's size.
    [[nodiscard]] ListView inserted(std::size_t i) const {
        const auto found = insert_at(i);
        return found == edits_.end() ? ListView() : items_of(*found);
    }
    /// Where the stretch starts that the insert at `i` replaces.
    [[nodiscard]] std::size_t replaced_from(std::size_t i) const { return insert_at(i)->old_first; }
    /// Undoes the insert at `i`, and so brings back what it replaced.
    void undo_insert(std::size_t i) { edits_.erase(insert_at(i)); }

    [[nodiscard]] Counts gains() const {
        Counts counts;
        for (const ListEdit& edit : edits_) {
            add_counts(counts, base_.part(edit.old_first, edit.old_end), -1);
            add_counts(counts, items_of(edit), 1);
        }
        return counts;
    }

  private:
    using Edits = std::vector<ListEdit>;

    [[nodiscard]] ListView items_of(const ListEdit& edit) const {
        return side_.part(edit.new_first, edit.new_end);
    }
    /// The first that ends at `i` or later.
    [[nodiscard]] Edits::const_iterator ending_from(std::size_t i) const {
        return std::ranges::lower_bound(edits_, i, {}, &Hunk::old_end);
    }
    [[nodiscard]] Edits::const_iterator insert_at(std::size_t i) const {
        auto found = ending_from(i);
        if (found != edits_.end() && found->in_place) ++found;
        return found != edits_.end() && found->old_end == i ? found : edits_.end();
    }

    const ListView& base_;
    const ListView& side_;
    Edits edits_;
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

/// Merges lists by what each side inserted, removed and edited.
class ListMerger {
  public:
    ListMerger(const Type& type, const Lists& lists, const ListAligner& aligner,
               MergeElement element)
        : type_(type), lists_(lists), base_(lists.base), aligner_(aligner), element_(element),
          ours_(base_, lists.ours, aligner), theirs_(base_, lists.theirs, aligner) {}

    [[nodiscard]] bool has_scattered_edits() const {
        return std::max(ours_.edit_count(), theirs_.edit_count()) > 1;
    }

    std::optional<Value> merge(ChooseInsert choose) {
        if (ours_.has_hidden_move(aligner_) || theirs_.has_hidden_move(aligner_)) {
            return std::nullopt;
        }
        std::vector<std::size_t> disputed;
        for (std::size_t i = next_touched(0);; i = next_touched(i + 1)) {
            const ListView ours = ours_.inserted(i);
            const ListView theirs = theirs_.inserted(i);
            if (!ours.empty() && !theirs.empty() && ours != theirs) disputed.push_back(i);
            if (i == base_.size()) break;
            if (overlap(base_, ours_, theirs_, i) || overlap(base_, theirs_, ours_, i)) {
                return std::nullopt;
            }
        }
        Three<Counts> gains{{}, ours_.gains(), theirs_.gains()};
        Counts merged_gains;
        Value merged = build(merged_gains);
        if (multiplies(gains, std::move(merged_gains))) return std::nullopt;
        if (std::ranges::any_of(disputed, [&](std::size_t i) { return has_moved_to(i, gains); })) {
            const Values whole = lists_.map([&](const ListView& list) { return joined(list, {}); });
            const std::optional<Side> chosen = choose(std::nullopt, whole);
            return chosen ? whole[*chosen] : merged;
        }
        bool undone = false;
        for (const std::size_t i : disputed) {
            const std::size_t first = std::min(ours_.replaced_from(i), theirs_.replaced_from(i));
            const std::optional<Side> chosen = choose(first, stretches(first, i));
            if (chosen) edits_of(other_than(*chosen)).undo_insert(i);
            undone = undone || chosen;
        }
        Counts unused;
        return undone ? build(unused) : std::move(merged);
    }

  private:
    SideEdits& edits_of(Side side) { return side == Side::ours ? ours_ : theirs_; }

    [[nodiscard]] std::size_t next_touched(std::size_t i) const {
        return std::min(ours_.next_touched(i), theirs_.next_touched(i));
    }

    /// With every insert that has not been undone. Counts what it has gained on the base.
    Value build(Counts& gains) {
        ListBuilder items(type_);
        const auto insert = [&](const ListView& fresh) {
            add_counts(gains, fresh, 1);
            items.append(fresh);
        };
        for (std::size_t done = 0;;) {
            const std::size_t i = next_touched(done);
            items.append(base_.part(done, i));
            insert_both(ours_.inserted(i), theirs_.inserted(i), insert);
            if (i == base_.size()) return items.finish();
            --gains[fingerprint(base_[i])];
            if (const Values kept{base_[i], ours_.kept(i), theirs_.kept(i)};
                kept.ours && kept.theirs) {
                const std::optional<Value>* agreed = kept.agreed();
                if (agreed == nullptr && !elements_.contains(i)) elements_[i] = element_(i, kept);
                insert(ListView(std::span(agreed != nullptr ? &**agreed : &elements_[i], 1)));
            }
            done = i + 1;
        }
    }

    /// A move is a removal and an insert. So it would double what both moved, and bring back what
    /// the other side removed. The counts are what each list has gained on the base.
    bool multiplies(Three<Counts>& sides, Counts merged) const {
        for (const Side side : both_sides) {
            for (const auto& [item, gain] : sides[side]) merged.try_emplace(item);
        }
        std::erase_if(merged, [&](const auto& entry) {
            const std::ptrdiff_t ours = sides.ours[entry.first];
            const std::ptrdiff_t theirs = sides.theirs[entry.first];
            return entry.second <= std::max(ours + theirs, std::min(ours, theirs));
        });
        return !merged.empty() && std::ranges::any_of(base_, [&](const Value& item) {
            return merged.contains(fingerprint(item)) && !aligner_.is_blank(item);
        });
    }

    /// Whether an insert at `i` has an element that was moved there, which undoing it would lose.
    bool has_moved_to(std::size_t i, Three<Counts>& gains) {
        return std::ranges::any_of(both_sides, [&](Side side) {
            return std::ranges::any_of(edits_of(side).inserted(i), [&](const Value& item) {
                return gains[side][fingerprint(item)] <= 0 && !aligner_.is_blank(item);
            });
        });
    }

    [[nodiscard]] std::optional<Value> joined(const ListView& start, const ListView& rest) const {
        ListBuilder items(type_);
        items.append(start);
        items.append(rest);
        return items.finish();
    }

    /// What each list has for the base's elements from `first`, up to and with the inserts at `i`.
    Values stretches(std::size_t first, std::size_t i) {
        Values values;
        if (first != i) values.base = joined(base_.part(first, i), {});
        for (const Side side : both_sides) {
            const SideEdits& edits = edits_of(side);
            values[side] = joined(base_.part(first, edits.replaced_from(i)), edits.inserted(i));
        }
        return values;
    }

    const Type& type_;
    const Lists& lists_;
    const ListView& base_;
    const ListAligner& aligner_;
    MergeElement element_;
    SideEdits ours_;
    SideEdits theirs_;
    /// Those that both sides changed, so that a second build raises no conflict again.
    std::map<std::size_t, Value> elements_;
};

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

bool has_painted_moves(const Type& element, const ListView& base, const ListView& side) {
    const ListAligner aligner(element, base);
    return aligner.is_nested() && aligner.has_hidden_move(side, aligner.edits_to(side));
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

std::optional<Value> merge_list(const Type& type, const Lists& lists, MergeElement element,
                                ChooseInsert choose) {
    const ListView& base = lists.base;
    const ListAligner aligner(type, base);
    const bool repeats = !aligner.is_nested() && has_repeats(base);
    for (const Side side : both_sides) {
        if (repeats && lists[side].size() == base.size()) {
            return paint_over(type, base, lists[side], lists[other_than(side)]);
        }
    }
    ListMerger merger(type, lists, aligner, element);
    // Numbers that came or went in several places are most likely the columns of a grid.
    if (repeats && is_cell(base[0]) && merger.has_scattered_edits()) return std::nullopt;
    return merger.merge(choose);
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
        // Only the first few are named, so start near where the orders part.
        const auto same =
            std::ranges::mismatch(stretch.ours, stretch.theirs).in1 - stretch.ours.begin();
        const auto effect = [&](const Entities& list) {
            return same < 4 ? "the order is " + conflicts.names(list)
                            : "the order is ..., " +
                                  conflicts.names({list.begin() + same - 1, list.end()});
        };
        return conflicts.decide(between(
            {.kind = Conflict::Kind::order,
             .entity = owner,
             .role = Role::relation,
             .type = relation.name,
             .field = std::string(side_name),
             .problem = cat(conflicts.address(owner), ": both sides reordered its ", relation.name,
                            " ", side_name, " ", conflicts.names(stretch.base)),
             .if_ours = effect(stretch.ours),
             .if_theirs = effect(stretch.theirs)},
            stretch.map([](const Entities& list) { return std::optional(list_of(list)); })));
    });
}

} // namespace stele::detail
