// How a loop over a list of pairs finds out what its body did to that list.
#include <stele/pair_lists.hpp>

#include "world/relations/live_relation.hpp"

namespace stele {

using namespace detail;

namespace {

[[noreturn]] void refuse_changed(const LiveRelation& relation, std::string_view side,
                                 Entity owner) {
    misuse(cat("the ", relation.name(), " ", side, " of ", owner,
               " changed during a loop over them; a forward loop by iterator or callback may "
               "remove the pair that it is at, but for other changes "
               "hold world.lock() around the loop, or loop over a copy"));
}

} // namespace

WatchedTargets WatchedTargets::refreshed(Entity current) const {
    const PairList now = relation->pairs(source);
    const bool lost_current = current && !relation->has(source, current);
    const std::uint32_t lost = lost_current ? 1 : 0;
    if (now.size + lost != list.size || (now.size != 0 && now.version != list.version + lost)) {
        refuse_changed(*relation, "targets", source);
    }
    return {relation, lists, lists->changes(), source, now};
}

void Sources::Iterator::refresh() {
    const Link* link = relation_->find(source_, target_).link;
    const bool stays = link != nullptr && link->previous != PairHead::detached;
    const SourceList now = relation_->sources(target_);
    const std::uint32_t last = stays || next_ ? list_.last : previous_;
    if (now.size + (stays ? 0 : 1) != list_.size || now.last != last ||
        (now.size != 0 && relation_->reorderings(target_) != reorderings_) ||
        (stays && link->next != next_.index()) || (next_ && !relation_->has(next_, target_))) {
        refuse_changed(*relation_, "sources", target_);
    }
    list_ = now;
    changes_seen_ = relation_->changes();
}

void Sources::Iterator::step_to_next() {
    source_ = next_;
    if (!source_) return;
    const Link& link = *relation_->find(source_.index(), target_).link;
    previous_ = link.previous;
    next_ = relation_->entity_at(link.next);
}

Sources::Iterator& Sources::Iterator::operator++() {
    if (relation_->changes() != changes_seen_) refresh();
    step_to_next();
    return *this;
}

Sources::Iterator Sources::begin() const {
    Iterator first;
    first.relation_ = relation_;
    first.target_ = target_;
    first.list_ = relation_->sources(target_);
    first.reorderings_ = relation_->reorderings(target_);
    first.changes_seen_ = relation_->changes();
    first.next_ = relation_->entity_at(first.list_.first);
    first.step_to_next();
    return first;
}

Entity Sources::back() const { return relation_->entity_at(relation_->sources(target_).last); }

Entity Sources::operator[](std::size_t position) const {
    if (position != 0 && size() < first_size_) refuse_changed(*relation_, "sources", target_);
    return position < size() ? *std::next(begin(), static_cast<std::ptrdiff_t>(position))
                             : Entity();
}

} // namespace stele
