#include "world/live_relation.hpp"

#include "world/core.hpp"

namespace stele::detail {

LiveRelation::LiveRelation(const SchemaEntry& entry, Core& core)
    : LiveType(entry), core_(core), main_(*core.main),
      lists_(options().exclusive, objects.size(), objects.alignment()),
      pages_(make_shape(SectionKind::pairs, {declared})) {
    if (objects.plan().binding.form == Form::packed) {
        misuse(cat("the run-time relation ", name(),
                   " has a string or list in its payload, which a world cannot hold"));
    }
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
        aspect_of(*this).toggle(source, *this);
    } else if (options().exclusive) {
        drop_pairs(source);
    }
    const PairList list = lists_.push(source.index(), target);
    const std::size_t last = list.size - 1;
    if (payload != nullptr) {
        copy_bytes(list.payloads + last * objects.size(), payload, objects.size());
    }
    attach(source.index(), target, list.links[last], 0);
    ++size_;
}

void LiveRelation::remove(Entity source, Entity target) {
    if (lists_.list(source.index()).size == 1) aspect_of(*this).toggle(source, *this);
    const Found pair = find(source.index(), target);
    detach(source.index(), target, *pair.link);
    lists_.erase(source.index(), pair.position, options().ordered);
    --size_;
}

void LiveRelation::drop_pairs(Entity source) {
    const PairList list = lists_.list(source.index());
    for (std::uint32_t i = 0; i < list.size; ++i) {
        detach(source.index(), list.targets[i], list.links[i]);
    }
    size_ -= list.size;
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
        touch(source);
    }
}

} // namespace stele::detail
