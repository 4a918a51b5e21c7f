#include "merge/contents.hpp"

#include "types/schema_access.hpp"

namespace stele::detail {
namespace {

/// A spawn goes with a target whose despawn stands, if its relation says so.
void follow_cascades(Settlement& settlement, Side side, Entities gone) {
    const Snapshot& world = settlement.worlds[side];
    std::vector<const Declaration*> relations =
        settlement.revision.schema.declarations(Role::relation);
    std::erase_if(relations, [](const Declaration* type) {
        return type->options.on_target_despawn != Cleanup::cascade;
    });
    while (!gone.empty()) {
        const Entity target = gone.back();
        gone.pop_back();
        for (const Declaration* relation : relations) {
            for (const Entity source : sources_as(world, *relation, target)) {
                if (settlement.worlds.base.alive(source) ||
                    settlement.worlds[other_than(side)].alive(source) ||
                    !settlement.stays(source)) {
                    continue;
                }
                if (settlement.revision.spawned.erase(source) == 0) {
                    settlement.revision.despawned.insert(source);
                }
                settlement.court.notice(cat(settlement.court.name(source, side), ", which ",
                                            to_string(side), " spawned, goes with ",
                                            settlement.court.name(target, side)));
                gone.push_back(source);
            }
        }
    }
}

void merge_entities(Settlement& settlement, const std::array<Diff, 2>& diffs) {
    Three<Entities> lost;
    for (const Side side : both_sides) {
        for (const Change& change : diffs.at(static_cast<std::size_t>(side))) {
            const bool in_ours =
                change.op <= Change::Op::despawn && settlement.worlds.ours.alive(change.entity);
            if (change.op == Change::Op::spawn && !in_ours) {
                settlement.revision.spawned.insert(change.entity);
            }
            if (change.op != Change::Op::despawn) continue;
            if (settlement.spared.contains(change.entity)) {
                if (!in_ours) settlement.revision.spawned.insert(change.entity);
            } else {
                if (in_ours) settlement.revision.despawned.insert(change.entity);
                lost[other_than(side)].push_back(change.entity);
            }
        }
    }
    for (const Side side : both_sides) follow_cascades(settlement, side, std::move(lost[side]));
}

/// The entities whose value of each type may not be that of ours.
std::map<const Declaration*, std::set<Entity>> candidates(const Settlement& settlement,
                                                          const std::array<Diff, 2>& diffs) {
    const Schema& schema = settlement.revision.schema;
    std::map<const Declaration*, std::set<Entity>> found;
    for (const Diff& changes : diffs) {
        for (const Change& change : changes) {
            const Declaration* type = schema.find(change.role, change.type);
            if (type != nullptr && change.entity) found[type].insert(change.entity);
        }
    }
    for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
        const Declaration& type = *entry.declaration;
        for (const Side side : both_sides) {
            const Declaration* own = settlement.worlds[side].schema().find(type.role, type.name);
            if (own == nullptr || *own == type) continue;
            for (const Entity entity : holders_of(settlement.worlds[side], *own)) {
                found[&type].insert(entity);
            }
        }
    }
    return found;
}

std::optional<Value> merged_value(Settlement& settlement, const Declaration& type, Entity entity) {
    const Values values = settlement.witnesses(type, entity).map([&](const Snapshot* world) {
        return value_as(*world, type, entity);
    });
    return merge_values(type.type, values, {.entity = entity, .role = type.role, .type = type.name},
                        settlement.court);
}

} // namespace

void merge_contents(Settlement& settlement, const std::array<Diff, 2>& diffs) {
    merge_entities(settlement, diffs);
    Revision& revision = settlement.revision;
    for (const Declaration* type : revision.schema.declarations(Role::resource)) {
        revision.resources[type->name] = merged_value(settlement, *type, {}).value_or(Value());
    }
    auto all = candidates(settlement, diffs);
    for (const Role role : {Role::component, Role::relation}) {
        for (const Declaration* type : revision.schema.declarations(role)) {
            std::set<Entity>& entities = all[type];
            std::erase_if(entities, [&](Entity entity) { return !settlement.stays(entity); });
            if (role == Role::relation) {
                merge_pairs(settlement, *type, entities);
                continue;
            }
            for (const Entity entity : entities) {
                revision.components[type->name][entity] = merged_value(settlement, *type, entity);
            }
        }
    }
}

} // namespace stele::detail
