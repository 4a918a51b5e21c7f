#include <stele/builder.hpp>

#include "snapshot/draft.hpp"
#include "snapshot/validate.hpp"
#include "types/limits.hpp"
#include "types/suggest.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

Result<Pile*> find_pile(Draft& draft, Role role, std::string_view name) {
    if (Pile* pile = draft.pile(role, name)) return pile;
    return invalid("unknown ", to_string(role), " ", quote(name),
                   suggest(name, *draft.schema, role));
}

Result<void> push_within_limits(Draft& draft, Pile& pile, Entity owner, Entity target,
                                const Value& value) {
    Result<void> pushed = pile.push(owner, target, value, &draft.room);
    if (pushed || pushed.error().code() != ErrorCode::limit) return pushed;
    return too_many_bytes(*draft.limits);
}

Result<void> push_value(Draft& draft, Role role, std::string_view name, Entity owner, Entity target,
                        const Value& value) {
    const Result<Pile*> found = find_pile(draft, role, name);
    STELE_TRY(found);
    if (role < Role::resource && !draft.roster.alive(owner)) {
        return invalid(name, " of ", owner, ": the entity has not been spawned");
    }
    return push_within_limits(draft, **found, owner, target, value);
}

} // namespace

Draft::Draft(std::shared_ptr<const Schema> described) : schema(std::move(described)) {
    aspects.try_emplace("");
    for (const SchemaEntry& entry : SchemaAccess::entries(*schema)) {
        piles.push_back({entry.declaration});
        aspects.try_emplace(entry.declaration->options.aspect);
    }
}

Pile* Draft::pile(Role role, std::string_view name) {
    const SchemaEntry* entry = SchemaAccess::find(*schema, role, name);
    if (entry == nullptr) return nullptr;
    return &piles[static_cast<std::size_t>(entry - SchemaAccess::entries(*schema).data())];
}

void Draft::order_rows(std::span<const Entity> entities, std::string_view aspect) {
    const auto found = aspects.find(aspect == main_aspect ? "" : aspect);
    if (found == aspects.end()) return;
    found->second.insert(found->second.end(), entities.begin(), entities.end());
}

SnapshotBuilder::SnapshotBuilder(const Schema& schema, const Limits& limits)
    : draft_(
          std::make_unique<Draft>(std::make_shared<const Schema>(SchemaAccess::unbound(schema)))) {
    draft_->limits = limits;
    draft_->room = limits.max_bytes;
}

SnapshotBuilder::SnapshotBuilder(SnapshotBuilder&&) noexcept = default;
SnapshotBuilder& SnapshotBuilder::operator=(SnapshotBuilder&&) noexcept = default;
SnapshotBuilder::~SnapshotBuilder() = default;

Result<void> SnapshotBuilder::spawn(Entity entity) {
    if (!entity || entity.is_local() || entity.generation() == Entity::retired) {
        return invalid(entity, " cannot be the id of a saved entity");
    }
    STELE_TRY(check_index(entity, *draft_->limits));
    STELE_TRY(check_entity_count(draft_->roster.entities.size() + 1, *draft_->limits));
    const Slot slot = draft_->roster.slots.get(entity.index());
    if (slot.used) {
        return invalid(
            "duplicate id ", entity,
            slot.generation == entity.generation()
                ? ""
                : cat(": it has the same index as ", Entity(entity.index(), slot.generation)));
    }
    draft_->enrol(entity);
    return {};
}

Result<void> SnapshotBuilder::add(Entity entity, std::string_view component, const Value& value) {
    return push_value(*draft_, Role::component, component, entity, {}, value);
}

Result<void> SnapshotBuilder::link(Entity source, std::string_view relation, Entity target,
                                   const Value& payload) {
    return push_value(*draft_, Role::relation, relation, source, target, payload);
}

Result<void> SnapshotBuilder::set_resource(std::string_view name, const Value& value) {
    return push_value(*draft_, Role::resource, name, {}, {}, value);
}

Result<void> SnapshotBuilder::add_unread(std::string_view reader, const Value& event) {
    const Result<Pile*> found = find_pile(*draft_, Role::reader, reader);
    STELE_TRY(found);
    Pile& pile = **found;
    STELE_TRY(push_within_limits(*draft_, pile, {}, {}, event));
    const char* problem = event_problem(pile.declared->type, pile.cell(pile.items.back()).row);
    if (problem == nullptr) return {};
    pile.items.pop_back();
    return invalid(reader, ": ", problem);
}

Result<void> SnapshotBuilder::order_sources(std::string_view relation, Entity target,
                                            std::vector<Entity> sources, Strangers strangers) {
    const Result<Pile*> pile = find_pile(*draft_, Role::relation, relation);
    STELE_TRY(pile);
    std::vector<Entity> sorted = sources;
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
        return invalid("the ", relation, " sources of ", target, " list ", *twice, " twice");
    }
    (*pile)->orders.insert_or_assign(target, SourceOrder{std::move(sources), strangers});
    return {};
}

void SnapshotBuilder::order_rows(std::span<const Entity> entities, std::string_view aspect) {
    draft_->order_rows(entities, aspect);
}

void SnapshotBuilder::set_free_slot(Entity next) { draft_->free_slots[next.index()] = next; }

Result<Snapshot> SnapshotBuilder::build() const { return assemble(*draft_); }

} // namespace stele
