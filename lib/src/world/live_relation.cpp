#include "world/live_relation.hpp"

#include "world/core.hpp"

namespace stele::detail {

LiveRelation::LiveRelation(const SchemaEntry& entry, Core& owner)
    : LiveType(entry, owner), main_(*owner.main),
      lists_(options().exclusive, objects.size(), objects.alignment()),
      pages_(make_shape(SectionKind::pairs, {declared})) {}

bool LiveRelation::watched() const {
    return !readers_.empty() || core.observers.watch(Hook::pair, *this);
}

void LiveRelation::report(Happening happening, Entity source, Entity target,
                          const std::byte* payload) {
    const EventLog::Entry event{
        this, source, target, happening, {payload, payload == nullptr ? 0 : objects.size()}};
    for (LiveReader* reader : readers_) reader->push(event);
    if (core.observers.watch(Hook::pair, *this)) core.observers.post(event);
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
    pages_.touch(source.index());
    for (LiveReader* reader : readers_) reader->push({this, source, target, Happening::changed});
}

LiveRelation::Found LiveRelation::find(std::uint32_t source, Entity target) const {
    const PairList list = lists_.list(source);
    const std::uint32_t position = lists_.find(source, list, target);
    if (position == list.size) return {};
    return {list.links + position, list.payloads + position * objects.size(), position};
}

void LiveRelation::attach(std::uint32_t source, Entity target, Link& link, std::uint32_t next) {
    SourceList& list = sources_[target.index()];
    std::uint32_t& backward = next == 0 ? list.last : find(next, target).link->previous;
    link = {backward, next};
    (backward == 0 ? list.first : find(backward, target).link->next) = source;
    backward = source;
    ++list.size;
    pages_.touch(source);
    if (next != 0) pages_.touch(next);
}

void LiveRelation::detach(std::uint32_t source, Entity target, Link& link) {
    pages_.touch(source);
    if (link.previous == PairHead::detached) return;
    SourceList& list = sources_[target.index()];
    (link.previous == 0 ? list.first : find(link.previous, target).link->next) = link.next;
    (link.next == 0 ? list.last : find(link.next, target).link->previous) = link.previous;
    --list.size;
    if (link.next != 0) pages_.touch(link.next);
    link = {PairHead::detached, 0};
}

void LiveRelation::add(Entity source, Entity target, const void* payload) {
    if (lists_.list(source.index()).size == 0) {
        // A spawn has put the marker there already.
        if (!in_table_of(source)) aspect_of(*this).toggle(source, *this);
    } else if (options().exclusive) {
        drop_pairs(source, Happening::replaced);
    }
    const PairList list = lists_.push(source.index(), target);
    const std::size_t last = list.size - 1;
    std::byte* kept = list.payloads + last * objects.size();
    copy_bytes(kept, payload, objects.size());
    attach(source.index(), target, list.links[last], 0);
    ++size_;
    if (watched()) report(Happening::added, source, target, kept);
}

void LiveRelation::overwrite(Entity source, Entity target, const Found& pair, const void* payload) {
    if (objects.size() == 0) return;
    copy_bytes(pair.payload, payload, objects.size());
    pages_.touch(source.index());
    if (watched()) report(Happening::changed, source, target, nullptr);
}

void LiveRelation::remove(Entity source, Entity target, Happening why, bool lazily) {
    const Found pair = find(source.index(), target);
    if (watched()) report(why, source, target, pair.payload);
    detach(source.index(), target, *pair.link);
    --size_;
    if (lists_.count(source.index()) == 1) {
        lists_.clear(source.index());
        aspect_of(*this).toggle(source, *this);
    } else if (!lazily || !options().ordered) {
        lists_.erase(source.index(), pair.position, options().ordered);
    } else if (lists_.erase_lazily(source.index(), pair.position)) {
        unswept_.push_back(source.index());
    }
}

void LiveRelation::sweep() {
    for (const std::uint32_t source : unswept_) lists_.sweep(source);
    unswept_.clear();
}

void LiveRelation::remove_targets(Entity source) {
    aspect_of(*this).toggle(source, *this);
    drop_pairs(source, Happening::removed);
}

void LiveRelation::drop_pairs(Entity source, Happening why) {
    const PairList list = lists_.list(source.index());
    if (list.size == 0) return;
    const bool cascades = options().on_target_despawn == Cleanup::cascade;
    for (std::uint32_t i = 0; i < list.size; ++i) {
        if (!list.targets[i]) continue;
        if (watched()) {
            const bool orphan = cascades && list.links[i].previous == PairHead::detached;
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

} // namespace stele::detail
