// The public handles to a relation.
#include <stele/relation.hpp>

#include "world/changes.hpp"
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
    for (Entity above = relation.above(entity); above; above = relation.above(above)) {
        require(above != mark, relation, call, entity, "its targets form a cycle");
        visit(above);
        if (std::has_single_bit(++steps)) mark = above;
    }
}

} // namespace

Sources::Iterator& Sources::Iterator::operator++() {
    const Link* link = relation_->find(next_, target_).link;
    if (next_ && link == nullptr) {
        misuse(cat("the ", relation_->name(), " sources of ", target_,
                   " changed while they were being visited; copy them first"));
    }
    // A pair whose target has died is in no list, and has no next.
    source_ = std::exchange(next_, link == nullptr ? Entity() : relation_->tenant(link->next));
    return *this;
}

Sources::Iterator Sources::begin() const {
    Iterator first;
    first.relation_ = relation_;
    first.target_ = target_;
    first.next_ = relation_->tenant(relation_->sources(target_).first);
    return ++first;
}

Entity Sources::back() const { return relation_->tenant(relation_->sources(target_).last); }

Entity Sources::operator[](std::size_t position) const {
    return position < size() ? *std::next(begin(), static_cast<std::ptrdiff_t>(position))
                             : Entity();
}

RelationView::RelationView(TypeData& type)
    : relation_(&relation_of(type)), view_(relation_->view()) {}

std::size_t RelationView::size() const { return relation_->size(); }

bool RelationView::has(Entity source, Entity target) const {
    return relation_->has(source, target);
}

void RelationView::refuse_target(Entity source) const {
    misuse(cat("target on ", relation_->name(), " of ", source,
               ": the relation is not exclusive; use targets"));
}

std::vector<Entity> RelationView::ancestors(Entity entity) const {
    std::vector<Entity> found;
    climb(*relation_, "ancestors", entity, [&](Entity above) { found.push_back(above); });
    return found;
}

std::size_t RelationView::depth(Entity entity) const {
    std::size_t steps = 0;
    climb(*relation_, "depth", entity, [&](Entity) { ++steps; });
    return steps;
}

std::vector<Entity> RelationView::descendants(Entity entity) const {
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

void RelationView::each_of(Entity entity, Side side,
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

void* RelationView::payload_of(Entity source, Entity target) const {
    return relation_->find(source, target).payload;
}

std::optional<Value> RelationView::payload_value(Entity source, Entity target) const {
    relation_->require_payload(true, "get", source);
    const void* found = payload_of(source, target);
    return found == nullptr ? std::nullopt : std::optional(relation_->to_value(found));
}

std::optional<Value> RelationView::get_field(Entity source, Entity target,
                                             std::string_view path) const {
    relation_->require_payload(true, "get_field", source);
    return read_field(*relation_, source, payload_of(source, target), path);
}

void* PairWriter::edit(Entity source, Entity target) const {
    std::byte* found = relation->find(source, target).payload;
    if (found != nullptr) begin_edit(*relation, source, target);
    return found;
}

void* PairWriter::edit_all(Entity source) const {
    const PairList list = relation->pairs(source);
    if (list.size != 0) relation->require_editable(source);
    for (std::uint32_t i = 0; i < list.size; ++i) relation->edited(source, list.targets[i]);
    return list.payloads;
}

bool PairWriter::set_field(Entity source, Entity target, std::string_view path,
                           const Value& value) const {
    relation->require_payload(true, "set_field", source);
    relation->require_editable(source);
    if (!write_field(*relation, source, relation->find(source, target).payload, path, value)) {
        return false;
    }
    relation->edited(source, target);
    return true;
}

Outcome PairWriter::put(const PairRequest& request, const void* payload) const {
    const auto [source, target, overwrite, placement] = request;
    Core& core = relation->core;
    if (buffer == nullptr && placement == nullptr && core.runs_at_once(*relation, source, target)) {
        return Outcome(core.operate([&] { return put_pair(*relation, request, payload); }) != 0);
    }
    require(placement == nullptr || relation->options().ordered, *relation, "insert", source,
            "the relation is not ordered");
    return core
        .issue({overwrite ? Command::Op::set : Command::Op::add, relation, source, target,
                const_cast<void*>(payload), placement},
               buffer)
        .outcome();
}

Outcome PairWriter::put_value(const PairRequest& request, const Value* payload) const {
    relation->require_payload(payload != nullptr, request.overwrite ? "set" : "add",
                              request.source);
    if (payload == nullptr) return put(request, nullptr);
    return put(request, relation->from_value(*payload, request.source).data());
}

Outcome PairWriter::remove(Entity source, Entity target) const {
    Core& core = relation->core;
    if (buffer == nullptr && core.runs_at_once()) {
        return Outcome(core.operate([&] { return remove_pair(*relation, source, target); }) != 0);
    }
    return core.issue({Command::Op::remove, relation, source, target}, buffer).outcome();
}

std::size_t PairWriter::remove_targets(Entity source) const {
    return relation->core.issue({Command::Op::remove_targets, relation, source}, buffer).count;
}

std::size_t PairWriter::remove_sources(Entity target) const {
    return relation->core.issue({Command::Op::remove_sources, relation, {}, target}, buffer).count;
}

std::size_t PairWriter::clear() const {
    return relation->core.issue({Command::Op::clear, relation}, buffer).count;
}

Outcome PairWriter::move(Entity source, Entity target, Placement placement) const {
    require(relation->options().ordered, *relation, "move", source, "the relation is not ordered");
    return relation->core
        .issue({Command::Op::move, relation, source, target, nullptr, &placement}, buffer)
        .outcome();
}

} // namespace stele
