#include "world/live_relation.hpp"

#include "world/core.hpp"

namespace stele::detail {

LiveRelation::LiveRelation(const SchemaEntry& entry, Core& owner)
    : LiveType(entry, owner), main_(*owner.main),
      lists_(options().exclusive, objects.size(), objects.alignment()),
      pages_(make_shape(SectionKind::pairs, {declared})) {}

STELE_DETAIL_INLINE bool LiveRelation::watched() const {
    return !readers_.empty() || core.observers.watch(Hook::pair, *this);
}

STELE_DETAIL_APART void LiveRelation::report(Happening happening, Entity source, Entity target,
                                             const std::byte* payload) {
    const EventLog::Entry event{
        this, source, target, happening, {payload, payload == nullptr ? 0 : objects.size()}};
    for (LiveReader* reader : readers_) reader->push(event);
    if (core.observers.watch(Hook::pair, *this)) core.observers.post(event);
}

STELE_DETAIL_APART void LiveRelation::note_ends(std::uint32_t source, Entity target,
                                                const Link& link) {
    core.involvement.note(source, bit_);
    if (link.previous != PairHead::detached) core.involvement.note(target.index(), bit_);
}

void LiveRelation::take_bit(std::uint64_t bit) {
    if (std::exchange(bit_, bit) == bit || bit == 0 || size_ == 0) return;
    lists_.each_slot([&](std::uint32_t source) {
        const PairList list = lists_.list(source);
        for (std::uint32_t i = 0; i < list.size; ++i) {
            note_ends(source, list.targets[i], list.links[i]);
        }
    });
}

void LiveRelation::require_editable(Entity source) const {
    if (sharers != 0) {
        misuse(
            cat("cannot edit ", name(), " of ", source, " while the relation is shared; use set"));
    }
    if (!readers_.empty() && core.mode == Mode::parallel) {
        misuse(cat("cannot edit ", name(), " of ", source,
                   " while par_each runs, since it has readers; set it through a JobCommands&"));
    }
}

void LiveRelation::edited(Entity source, Entity target) {
    pages_.touch_referenced(source.index());
    for (LiveReader* reader : readers_) reader->push({this, source, target, Happening::changed});
}

STELE_DETAIL_INLINE void LiveRelation::attach(std::uint32_t source, Entity target, Link& link,
                                              std::uint32_t next) {
    SourceList& list = sources_[target.index()];
    std::uint32_t& backward = next == 0 ? list.last : lists_.known(next, target).link->previous;
    const std::uint32_t previous = std::exchange(backward, source);
    link = {previous, next};
    (previous == 0 ? list.first : lists_.known(previous, target).link->next) = source;
    ++list.size;
    pages_.touch(source);
    if (next != 0) pages_.touch(next);
}

STELE_DETAIL_INLINE void LiveRelation::detach(std::uint32_t source, Entity target, Link& link) {
    pages_.touch(source);
    const auto [previous, next] = std::exchange(link, {PairHead::detached, 0});
    if (previous == PairHead::detached) return;
    SourceList& list = sources_[target.index()];
    if (previous == 0 && next == 0) {
        // The list is not read, so nothing waits for its memory.
        list = {};
        return;
    }
    (previous == 0 ? list.first : lists_.known(previous, target).link->next) = next;
    (next == 0 ? list.last : lists_.known(next, target).link->previous) = previous;
    --list.size;
    if (next != 0) pages_.touch(next);
}

void LiveRelation::add(Entity source, Entity target, const void* payload) {
    // A spawn has put the marker there before the first pair.
    if (const Location at = aspect->find(source); columns[at.table] == nullptr) {
        aspect_of(*this).toggle(source, at, *this);
    } else if (lists_.exclusive()) {
        drop_pairs(source, Happening::replaced);
    }
    const Found pair = lists_.push(source.index(), target);
    copy_small(pair.payload, payload, objects.size());
    attach(source.index(), target, *pair.link, 0);
    ++size_;
    if (bit_ != 0) note_ends(source.index(), target, *pair.link);
    if (watched()) report(Happening::added, source, target, pair.payload);
}

void LiveRelation::overwrite(Entity source, Entity target, const Found& pair, const void* payload) {
    if (objects.size() == 0) return;
    copy_bytes(pair.payload, payload, objects.size());
    pages_.touch(source.index());
    if (watched()) report(Happening::changed, source, target, nullptr);
}

void LiveRelation::remove(Entity source, Entity target, const Found& pair, Happening why,
                          bool lazily) {
    if (watched()) report(why, source, target, pair.payload);
    detach(source.index(), target, *pair.link);
    --size_;
    const bool emptied = lazily && options().ordered
                             ? lists_.erase_lazily(source.index(), pair.position)
                             : lists_.erase(source.index(), pair.position, options().ordered);
    if (emptied) aspect_of(*this).toggle(source, aspect->find(source), *this);
}

void LiveRelation::clean_up_sources(Entity target, bool lazily) {
    lists_.count_change();
    SourceList& list = sources_[target.index()];
    if (policy_for(false) != Cleanup::release) {
        for (std::uint32_t source = std::exchange(list, {}).first; source != 0;) {
            pages_.touch(source);
            source =
                std::exchange(*lists_.known(source, target).link, {PairHead::detached, 0}).next;
        }
    }
    while (list.first != 0) {
        const Entity source = tenant(list.first);
        if (policy_for(source.is_local()) == Cleanup::release) {
            remove(source, target, Happening::target_despawned, lazily);
        } else {
            detach(source.index(), target, *lists_.known(source.index(), target).link);
        }
    }
}

void LiveRelation::remove_targets(Entity source) {
    aspect_of(*this).toggle(source, aspect->find(source), *this);
    drop_pairs(source, Happening::removed);
}

void LiveRelation::drop_pairs(Entity source, Happening why) {
    const PairList list = lists_.list(source.index());
    if (list.size == 0) return;
    for (std::uint32_t i = 0; i < list.size; ++i) {
        if (!list.targets[i]) continue;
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
    const Found pair = find(source.index(), target);
    if (placement.in_sources && pair.link->previous != PairHead::detached) {
        lists_.count_change();
        ++source_moves_[target.index()];
        detach(source.index(), target, *pair.link);
        const SourceList list = sources_.get(target.index());
        std::uint32_t next = *placement.in_sources >= list.size ? 0 : list.first;
        for (std::size_t i = 0; next != 0 && i < *placement.in_sources; ++i) {
            next = find(next, target).link->next;
        }
        attach(source.index(), target, *pair.link, next);
    }
    if (placement.in_targets) {
        const std::size_t last = lists_.list(source.index()).size - 1;
        lists_.move(source.index(), pair.position,
                    static_cast<std::uint32_t>(std::min(*placement.in_targets, last)));
        pages_.touch(source.index());
    }
}

PairView view_of(const TypeData& relation) { return relation_of(relation).view(); }

std::uint32_t position_of(const TypeData& relation, Entity source, Entity target) {
    return relation_of(relation).find(source, target).position;
}

void begin_edit(TypeData& relation, Entity source, Entity target) {
    relation_of(relation).require_editable(source);
    relation_of(relation).edited(source, target);
}

} // namespace stele::detail
