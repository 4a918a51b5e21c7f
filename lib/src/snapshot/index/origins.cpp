#include "snapshot/index/origins.hpp"

#include "snapshot/index/slot_index.hpp"

#include <set>

namespace stele::detail {
namespace {

auto erased_order(const OriginRange& range) {
    return std::tuple(range.stamp, range.first.generation(), range.first.index());
}

/// The first place after `first` that has another byte.
std::uint32_t end_of_run(const BigArray<std::uint8_t>& bytes, std::uint32_t first) {
    const std::uint64_t eight = bytes[first] * std::uint64_t{0x0101'0101'0101'0101};
    std::size_t end = first + 1;
    while (end + sizeof eight <= bytes.size() && load_as<std::uint64_t>(&bytes[end]) == eight) {
        end += sizeof eight;
    }
    while (end < bytes.size() && bytes[end] == bytes[first]) ++end;
    return static_cast<std::uint32_t>(end);
}

/// Who is alive, without the sorting or the index that a snapshot's own functions need.
OriginRanges living_ranges(const State& state) {
    // One more than each generation. It is a byte, so that the array stays in the cache, and the
    // generations that do not fit are in `high`.
    constexpr std::uint8_t in_high = 255;
    BigArray<std::uint8_t> after(dense_slots(state));
    BigArray<std::uint32_t> high;
    std::vector<Entity> beyond;
    const auto add_rare = [&](Entity id) {
        if (id.index() >= after.size()) return beyond.push_back(id);
        after[id.index()] = in_high;
        high.grow_to(after.size());
        high[id.index()] = id.generation();
    };
    for (const SectionRef& section : state.sections) {
        if (!section->shape->is_main_table()) continue;
        section->columns[0].each_page([&](const Page& page) {
            const std::span<std::uint8_t> slots(&after[0], after.size());
            const ByteView ids = page.fixed();
            for (std::size_t at = 0; at < ids.size(); at += sizeof(Entity)) {
                const auto id = load_as<Entity>(&ids[at]);
                if (id.index() < slots.size() && id.generation() < in_high - 1U) {
                    slots[id.index()] = static_cast<std::uint8_t>(id.generation() + 1);
                } else {
                    add_rare(id);
                }
            }
        });
    }
    OriginRanges ranges;
    for (std::uint32_t first = 1, end = 1; first < after.size(); first = end) {
        if (after[first] == in_high) {
            append_range(ranges, {{first, high[first]}});
            end = first + 1;
            continue;
        }
        end = end_of_run(after, first);
        if (after[first] != 0) ranges.push_back({{first, after[first] - 1U}, end - first});
    }
    std::ranges::sort(beyond);
    for (const Entity id : beyond) append_range(ranges, {id});
    return ranges;
}

const OriginRange* range_with(const OriginRanges& ranges, Entity entity) {
    const auto found = std::ranges::upper_bound(ranges, entity.index(), {}, &OriginRange::end);
    return found != ranges.end() && found->first.index() <= entity.index() &&
                   found->first.generation() == entity.generation()
               ? &*found
               : nullptr;
}

/// Each merge of a branch that is edited by hand, or generated, finds an entity under one more
/// stamp. The oldest and the newest are those that other files still have.
void drop_middle_stamps(OriginList& origins) {
    constexpr std::size_t kept_at_each_end = 2;
    if (origins.size() <= 2 * kept_at_each_end) return;
    origins.erase(origins.begin() + kept_at_each_end, origins.end() - kept_at_each_end);
}

class OriginSettler {
  public:
    OriginSettler(const Snapshot& snapshot, const Origins& known, Edited edited)
        : known_(known), edited_(edited), living_(living_ranges(state_of(snapshot))),
          settled_{.covers = snapshot.hash()} {}

    Origins run() {
        std::vector<std::uint32_t> slots;
        for (const auto& [id, origin, despawned] : known_.entries) {
            slots.push_back(id.index());
            if (origin.id == id || origin.is_migrated()) continue;
            contested_.insert(origin.id);
            slots.push_back(origin.id.index());
        }
        const OriginRanges special = single_slots(std::move(slots));
        each_stretch<3>({living_, known_.ranges, special},
                        [&](std::uint32_t first, std::uint32_t end, const auto& here) {
                            add_stretch(first, end, here[0], here[1], here[2] != nullptr);
                        });
        add_despawned();
        settled_.sort();
        return std::move(settled_);
    }

  private:
    [[nodiscard]] Origin new_origin(Entity id) const {
        return {*settled_.covers, id, edited_ == Edited::in_game};
    }

    void add_stretch(std::uint32_t first, std::uint32_t end, const OriginRange* living,
                     const OriginRange* old, bool special) {
        const bool stays = living != nullptr && old != nullptr &&
                           living->first.generation() == old->first.generation();
        if (old != nullptr && !stays) {
            const Origin gone = old->at(first);
            if (special) gone_.push_back({gone.id, gone});
            if (edited_ == Edited::by_hand) {
                settled_.erased.push_back({gone.id, end - first, false, gone.stamp});
            }
        }
        if (living == nullptr) return;
        const Entity id(first, living->first.generation());
        if (special) return add_entity(id);
        const Origin origin = stays ? old->at(first) : new_origin(id);
        append_range(settled_.ranges, {id, end - first, origin.spawned, origin.stamp});
    }

    void add_entity(Entity id) {
        OriginList origins;
        std::set<std::pair<std::uint64_t, Entity>> seen;
        for (const Origin& origin : known_.of(id)) {
            // Where one entity alone has had an id, a merge needs no second stamp to recognise it.
            const bool needed = origins.empty() || origin.spawned || contested_.contains(origin.id);
            if (needed && seen.insert(origin.key()).second) {
                origins.push_back(origin);
            }
        }
        if (origins.empty()) origins.push_back(new_origin(id));
        drop_middle_stamps(origins);
        const Origin& main = origins[0];
        if (origins.size() == 1 && main.id == id && (main.spawned || !contested_.contains(id))) {
            append_range(settled_.ranges, {id, 1, main.spawned, main.stamp});
        } else {
            for (const Origin& origin : origins) settled_.entries.push_back({id, origin});
        }
        listed_.merge(seen);
    }

    void add_despawned() {
        std::erase_if(gone_, [](const OriginEntry& entry) { return entry.origin.spawned; });
        for (const OriginEntry& entry : known_.entries) {
            if (!entry.despawned && range_with(living_, entry.id) != nullptr) continue;
            gone_.push_back(entry);
            if (!entry.despawned && edited_ == Edited::by_hand) {
                settled_.erased.push_back({entry.origin.id, 1, false, entry.origin.stamp});
            }
        }
        for (const OriginEntry& entry : gone_) {
            if (contested_.contains(entry.origin.id) && listed_.insert(entry.origin.key()).second) {
                settled_.entries.push_back({entry.id, entry.origin, true});
            }
        }
    }

    const Origins& known_;
    Edited edited_;
    OriginRanges living_;
    Origins settled_;
    /// The ids that renumbered entities had.
    std::set<Entity> contested_;
    std::set<std::pair<std::uint64_t, Entity>> listed_;
    std::vector<OriginEntry> gone_;
};

} // namespace

void append_range(OriginRanges& ranges, const OriginRange& range) {
    OriginRange* last = ranges.empty() ? nullptr : &ranges.back();
    if (last != nullptr && last->end() >= range.first.index() && last->stamp == range.stamp &&
        last->first.generation() == range.first.generation() && last->spawned == range.spawned) {
        last->count = std::max(last->end(), range.end()) - last->first.index();
    } else {
        ranges.push_back(range);
    }
}

OriginRanges single_slots(std::vector<std::uint32_t> slots) {
    std::ranges::sort(slots);
    OriginRanges ranges;
    for (const std::uint32_t slot : slots) {
        if (ranges.empty() || ranges.back().end() <= slot) ranges.push_back({{slot, 0}});
    }
    return ranges;
}

OriginList Origins::of(Entity entity) const {
    OriginList found;
    for (auto entry = std::ranges::lower_bound(entries, entity, {}, &OriginEntry::id);
         entry != entries.end() && entry->id == entity; ++entry) {
        if (!entry->despawned) found.push_back(entry->origin);
    }
    const OriginRange* range = found.empty() ? range_with(ranges, entity) : nullptr;
    if (range != nullptr) found.push_back(range->at(entity.index()));
    return found;
}

bool Origins::is_erased(const Origin& origin) const {
    const auto after = std::ranges::upper_bound(
        erased, erased_order({origin.id, 1, false, origin.stamp}), {}, erased_order);
    return after != erased.begin() && origin.id.index() < after[-1].end() &&
           after[-1].at(origin.id.index()).key() == origin.key();
}

void Origins::sort() {
    std::ranges::stable_sort(entries, {}, &OriginEntry::id);
    std::ranges::sort(erased, {}, erased_order);
    for (const OriginRange& range : std::exchange(erased, {})) append_range(erased, range);
}

Snapshot settle_origins(const Snapshot& snapshot, const Origins& known, Edited edited) {
    return with_origins(
        snapshot, std::make_shared<const Origins>(OriginSettler(snapshot, known, edited).run()));
}

Snapshot settle_origins(const Snapshot& snapshot, Edited edited) {
    if (has_all_origins(snapshot)) return snapshot;
    const Origins none;
    const OriginsRef& carried = carried_origins(snapshot);
    return settle_origins(snapshot, carried == nullptr ? none : *carried, edited);
}

} // namespace stele::detail
