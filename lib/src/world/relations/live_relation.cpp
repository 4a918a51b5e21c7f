#include "world/relations/live_relation.hpp"

#include "world/relations/relation_mask.hpp"

namespace stele::detail {

LiveRelation::LiveRelation(const SchemaEntry& entry, Context world_context, const AspectData& main,
                           Observers& listeners, RelationMask& masks)
    : LiveType(entry, world_context), main_(main), observers_(listeners), masks_(masks),
      lists_(options().exclusive, objects.size(), objects.alignment()),
      pages_(make_shape(SectionKind::pairs, {declared})) {}

STELE_DETAIL_NOINLINE void LiveRelation::report(Happening happening, Entity source, Entity target,
                                                const std::byte* payload) {
    const EventLog::Entry event{
        this, source, target, happening, {payload, payload == nullptr ? 0 : objects.size()}};
    for (LiveReader* reader : readers_) reader->push(event);
    if (observers_.watch(Hook::pair, *this)) observers_.post(event);
    if (!objects.pooled() || happening == Happening::changed) return;
    happening == Happening::added ? PayloadPool::retain(payload) : PayloadPool::release(payload);
}

STELE_DETAIL_NOINLINE void LiveRelation::mark_ends(std::uint32_t source, Entity target,
                                                   const Link& link) {
    masks_.set(source, bit_);
    if (link.previous != PairHead::detached) masks_.set(target.index(), bit_);
}

void LiveRelation::set_mask_bit(std::uint64_t bit) {
    if (std::exchange(bit_, bit) == bit || bit == 0 || size_ == 0) return;
    lists_.each_slot([&](std::uint32_t source) {
        const PairList list = lists_.list(source);
        for (std::uint32_t i = 0; i < list.size; ++i) {
            mark_ends(source, list.targets[i], list.links[i]);
        }
    });
}

void LiveRelation::require_editable(Entity source, const LockState& lock) const {
    if (sharers != 0) {
        misuse(
            cat("cannot edit ", name(), " of ", source, " while the relation is shared; use set"));
    }
    if (!readers_.empty() && lock.mode == LockMode::parallel) {
        misuse(cat("cannot edit ", name(), " of ", source,
                   " while par_each runs, since it has readers; set it through a JobCommands&"));
    }
}

void LiveRelation::edited(Entity source, Entity target) {
    pages_.touch_referenced(source.index(), target);
    for (LiveReader* reader : readers_) reader->push({this, source, target, Happening::changed});
}

STELE_DETAIL_INLINE void LiveRelation::attach(std::uint32_t source, Entity target, Link& link,
                                              std::uint32_t next) {
    std::uint32_t previous = 0;
    if (next != 0) {
        previous = std::exchange(lists_.link(next, target).previous, source);
        pages_.touch(next, target);
    }
    sources_.edit(target.index(), [&](SourceList& list) {
        if (next == 0) previous = std::exchange(list.last, source);
        if (previous == 0) list.first = source;
        ++list.size;
    });
    link = {previous, next};
    ranks_.attach(target.index(), source, next);
    if (previous != 0) lists_.link(previous, target).next = source;
    pages_.touch(source, target);
}

STELE_DETAIL_INLINE void LiveRelation::detach(std::uint32_t source, Entity target, Link& link) {
    pages_.touch(source, target);
    const std::uint32_t previous = link.previous;
    const std::uint32_t next = link.next;
    if (previous == PairHead::detached) return;
    link = {PairHead::detached, 0};
    if (previous == 0 && next == 0) return sources_.remove_only(target.index(), source);
    ranks_.detach(target.index(), source);
    if (previous != 0) lists_.link(previous, target).next = next;
    if (next != 0) {
        lists_.link(next, target).previous = previous;
        pages_.touch(next, target);
    }
    sources_.edit(target.index(), [&](SourceList& list) {
        if (previous == 0) list.first = next;
        if (next == 0) list.last = previous;
        --list.size;
    });
}

STELE_DETAIL_NOINLINE void LiveRelation::link_last(std::uint32_t source, Entity target,
                                                   Link& link) {
    attach(source, target, link, 0);
}

STELE_DETAIL_NOINLINE void LiveRelation::unlink(std::uint32_t source, Entity target, Link link) {
    detach(source, target, link);
}

STELE_DETAIL_NOINLINE void LiveRelation::relink(std::uint32_t source, Entity from, Entity to,
                                                Link& link) {
    detach(source, from, link);
    attach(source, to, link, 0);
}

void LiveRelation::add(Entity source, Entity target, const void* payload) {
    // A spawn has put the marker there before the first pair.
    if (const Location at = aspect->find(source); columns[at.table] == nullptr) {
        aspect_of(*this).toggle(source, at, *this);
    } else if (lists_.exclusive()) {
        drop_pairs(source, Happening::replaced);
    }
    const FoundPair pair = lists_.push(source.index(), target);
    copy_small(pair.payload, payload, objects.size());
    attach(source.index(), target, *pair.link, 0);
    ++size_;
    if (bit_ != 0) mark_ends(source.index(), target, *pair.link);
    if (watched()) report(Happening::added, source, target, pair.payload);
}

void LiveRelation::overwrite(Entity source, Entity target, const FoundPair& pair,
                             const void* payload) {
    if (objects.size() == 0) return;
    objects.copy_payload(pair.payload, payload);
    touch(source, target);
    if (watched()) report(Happening::changed, source, target, nullptr);
}

void LiveRelation::remove(Entity source, Entity target, const FoundPair& pair, Happening why) {
    if (watched()) report(why, source, target, pair.payload);
    detach(source.index(), target, *pair.link);
    --size_;
    if (pages_.marks_pairs(source.index()) && !options().ordered) [[unlikely]] {
        // The last pair is about to move.
        const PairList list = lists_.list(source.index());
        touch(source, list.targets[list.size - 1]);
    }
    const bool emptied = lists_.erase(source.index(), pair.position, options().ordered);
    if (emptied) aspect_of(*this).toggle(source, aspect->find(source), *this);
}

void LiveRelation::clean_up_sources(Entity target) {
    lists_.count_change();
    std::uint32_t slot = sources_.get(target.index()).first;
    if (policy_for(false) != Cleanup::release) {
        sources_.clear(target.index());
        ranks_.forget(target.index());
        while (slot != 0) {
            pages_.touch(slot, target);
            slot = std::exchange(lists_.link(slot, target), {PairHead::detached, 0}).next;
        }
    }
    while (slot != 0) {
        const Entity source = entity_at(slot);
        const FoundPair pair = lists_.find(slot, target);
        slot = pair.link->next;
        if (policy_for(source.is_local()) == Cleanup::release) {
            remove(source, target, pair, Happening::target_despawned);
        } else {
            detach(source.index(), target, *pair.link);
        }
    }
}

void LiveRelation::remove_targets(Entity source) {
    aspect_of(*this).toggle(source, aspect->find(source), *this);
    drop_pairs(source, Happening::removed);
}

void LiveRelation::drop_pairs(Entity source, Happening why) {
    lists_.settle_list(source.index());
    const PairList list = lists_.list(source.index());
    if (list.size == 0) return;
    for (std::uint32_t i = 0; i < list.size; ++i) {
        if (watched()) {
            const bool orphan = options().on_target_despawn == Cleanup::cascade &&
                                list.links[i].previous == PairHead::detached;
            report(orphan ? Happening::target_despawned : why, source, list.targets[i],
                   list.payloads + i * objects.size());
        }
        detach(source.index(), list.targets[i], list.links[i]);
        --size_;
    }
    lists_.clear(source.index());
}

void LiveRelation::move(Entity source, Entity target, const Placement& placement) {
    const FoundPair pair = lists_.known(source.index(), target);
    if (placement.in_sources && pair.link->previous != PairHead::detached) {
        lists_.count_change();
        ++source_moves_.make<std::uint32_t>(target.index());
        detach(source.index(), target, *pair.link);
        const auto step = [&](std::uint32_t slot, bool forward) {
            const Link& link = lists_.link(slot, target);
            return forward ? link.next : link.previous;
        };
        const std::uint32_t next =
            ranks_.at(target.index(), sources_.get(target.index()), *placement.in_sources, step);
        attach(source.index(), target, *pair.link, next);
    }
    if (placement.in_targets) {
        lists_.move(source.index(), pair.position, *placement.in_targets);
        touch(source, target);
    }
}

void LiveRelation::swap_pairs(LiveRelation& other) {
    lists_.swap_lists(other.lists_);
    std::swap(sources_, other.sources_);
    std::swap(ranks_, other.ranks_);
    std::swap(size_, other.size_);
    std::swap(bit_, other.bit_);
    ++rebuilds_;
}

void LiveRelation::swap_contents(LiveType& other) {
    LiveType::swap_contents(other);
    swap_pairs(relation_of(other));
    std::swap(pages_, relation_of(other).pages_);
    std::swap(readers_, relation_of(other).readers_);
}

Result<void> LiveRelation::check_targets(Entity source) const {
    if (!alive(source) || !in_table_of(source)) {
        return invalid(name(), " of ", source, ": the source is not in a table of sources");
    }
    const PairList list = pairs(source);
    for (std::uint32_t i = 0; i < list.size; ++i) {
        const Entity target = list.targets[i];
        const auto fault = [&](std::string_view problem) {
            return invalid(name(), " of ", source, " to ", target, ": ", problem);
        };
        const FoundPair pair = find(source, target);
        if (!target || pair.link == nullptr || pair.position != i) {
            return fault("it cannot be found");
        }
        if (source == target && !options().allow_self) return fault("it is its own target");
        if (alive(target) == (pair.link->previous == PairHead::detached)) {
            return fault("it is wrong about whether its target lives");
        }
        if (!alive(target) && options().on_target_despawn != Cleanup::ignore) {
            return fault("the target is dead");
        }
    }
    return {};
}

Result<std::size_t> LiveRelation::check_sources(std::uint32_t slot) const {
    const SourceList list = sources_.get(slot);
    if (list.first == 0 && list.last == 0 && list.size == 0) return 0;
    const Entity target = entity_at(slot);
    std::uint32_t last = 0;
    std::uint32_t count = 0;
    for (std::uint32_t at = list.first; at != 0 && count <= list.size; ++count) {
        const Link* link = find(at, target).link;
        if (link == nullptr || link->previous != last) {
            return invalid("the ", name(), " sources of ", target, " break at slot ", at);
        }
        last = std::exchange(at, link->next);
    }
    if (!alive(target) || count != list.size || last != list.last) {
        return invalid("the ", name(), " sources of ", target, " have the wrong size or end");
    }
    return count;
}

Result<void> LiveRelation::check() const {
    lists_.settle();
    Result<void> outcome;
    std::size_t marked = 0;
    for (const TableData* table : aspect->ordered) {
        if (columns[table->id] != nullptr) marked += table->size;
    }
    std::size_t pair_count = 0;
    std::size_t attached = 0;
    lists_.each_slot([&](std::uint32_t slot) {
        const PairList list = lists_.list(slot);
        if (!outcome) return;
        outcome = check_targets(entity_at(slot));
        --marked;
        pair_count += list.size;
        for (std::uint32_t i = 0; i < list.size; ++i) attached += alive(list.targets[i]) ? 1U : 0U;
    });
    sources_.each_index([&](std::uint32_t slot) {
        if (!outcome) return;
        const Result<std::size_t> listed = check_sources(slot);
        if (listed) {
            attached -= *listed;
        } else {
            outcome = listed.error();
        }
    });
    STELE_TRY(outcome);
    if (marked != 0) return invalid("a table of ", name(), " sources has an entity with no pair");
    if (pair_count != size_ || attached != 0) {
        return invalid("the two sides of ", name(), " and its size disagree");
    }
    return {};
}

} // namespace stele::detail
