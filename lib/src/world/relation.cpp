// The public handles to a relation.
#include <stele/relation.hpp>

#include "world/core.hpp"

#include <unordered_set>

namespace stele {

using namespace detail;

namespace {

void require(bool holds, const LiveRelation& relation, std::string_view call, Entity entity,
             std::string_view problem) {
    if (!holds) misuse(cat(call, " on ", relation.name(), " of ", entity, ": ", problem));
}

/// Calls `visit` with each living target above `entity`.
template <class Visit>
void climb(const LiveRelation& relation, std::string_view call, Entity entity, const Visit& visit) {
    require(relation.options().exclusive, relation, call, entity, "the relation is not exclusive");
    // Brent's method: a cycle comes back to a mark that moves ever more rarely.
    Entity mark = entity;
    std::size_t steps = 0;
    for (PairList above = relation.pairs(entity);
         above.size != 0 && above.links->previous != PairHead::detached;
         above = relation.pairs(*above.targets)) {
        require(*above.targets != mark, relation, call, entity, "its targets form a cycle");
        visit(*above.targets);
        if (std::has_single_bit(++steps)) mark = *above.targets;
    }
}

} // namespace

Sources::Iterator& Sources::Iterator::operator++() {
    const Link* link = next_ == 0 ? nullptr : relation_->find(next_, target_).link;
    if (next_ != 0 && link == nullptr) {
        misuse(cat("the ", relation_->name(), " sources of ", target_,
                   " changed while they were being visited; copy them first"));
    }
    source_ = link == nullptr ? Entity() : relation_->tenant(next_);
    next_ = link == nullptr ? 0 : link->next;
    return *this;
}

Sources::Iterator Sources::begin() const {
    Iterator first;
    first.relation_ = relation_;
    first.target_ = target_;
    first.next_ = relation_->sources(target_).first;
    return ++first;
}

std::size_t Sources::size() const { return relation_->sources(target_).size; }

Entity Sources::back() const { return relation_->tenant(relation_->sources(target_).last); }

Entity Sources::operator[](std::size_t position) const {
    return position < size() ? *std::next(begin(), static_cast<std::ptrdiff_t>(position))
                             : Entity();
}

RelationReader::RelationReader(TypeData& type) : relation_(&static_cast<LiveRelation&>(type)) {}

std::size_t RelationReader::size() const { return relation_->size(); }

bool RelationReader::has(Entity source, Entity target) const {
    return relation_->find(source, target).link != nullptr;
}

std::span<const Entity> RelationReader::targets(Entity source) const {
    const PairList list = relation_->pairs(source);
    return {list.targets, list.size};
}

Entity RelationReader::target(Entity source) const {
    require(relation_->options().exclusive, *relation_, "target", source,
            "the relation is not exclusive; use targets");
    const PairList list = relation_->pairs(source);
    return list.size == 0 ? Entity() : *list.targets;
}

std::vector<Entity> RelationReader::ancestors(Entity entity) const {
    std::vector<Entity> found;
    climb(*relation_, "ancestors", entity, [&](Entity above) { found.push_back(above); });
    return found;
}

std::size_t RelationReader::depth(Entity entity) const {
    std::size_t steps = 0;
    climb(*relation_, "depth", entity, [&](Entity) { ++steps; });
    return steps;
}

std::vector<Entity> RelationReader::descendants(Entity entity) const {
    std::vector<Entity> found;
    std::unordered_set<Entity> seen;
    const auto add_sources = [&](Entity target) {
        for (const Entity source : sources(target)) {
            // In an exclusive relation, the only way back to an entity is through the start.
            if (source != entity &&
                (relation_->options().exclusive || seen.insert(source).second)) {
                found.push_back(source);
            }
        }
    };
    add_sources(entity);
    for (std::size_t done = 0; done != found.size();) add_sources(found[done++]);
    return found;
}

void* RelationReader::payload(Entity source, Entity target, bool writing) const {
    std::byte* found = relation_->find(source, target).payload;
    if (found != nullptr && writing) relation_->touch(source);
    return found;
}

void* RelationReader::payloads_of(Entity source, bool writing) const {
    const PairList list = relation_->pairs(source);
    if (list.size != 0 && writing) relation_->touch(source);
    return list.payloads;
}

std::optional<Value> RelationReader::payload_value(Entity source, Entity target) const {
    require(relation_->objects.size() != 0, *relation_, "get", source,
            "the relation is a tag and has no payload");
    const void* found = payload(source, target, false);
    return found == nullptr
               ? std::nullopt
               : std::optional(relation_->to_value(found, relation_->core().options.context));
}

bool RelationWriter::put(const PairRequest& request, const void* payload) {
    const auto [source, target, overwrite, placement] = request;
    require(placement == nullptr || relation_->options().ordered, *relation_, "insert", source,
            "the relation is not ordered");
    const Core& core = relation_->core();
    if (const auto pair = relation_->find(source, target); pair.link != nullptr) {
        if (!overwrite || !core.alive(target)) return false;
        if (payload != nullptr) copy_bytes(pair.payload, payload, relation_->objects.size());
        relation_->touch(source);
        return true;
    }
    if (!core.alive(source) || !core.alive(target) ||
        (source == target && !relation_->options().allow_self)) {
        return false;
    }
    core.require_unlocked("add", relation_, source);
    relation_->add(source, target, payload);
    if (placement != nullptr) relation_->move(source, target, *placement);
    return true;
}

bool RelationWriter::put_value(const PairRequest& request, const Value* payload) {
    const bool tag = relation_->objects.size() == 0;
    require(
        tag == (payload == nullptr), *relation_, request.overwrite ? "set" : "add", request.source,
        tag ? "the relation is a tag and has no payload" : "the relation has a payload; pass one");
    if (payload == nullptr) return put(request, nullptr);
    return put(
        request,
        relation_->from_value(*payload, request.source, relation_->core().options.context).data());
}

bool RelationWriter::remove(Entity source, Entity target) {
    if (!has(source, target)) return false;
    relation_->core().require_unlocked("remove", relation_, source);
    relation_->remove(source, target);
    return true;
}

std::size_t RelationWriter::remove_targets(Entity source) {
    const std::size_t count = targets(source).size();
    if (count == 0) return 0;
    relation_->core().require_unlocked("remove", relation_, source);
    aspect_of(*relation_).toggle(source, *relation_);
    relation_->drop_pairs(source);
    return count;
}

std::size_t RelationWriter::remove_sources(Entity target) {
    const std::size_t before = size();
    if (relation_->core().alive(target)) {
        for (const Entity source : sources(target)) remove(source, target);
    } else if (target && relation_->options().on_target_despawn == Cleanup::ignore) {
        // A dead target has no list, so its pairs have to be searched for.
        for (std::uint32_t slot = 1; slot < relation_->slot_end(); ++slot) {
            remove(relation_->tenant(slot), target);
        }
    }
    return before - size();
}

std::size_t RelationWriter::clear() {
    const std::size_t before = size();
    for (std::uint32_t slot = 1; size() != 0; ++slot) remove_targets(relation_->tenant(slot));
    return before;
}

bool RelationWriter::move(Entity source, Entity target, Placement placement) {
    require(relation_->options().ordered, *relation_, "move", source,
            "the relation is not ordered");
    if (!has(source, target)) return false;
    relation_->core().require_unlocked("move", relation_, source);
    relation_->move(source, target, placement);
    return true;
}

} // namespace stele
