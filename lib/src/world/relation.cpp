// The public handles to a relation.
#include <stele/relation.hpp>

#include "world/core.hpp"
#include "world/field_access.hpp"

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

RelationReader::RelationReader(TypeData& type, Queue* buffer)
    : relation_(&relation_of(type)), buffer_(buffer) {}

std::size_t RelationReader::size() const { return relation_->size(); }

bool RelationReader::has(Entity source, Entity target) const {
    return relation_->has(source, target);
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

void RelationReader::each_of(Entity entity, Side side,
                             FunctionRef<void(Entity, const void*)> visit) const {
    // Nothing can change while par_each runs, and its threads should not wait for each other.
    std::optional<Pins::Held> pin;
    if (relation_->core.mode != Mode::parallel) {
        pin.emplace(relation_->core.pins, Pins::Pin{relation_, entity, side});
    }
    if (side == Side::sources) {
        return relation_->each_source(entity, [&](Entity source, const LiveRelation::Found& pair) {
            visit(source, pair.payload);
        });
    }
    const PairList list = relation_->pairs(entity);
    for (std::uint32_t i = 0; i < list.size; ++i) {
        visit(list.targets[i], list.payloads + i * relation_->objects.size());
    }
}

void* RelationReader::payload(Entity source, Entity target, bool writing) const {
    std::byte* found = relation_->find(source, target).payload;
    if (found != nullptr && writing) {
        relation_->require_editable(source);
        relation_->edited(source, target);
    }
    return found;
}

void* RelationReader::payloads_of(Entity source, bool writing) const {
    const PairList list = relation_->pairs(source);
    if (list.size != 0 && writing) {
        relation_->require_editable(source);
        for (std::uint32_t i = 0; i < list.size; ++i) relation_->edited(source, list.targets[i]);
    }
    return list.payloads;
}

std::optional<Value> RelationReader::payload_value(Entity source, Entity target) const {
    relation_->require_payload(true, "get", source);
    const void* found = payload(source, target, false);
    return found == nullptr ? std::nullopt : std::optional(relation_->to_value(found));
}

std::optional<Value> RelationReader::get_field(Entity source, Entity target,
                                               std::string_view path) const {
    relation_->require_payload(true, "get_field", source);
    return read_field(*relation_, source, payload(source, target, false), path);
}

bool RelationWriter::set_field(Entity source, Entity target, std::string_view path,
                               const Value& value) {
    relation_->require_payload(true, "set_field", source);
    relation_->require_editable(source);
    if (!write_field(*relation_, source, payload(source, target, false), path, value)) return false;
    relation_->edited(source, target);
    return true;
}

Outcome RelationWriter::put(const PairRequest& request, const void* payload) {
    const auto [source, target, overwrite, placement] = request;
    require(placement == nullptr || relation_->options().ordered, *relation_, "insert", source,
            "the relation is not ordered");
    return relation_->core
        .issue({overwrite ? Command::Op::set : Command::Op::add, relation_, source, target,
                const_cast<void*>(payload), placement},
               buffer_)
        .outcome();
}

Outcome RelationWriter::put_value(const PairRequest& request, const Value* payload) {
    relation_->require_payload(payload != nullptr, request.overwrite ? "set" : "add",
                               request.source);
    if (payload == nullptr) return put(request, nullptr);
    return put(request, relation_->from_value(*payload, request.source).data());
}

Outcome RelationWriter::remove(Entity source, Entity target) {
    return relation_->core.issue({Command::Op::remove, relation_, source, target}, buffer_)
        .outcome();
}

std::size_t RelationWriter::remove_targets(Entity source) {
    return relation_->core.issue({Command::Op::remove_targets, relation_, source}, buffer_).count;
}

std::size_t RelationWriter::remove_sources(Entity target) {
    return relation_->core.issue({Command::Op::remove_sources, relation_, {}, target}, buffer_)
        .count;
}

std::size_t RelationWriter::clear() {
    return relation_->core.issue({Command::Op::clear, relation_}, buffer_).count;
}

Outcome RelationWriter::move(Entity source, Entity target, Placement placement) {
    require(relation_->options().ordered, *relation_, "move", source,
            "the relation is not ordered");
    return relation_->core
        .issue({Command::Op::move, relation_, source, target, nullptr, &placement}, buffer_)
        .outcome();
}

} // namespace stele
