#include "transform/merge/steps.hpp"

#include "schema/schema_access.hpp"
#include "transform/merge/new_fields.hpp"

namespace stele::detail {
namespace {

/// A spawn goes with a target whose despawn stands, if its relation says so. `linked` are the
/// targets of the pairs that the side added.
void follow_cascades(MergeState& state, Side side, Entities gone, const std::set<Entity>& linked) {
    const Snapshot& world = state.worlds[side];
    std::vector<const Declaration*> relations = state.editor.schema().declarations(Role::relation);
    std::erase_if(relations, [](const Declaration* type) {
        return type->options.on_target_despawn != Cleanup::cascade;
    });
    while (!gone.empty()) {
        const Entity target = gone.back();
        gone.pop_back();
        if (!linked.contains(target)) continue;
        for (const Declaration* relation : relations) {
            for (const Entity source : sources_in(world, relation->name, target)) {
                if (state.worlds.base.alive(source) ||
                    state.worlds[other_than(side)].alive(source) || !state.stays(source)) {
                    continue;
                }
                state.editor.slots.despawn(source);
                state.conflicts.notice(cat(state.conflicts.name(source, side), ", which ",
                                           to_string(side), " spawned, goes with ",
                                           state.conflicts.name(target, side)));
                gone.push_back(source);
            }
        }
    }
}

Result<void> merge_entities(MergeState& state, const std::array<Diff, 2>& diffs) {
    SlotEdits& slots = state.editor.slots;
    Three<Entities> lost;
    Three<std::set<Entity>> linked;
    Entities arrivals;
    for (const Side side : both_sides) {
        for (const Change& change : diffs.at(static_cast<std::size_t>(side))) {
            if (change.op == Change::Op::link) linked[side].insert(change.target);
            if (change.op != Change::Op::spawn && change.op != Change::Op::despawn) continue;
            if (change.op == Change::Op::spawn || state.spared.contains(change.entity)) {
                arrivals.push_back(change.entity);
                continue;
            }
            if (slots.alive(change.entity)) slots.despawn(change.entity);
            lost[other_than(side)].push_back(change.entity);
        }
    }
    for (const Entity entity : arrivals) {
        if (!slots.alive(entity)) STELE_TRY(slots.spawn(entity));
    }
    for (const Side side : both_sides) {
        follow_cascades(state, side, std::move(lost[side]), linked[side]);
    }
    return {};
}

/// Whether the merged world has a change of ours as it is, unless theirs changed the same entity.
bool stands(const MergeState& state, const Declaration& type, const Change& change) {
    if (state.types.overruled(Side::ours, type)) return false;
    if (type.role == Role::component) return !state.spared.contains(change.entity);
    // A new pair can point at what theirs despawned, and a pair that is gone can come back with a
    // target that is spared.
    return change.op == Change::Op::unlink && !type.options.exclusive && state.spared.empty();
}

/// The entities whose value of each type may not be that of ours.
std::map<const Declaration*, std::set<Entity>> candidates(const MergeState& state,
                                                          const std::array<Diff, 2>& diffs) {
    const Schema& schema = state.editor.schema();
    std::map<const Declaration*, std::set<Entity>> found;
    for (const Side side : both_sides) {
        for (const Change& change : diffs.at(static_cast<std::size_t>(side))) {
            // The order of a target's sources is a part of the layout.
            if (!change.entity || change.subject == Change::Subject::sources) continue;
            const Declaration* type = schema.find(change.role, change.type);
            if (type == nullptr || (side == Side::ours && stands(state, *type, change))) continue;
            found[type].insert(change.entity);
        }
    }
    for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
        const Declaration& type = *entry.declaration;
        for (const Side side : both_sides) {
            const Declaration* own = state.worlds[side].schema().find(type.role, type.name);
            if (own == nullptr || *own == type) continue;
            for (const Entity entity : holders_of(state.worlds[side], *own)) {
                found[&type].insert(entity);
            }
        }
    }
    return found;
}

/// A resource's holder is null.
Result<void> merge_holders(MergeState& state, const Declaration& type,
                           const std::set<Entity>& holders) {
    if (holders.empty()) return {};
    NewFields new_fields(state.worlds, type, state.conflicts);
    for (const Entity entity : holders) {
        const Three<const Snapshot*> origins = state.versions_of(type, entity);
        Values values =
            origins.map([&](const Snapshot* world) { return value_as(*world, type, entity); });
        new_fields.fill_for_merge(values, origins, entity);
        const std::optional<Value> merged =
            merge_values(type.type, values,
                         {.entity = entity, .role = type.role, .type = type.name}, state.conflicts);
        if (merged) {
            STELE_TRY(state.editor.set(type, entity, *merged));
        } else {
            state.editor.remove(type, entity);
        }
    }
    return {};
}

/// Layout never conflicts, and ours wins where both sides changed it.
bool is_our_own_layout(const MergeState& state, const Declaration& resource) {
    if (resource.name != layout_resource) return false;
    const Section* ours = state_of(state.worlds.ours).find(resource);
    const Section* base = state_of(state.worlds.base).find(resource);
    return ours != nullptr && *ours->shape->types[0] == resource &&
           (base == nullptr || base->hash() != ours->hash());
}

} // namespace

Result<void> merge_contents(MergeState& state, const std::array<Diff, 2>& diffs) {
    STELE_TRY(merge_entities(state, diffs));
    const Schema& schema = state.editor.schema();
    for (const Declaration* type : schema.declarations(Role::resource)) {
        if (state.keeps_ours(*type) || is_our_own_layout(state, *type)) continue;
        STELE_TRY(merge_holders(state, *type, {Entity()}));
    }
    auto all = candidates(state, diffs);
    for (const Role role : {Role::component, Role::relation}) {
        for (const Declaration* type : schema.declarations(role)) {
            std::set<Entity>& entities = all[type];
            std::erase_if(entities, [&](Entity entity) { return !state.stays(entity); });
            STELE_TRY(role == Role::relation ? merge_pairs(state, *type, entities)
                                             : merge_holders(state, *type, entities));
        }
    }
    return {};
}

} // namespace stele::detail
