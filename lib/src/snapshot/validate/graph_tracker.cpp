#include "snapshot/validate/graph_tracker.hpp"

#include "snapshot/pages/pair_pages.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace stele::detail {
namespace {

/// The ids of `from` that `to` does not have in the same row.
template <class Visit> void each_id_not_in(const Section* from, const Section* to, Visit visit) {
    if (from == nullptr || from->shape->kind > SectionKind::table) return;
    std::vector<Entity> others;
    Column::each_change(from->columns[0], column_of(to),
                        [&](std::uint32_t, const Range* own, const Range* other) {
                            others.clear();
                            each_head<Entity>(other, [&](Entity id) { others.push_back(id); });
                            std::size_t row = 0;
                            each_head<Entity>(own, [&](Entity id) {
                                if (row >= others.size() || others[row] != id) visit(id);
                                ++row;
                            });
                        });
}

std::pair<std::uint32_t, Entity> pair_key(const PairHead& pair) {
    return {pair.source.index(), pair.target};
}

/// The pairs in these leaves, by `pair_key`.
std::vector<PairHead> sorted_pairs(std::span<const Leaf* const> leaves) {
    std::vector<PairHead> pairs;
    for (const Leaf* leaf : leaves) {
        for (std::size_t i = 0; i < leaf->page->rows; ++i) pairs.push_back(pair_in(*leaf, i));
    }
    for (auto first = pairs.begin(), end = first; first != pairs.end(); first = end) {
        while (end != pairs.end() && end->source.index() == first->source.index()) ++end;
        if (end - first != 1) std::ranges::sort(first, end, {}, &PairHead::target);
    }
    return pairs;
}

/// The pairs that only one of two ranges has just so, by `pair_key`.
std::array<std::vector<PairHead>, 2> unshared_pairs(const Range* before, const Range* after) {
    const auto leaves = unshared_leaves(before, after);
    const std::vector<PairHead> old = sorted_pairs(leaves[0]);
    std::array<std::vector<PairHead>, 2> own;
    auto was = old.begin();
    for (const PairHead& pair : sorted_pairs(leaves[1])) {
        while (was != old.end() && pair_key(*was) < pair_key(pair)) own[0].push_back(*was++);
        if (was != old.end() && was->source == pair.source && was->target == pair.target &&
            was->previous == pair.previous) {
            ++was;
        } else {
            own[1].push_back(pair);
        }
    }
    own[0].insert(own[0].end(), was, old.end());
    return own;
}

} // namespace

/// What one step does to one relation.
struct GraphTracker::Change {
    Column before;
    Column after;
    /// Those that gained the marker or ceased to be sources, and the reverse. They must cancel.
    std::vector<Entity> surplus;
    std::vector<Entity> deficit;
    std::vector<Link> removed;
    /// Also the pairs whose predecessor was removed.
    std::vector<Link*> added;
};

GraphTracker::GraphTracker(const Schema& schema) {
    for (const Declaration* relation : schema.declarations(Role::relation)) {
        relations_[relation->name].options = relation->options;
    }
}

template <class T> T& GraphTracker::record(SlotMap<T>& map, std::uint32_t index) {
    T& found = map[index];
    if (!std::exchange(found.used, true)) ++records_;
    return found;
}

bool GraphTracker::alive(Entity entity) const {
    const Slot slot = slots_.get(entity.index());
    return slot.alive && slot.generation == entity.generation();
}

bool GraphTracker::is_past(Entity entity) const {
    return entity.generation() < slots_.get(entity.index()).generation;
}

bool GraphTracker::follow(const State& before, const State& after) {
    bool fine = true;
    std::map<Relation*, Change> changes;
    // Calls `visit` with the change to each relation whose marker or pairs a section holds.
    const auto each_relation = [&](const Shape& shape, const auto& visit) {
        for (const DeclarationRef& type : shape.types) {
            if (type->role != Role::relation) continue;
            const auto found = relations_.find(type->name);
            fine = fine && found != relations_.end() && found->second.options == type->options;
            if (fine) visit(changes[&found->second]);
        }
    };

    // All that leaves goes first, since a row that moves is one that leaves and one that comes.
    std::vector<Entity> vacated;
    each_section(before, after, [&](const Section* from, const Section* to) {
        const Shape& shape = *(from == nullptr ? to : from)->shape;
        if (shape.kind == SectionKind::pairs) {
            each_relation(shape, [&](Change& change) {
                if (from != nullptr) change.before = from->columns[0];
                if (to != nullptr) change.after = to->columns[0];
            });
        }
        each_id_not_in(from, to, [&](Entity id) {
            each_relation(shape, [&](Change& change) { change.deficit.push_back(id); });
            Slot& slot = slots_[id.index()];
            if (shape.aspect().empty()) {
                slot.generation = 0;
                slot.alive = false;
                vacated.push_back(id);
            } else {
                aspects_.find(shape.aspect())->second[id.index()].has_row = false;
                --slot.holds;
            }
        });
    });
    for (auto& [relation, change] : changes) fine = fine && remove_pairs(*relation, change);
    std::vector<Entity> held;
    for (const Entity id : vacated) {
        if (slots_.get(id.index()).holds != 0) held.push_back(id);
    }

    // The main aspect's tables sort first, so the living are known before any other aspect is read.
    each_section(before, after, [&](const Section* from, const Section* to) {
        each_id_not_in(to, from, [&](Entity id) {
            each_relation(*to->shape, [&](Change& change) { change.surplus.push_back(id); });
            fine = fine && add_row(*to->shape, id);
        });
    });
    fine = fine && std::ranges::all_of(held, [&](Entity id) { return alive(id); });
    for (const Entity id : vacated) {
        auto latest = detached_.upper_bound(Entity(id.index(), Entity::retired));
        if (latest != detached_.begin()) fine = fine && is_past(*--latest);
    }
    for (auto& [relation, change] : changes) fine = fine && add_pairs(*relation, change);
    return fine;
}

bool GraphTracker::add_row(const Shape& shape, Entity id) {
    const bool listed_free = shape.kind == SectionKind::free_slots;
    if (!id || id.is_local() || id.generation() == (listed_free ? 0 : Entity::retired)) {
        return false;
    }
    Slot& slot = record(slots_, id.index());
    if (shape.aspect().empty()) {
        if (slot.alive || slot.generation != 0) return false;
        slot.generation = id.generation();
        slot.alive = !listed_free;
        return true;
    }
    ++slot.holds;
    AspectSlot& own = record(aspects_[shape.types[0]->options.aspect], id.index());
    return alive(id) && !std::exchange(own.has_row, true);
}

bool GraphTracker::replace_range(Relation& relation, std::uint32_t index, const Range* before,
                                 const Range* after, Change& change) {
    const auto [gone, come] = unshared_pairs(before, after);
    std::vector<Link>& links = relation.ranges[index];
    const auto key = [](const Link& link) { return pair_key(link.pair); };
    // Lists the sources of these pairs that have no link.
    const auto list_absent = [&](std::span<const PairHead> pairs, std::vector<Entity>& out) {
        Entity last;
        for (const PairHead& pair : pairs) {
            if (std::exchange(last, pair.source) == pair.source) continue;
            const auto found =
                std::ranges::lower_bound(links, std::pair(last.index(), Entity()), {}, key);
            if (found == links.end() || found->pair.source != last) out.push_back(last);
        }
    };
    list_absent(come, change.deficit);

    if (!gone.empty()) {
        auto next = gone.begin();
        auto kept = std::ranges::lower_bound(links, pair_key(*next), {}, key);
        for (auto link = kept; link != links.end(); ++link) {
            if (next != gone.end() && key(*link) == pair_key(*next)) {
                change.removed.push_back(*link);
                ++next;
            } else {
                *kept++ = *link;
            }
        }
        links.erase(kept, links.end());
    }

    // They are merged in from the back.
    std::size_t old_end = links.size();
    links.resize(links.size() + come.size());
    std::vector<std::size_t> places(come.size());
    for (std::size_t left = come.size(); left != 0; --left) {
        for (; old_end != 0 && pair_key(come[left - 1]) < key(links[old_end - 1]); --old_end) {
            links[old_end + left - 1] = links[old_end - 1];
        }
        places[left - 1] = old_end + left - 1;
        links[places[left - 1]] = {come[left - 1]};
    }
    // Neighbours in one slot are of one entity, which may have several targets, and each once.
    const auto can_adjoin = [&](const PairHead& a, const PairHead& b) {
        return a.source.index() != b.source.index() ||
               (a.source == b.source && a.target != b.target && !relation.options.exclusive);
    };
    for (const std::size_t place : places) {
        const PairHead& pair = links[place].pair;
        if (place != 0 && !can_adjoin(links[place - 1].pair, pair)) return false;
        if (place + 1 != links.size() && !can_adjoin(pair, links[place + 1].pair)) return false;
        change.added.push_back(&links[place]);
    }
    list_absent(gone, change.surplus);
    if (links.empty()) relation.ranges.erase(index);
    return true;
}

bool GraphTracker::remove_pairs(Relation& relation, Change& change) {
    bool fine = true;
    Column::each_change(change.before, change.after,
                        [&](std::uint32_t index, const Range* before, const Range* after) {
                            fine = fine && replace_range(relation, index, before, after, change);
                        });
    if (!fine) return false;
    for (const Link& link : change.removed) {
        const Entity target = link.pair.target;
        if (link.pair.previous == PairHead::detached) {
            detached_.erase(detached_.find(target));
            continue;
        }
        --slots_[target.index()].holds;
        if (link.pair.previous == 0) relation.lists[target.index()].first = 0;
        if (Link* previous = relation.find(link.pair.previous, target)) previous->next = 0;
        if (Link* next = relation.find(link.next, target); next != nullptr && next->rank != 0) {
            next->rank = 0;
            --slots_[target.index()].holds;
            change.added.push_back(next);
        }
    }
    return true;
}

bool GraphTracker::add_pairs(Relation& relation, Change& change) {
    std::ranges::sort(change.surplus);
    std::ranges::sort(change.deficit);
    if (change.surplus != change.deficit) return false;
    for (const Link* link : change.added) {
        const auto& [source, target, previous] = link->pair;
        if (source == target && !relation.options.allow_self) return false;
        if (previous == PairHead::detached) {
            if (relation.options.on_target_despawn != Cleanup::ignore) return false;
            if (!is_past(target)) return false;
            detached_.insert(target);
            continue;
        }
        if (!alive(target)) return false;
        ++slots_[target.index()].holds;
        Link* before = relation.find(previous, target);
        if (previous != 0 && before == nullptr) return false;
        std::uint32_t& way_in =
            previous == 0 ? record(relation.lists, target.index()).first : before->next;
        if (std::exchange(way_in, source.index()) != 0) return false;
    }
    const auto settled = [](const Link* link) {
        return link->rank != 0 || link->pair.previous == PairHead::detached;
    };
    for (Link* link : change.added) {
        if (!settled(link) && !relation.rank_from(*link)) return false;
    }
    // A loop of nothing but new pairs has no start to be ranked from.
    return std::ranges::all_of(change.added, settled);
}

GraphTracker::Link* GraphTracker::Relation::find(std::uint32_t source, Entity target) {
    const auto range =
        source == 0 ? ranges.end() : ranges.find(static_cast<std::uint32_t>(source / page_rows));
    if (range == ranges.end()) return nullptr;
    const auto key = [](const Link& link) { return pair_key(link.pair); };
    const auto found = std::ranges::lower_bound(range->second, std::pair(source, target), {}, key);
    return found != range->second.end() && key(*found) == std::pair(source, target) ? &*found
                                                                                    : nullptr;
}

/// Ranks the run of unranked pairs that opens with `start`, if one does: between its neighbours, or
/// with the whole list when they leave no room. False when it is in a loop.
bool GraphTracker::Relation::rank_from(Link& start) {
    // A list starts in the middle and is widely spaced, which leaves room at its ends and within.
    constexpr std::uint64_t middle = std::uint64_t{1} << 63;
    constexpr std::uint64_t spacing = std::uint64_t{1} << 31;
    const Entity target = start.pair.target;
    const auto spread = [&](Link* link, const Link* end, std::uint64_t rank, std::uint64_t step) {
        for (; link != end; link = find(link->next, target)) link->rank = rank += step;
    };
    const Link* before = find(start.pair.previous, target);
    if (before != nullptr && before->rank == 0) return true;
    std::uint64_t gaps = 1;
    const Link* end = &start;
    for (; end != nullptr && end->rank == 0; end = find(end->next, target)) ++gaps;
    const std::uint64_t high = end == nullptr ? ~std::uint64_t{0} : end->rank;
    const std::uint64_t low = before != nullptr ? before->rank
                              : end == nullptr  ? middle
                                                : high - std::min(high, gaps * spacing);
    if (low < high && high - low >= gaps) {
        spread(&start, end, low, std::min(spacing, (high - low) / gaps));
    } else {
        spread(find(lists.get(target.index()).first, target), nullptr, middle, spacing);
    }
    return start.rank != 0;
}

} // namespace stele::detail
