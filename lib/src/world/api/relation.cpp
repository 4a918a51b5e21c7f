// The public handles to a relation.
#include <stele/relation.hpp>

#include "world/core/core.hpp"

#include <unordered_set>

namespace stele {

using namespace detail;

namespace {

void require(bool holds, const LiveRelation& relation, std::string_view call, Entity entity,
             std::string_view problem) {
    if (!holds) misuse(cat(call, " on ", relation.name(), " of ", entity, ": ", problem));
}

/// What `has`, `get` and `edit` find: queued changes to a payload count as made.
ValueRef find_payload(WorldData& world, const LiveRelation& relation, Entity source,
                      Entity target) {
    return relation.pending == 0 ? relation.find_payload(source, target)
                                 : commands_of(world).pending.find(relation, source, target);
}

/// A pair that still waits has no page, and its first event will carry the edit.
void note_edit(LiveRelation& relation, Entity source, Entity target) {
    if (relation.pending == 0 || relation.has(source, target)) relation.edited(source, target);
}

/// Calls `visit` with each living target above `entity`.
template <class Visit>
void climb(const LiveRelation& relation, std::string_view call, Entity entity, const Visit& visit) {
    require(relation.options().exclusive, relation, call, entity, "the relation is not exclusive");
    // Brent's method: a cycle comes back to a mark that moves ever more rarely.
    Entity mark = entity;
    std::size_t steps = 0;
    for (Entity above = relation.parent(entity); above; above = relation.parent(above)) {
        require(above != mark, relation, call, entity, "its targets form a cycle");
        visit(above);
        if (std::has_single_bit(++steps)) mark = above;
    }
}

} // namespace

RelationView::RelationView(WorldData& world, TypeData& type)
    : world_(&world), relation_(&relation_of(type)), view_(relation_->view()) {}

std::size_t RelationView::size() const { return relation_->size(); }

bool RelationView::has(Entity source, Entity target) const {
    return relation_->pending == 0 ? relation_->has(source, target)
                                   : find_payload(*world_, *relation_, source, target).present;
}

Entity RelationView::pending_target(Entity source) const noexcept {
    return commands_of(*world_).pending.target(*relation_, source);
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

void* RelationView::listed_payload(Entity source, Entity target) const {
    return relation_->find(source, target).payload;
}

void* RelationView::payload_of(Entity source, Entity target) const {
    return find_payload(*world_, *relation_, source, target).object;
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

void detail::begin_edit(WorldData& world, TypeData& relation, Entity source, Entity target) {
    relation_of(relation).require_editable(source, commands_of(world).lock);
    relation_of(relation).edited(source, target);
}

void* PairWriter::edit(Entity source, Entity target) const {
    std::byte* found = find_payload(*world, *relation, source, target).object;
    if (found == nullptr) return nullptr;
    relation->require_editable(source, commands_of(*world).lock);
    note_edit(*relation, source, target);
    return found;
}

void PairWriter::edit_all(Entity source) const {
    const PairList list = relation->pairs(source);
    if (list.size != 0) relation->require_editable(source, commands_of(*world).lock);
    for (std::uint32_t i = 0; i < list.size; ++i) relation->edited(source, list.targets[i]);
}

bool PairWriter::set_field(Entity source, Entity target, std::string_view path,
                           const Value& value) const {
    relation->require_payload(true, "set_field", source);
    relation->require_editable(source, commands_of(*world).lock);
    if (!write_field(*relation, source, find_payload(*world, *relation, source, target).object,
                     path, value)) {
        return false;
    }
    note_edit(*relation, source, target);
    return true;
}

Outcome PairWriter::put(const PairRequest& request, const void* payload) const {
    relation->require_declared();
    const auto [source, target, overwrite, placement] = request;
    CommandRunner& commands = commands_of(*world);
    if (buffer == nullptr && placement == nullptr &&
        commands.runs_at_once(*relation, source, target)) {
        const auto work = [&] { return relation->put_pair(request, payload); };
        return Outcome(commands.run_operation(work));
    }
    require(placement == nullptr || relation->options().ordered, *relation, "insert", source,
            "the relation is not ordered");
    const auto op = overwrite ? Command::Op::set : Command::Op::add;
    return commands
        .issue({op, relation, source, target, const_cast<void*>(payload), placement}, buffer)
        .outcome();
}

Outcome PairWriter::put_value(const PairRequest& request, const Value* payload) const {
    relation->require_payload(payload != nullptr, request.overwrite ? "set" : "add",
                              request.source);
    if (payload == nullptr) return put(request, nullptr);
    return put(request, relation->from_value(*payload, request.source).data());
}

std::size_t PairWriter::remove_targets(Entity source) const {
    const Command command{Command::Op::remove_targets, relation, source};
    return commands_of(*world).issue(command, buffer).count;
}

std::size_t PairWriter::remove_sources(Entity target) const {
    const Command command{Command::Op::remove_sources, relation, {}, target};
    return commands_of(*world).issue(command, buffer).count;
}

std::size_t PairWriter::clear() const {
    return commands_of(*world).issue({Command::Op::clear, relation}, buffer).count;
}

Outcome PairWriter::move(Entity source, Entity target, Placement placement) const {
    require(relation->options().ordered, *relation, "move", source, "the relation is not ordered");
    const Command command{Command::Op::move, relation, source, target, nullptr, &placement};
    return commands_of(*world).issue(command, buffer).outcome();
}

} // namespace stele
