#include "transform/merge/schemas.hpp"

#include "base/text.hpp"
#include "schema/schema_access.hpp"
#include "snapshot/validate/room.hpp"
#include "transform/retype/retyper.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

using Declared = std::optional<Declaration>;

Value fitted(const Declaration& from, const Declaration& to, Value value) {
    if (from.type == to.type) return value;
    Retyper::retype_lossy(from.type, to.type, value);
    return *normal(to.type, value);
}

/// Structs merge by field. Nothing if one was changed in two ways.
std::optional<Type> merge_types(const Three<Type>& types) {
    if (const Type* agreed = types.agreed()) return *agreed;
    const auto is_struct = [](const Type& type) { return type.kind() == TypeKind::structure; };
    if (!is_struct(types.base) || !is_struct(types.ours) || !is_struct(types.theirs)) {
        return std::nullopt;
    }
    std::vector<Field> fields;
    for (const Side side : both_sides) {
        for (const Field& field : types[side].fields()) {
            if (side == Side::theirs && types.ours.field(field.name) != nullptr) continue;
            const auto own = types.map([&](const Type& type) {
                const Field* found = type.field(field.name);
                return found == nullptr ? std::nullopt : std::optional(found->type);
            });
            const std::optional<Type>* agreed = own.agreed();
            if (agreed == nullptr && !(own.base && own.ours && own.theirs)) return std::nullopt;
            const std::optional<Type> merged =
                agreed != nullptr ? *agreed : merge_types({*own.base, *own.ours, *own.theirs});
            if (agreed == nullptr && !merged) return std::nullopt;
            if (merged) fields.push_back({field.name, *merged});
        }
    }
    return Type::structure(std::move(fields));
}

/// False if it was changed in two ways.
bool merge_declarations(const Three<Declared>& all, Declared& merged) {
    if (const Declared* agreed = all.agreed()) {
        merged = *agreed;
        return true;
    }
    if (!all.base || !all.ours || !all.theirs) return false;
    const auto rest = all.map([](Declared one) {
        one->type = {};
        return one;
    });
    const auto type = merge_types(all.map([](const Declared& one) { return one->type; }));
    if (!type || rest.agreed() == nullptr) return false;
    merged = *rest.agreed();
    merged->type = *type;
    return true;
}

/// What `to` has no place for, of one entity's component or pairs or of a resource.
std::vector<std::string> losses_of(const Snapshot& world, const Declared& from, const Declared& to,
                                   Entity entity) {
    std::vector<std::string> losses;
    const auto lose = [&](const std::string& name, Value value) {
        if (!to) return losses.push_back(cat(name, " ", to_string(value)));
        for (const Loss& loss : Retyper::retype_lossy(from->type, to->type, value)) {
            losses.push_back(cat(name, loss.path, " = ", to_string(loss.value)));
        }
    };
    if (!from) return losses;
    if (from->role == Role::relation) {
        const std::vector<Pair> pairs = world.pairs(from->name, entity);
        for (const Pair& pair : pairs) {
            const std::string name = cat(from->name, " -> ", pair.target);
            lose(name, pair.payload);
            if (to &&
                ((to->options.exclusive && pairs.size() > 1) ||
                 (pair.target == entity && !to->options.allow_self) ||
                 (!world.alive(pair.target) && to->options.on_target_despawn != Cleanup::ignore))) {
                losses.push_back(name);
            }
        }
    } else if (const std::optional<Value> value = value_as(world, *from, entity)) {
        lose(from->name, *value);
    }
    return losses;
}

/// The first thing that a side did and the merged declaration cannot hold; empty if there is none.
std::string lost_work(const Three<Snapshot>& worlds, const Three<Declared>& all,
                      const Declared& merged, Side side, const ConflictLog& conflicts) {
    if (!all[side] || merged == all[side]) return {};
    for (const Entity entity : holders_of(worlds[side], *all[side])) {
        const std::vector<std::string> old_losses =
            losses_of(worlds.base, all.base, merged, entity);
        const std::set<std::string_view> known(old_losses.begin(), old_losses.end());
        for (const std::string& loss : losses_of(worlds[side], all[side], merged, entity)) {
            if (!known.contains(loss)) {
                return cat(cut_short(loss, 120),
                           entity ? " of " + conflicts.address(entity, side) : "");
            }
        }
    }
    return {};
}

/// That what each holder has stays within the limits as a `to`. The editor checks the sum.
Result<void> check_growth(const Snapshot& world, const Declaration& to, const Limits& limits) {
    const Declaration* from = world.schema().find(to.role, to.name);
    if (from == nullptr || from->type == to.type) return {};
    if (from->role == Role::reader) {
        Room room(limits);
        for (const Value& event : world.unread(from->name)) STELE_TRY(room.take(to.type, event));
    }
    for (const Entity entity : holders_of(world, *from)) {
        Room room(limits);
        if (from->role != Role::relation) {
            STELE_TRY(room.take(to.type, *value_as(world, *from, entity)));
            continue;
        }
        for (const Pair& pair : world.pairs(from->name, entity)) {
            STELE_TRY(room.take(to.type, pair.payload));
        }
    }
    return {};
}

Result<void> check_growth(const Three<Snapshot>& worlds, const Declaration& to,
                          const Limits& limits) {
    STELE_TRY(check_growth(worlds.base, to, limits));
    STELE_TRY(check_growth(worlds.ours, to, limits));
    return check_growth(worlds.theirs, to, limits);
}

/// Empty if the declarations merge. `agree` is the answer of `merge_declarations`.
std::string objection(const Three<Snapshot>& worlds, const Three<Declared>& all, bool agree,
                      const Declared& merged, const ConflictLog& conflicts) {
    const Declaration& any = all.ours ? *all.ours : all.theirs ? *all.theirs : *all.base;
    const std::string what = cat("the ", to_string(any.role), " ", any.name);
    if (!agree) return cat("both sides changed ", what, ", in different ways");
    for (const Side side : both_sides) {
        const std::string lost = lost_work(worlds, all, merged, side, conflicts);
        if (lost.empty()) continue;
        return cat(to_string(other_than(side)), merged ? " changed " : " removed ", what,
                   ", which leaves no place for what ", to_string(side), " did: ", lost);
    }
    return {};
}

/// The worlds have one version of each. A module stays unless a side removed it and all its types.
Result<void> merge_modules(const Three<Snapshot>& worlds, const std::vector<Declaration>& types,
                           Schema& schema) {
    Modules modules = worlds.ours.schema().modules();
    modules.insert(worlds.theirs.schema().modules().begin(),
                   worlds.theirs.schema().modules().end());
    std::set<std::string_view> used;
    for (const Declaration& type : types) used.insert(type.module);
    for (const auto& entry : modules) {
        const Three<bool> has = worlds.map(
            [&](const Snapshot& world) { return world.schema().modules().contains(entry.first); });
        if (*has.agreed() || used.contains(entry.first)) {
            STELE_TRY(SchemaAccess::declare_module(schema, entry.first, entry.second));
        }
    }
    return {};
}

} // namespace

Result<MergedSchema> MergedSchema::of(const Three<Snapshot>& worlds, const Limits& limits,
                                      ConflictLog& conflicts) {
    std::set<std::pair<Role, std::string>> names;
    for (const Side side : both_sides) {
        for (const SchemaEntry& entry : SchemaAccess::entries(worlds[side].schema())) {
            names.emplace(entry.declaration->role, entry.declaration->name);
        }
    }
    MergedSchema result;
    std::vector<Declaration> types;
    std::set<std::pair<Role, std::string>> disputed;
    for (const auto& name : names) {
        const Three<Declared> all = worlds.map([&](const Snapshot& world) {
            const Declaration* type = world.schema().find(name.first, name.second);
            Declared found = type == nullptr ? std::nullopt : Declared(*type);
            // A reader's type follows that of its relation.
            if (found && found->role == Role::reader) found->type = {};
            return found;
        });
        Declared merged;
        const bool agree = merge_declarations(all, merged);
        // The search for lost work already converts values.
        if (merged) STELE_TRY(check_growth(worlds, *merged, limits));
        if (const std::string problem = objection(worlds, all, agree, merged, conflicts);
            !problem.empty()) {
            const auto texts =
                all.map([](const Declared& one) { return one ? to_string(*one) : std::string(); });
            const auto effect = [&](Side side) {
                return cat(all[side] ? "it is " + excerpt(texts[side], texts[other_than(side)], 200,
                                                          140, 40)
                                     : "it is removed",
                           all[other_than(side)] != all.base
                               ? ", and the other side's changes to its values are dropped"
                               : ", and what does not fit is dropped");
            };
            const Side winner = conflicts.decide(
                between({.kind = Conflict::Kind::schema,
                         .role = name.first,
                         .type = name.second,
                         .problem = "schema: " + problem,
                         .if_ours = effect(Side::ours),
                         .if_theirs = effect(Side::theirs)},
                        all.map([](const Declared& one) {
                            return one ? std::optional(describe(*one)) : std::nullopt;
                        })));
            merged = all[winner];
            disputed.insert(name);
            if (all[other_than(winner)] != all.base) {
                result.overruled_.emplace(other_than(winner), name.first, name.second);
            }
        }
        if (merged) types.push_back(std::move(*merged));
    }
    result.schema_.set_version(worlds.ours.schema().version());
    STELE_TRY(merge_modules(worlds, types, result.schema_));
    for (Declaration& type : types) {
        if (type.role == Role::reader &&
            result.schema_.find(Role::relation, type.relation) == nullptr) {
            conflicts.notice(
                cat("the reader ", type.name, " goes with its relation ", type.relation));
        } else {
            STELE_TRY(result.schema_.declare(std::move(type)));
        }
    }
    for (const SchemaEntry& entry : SchemaAccess::entries(result.schema_)) {
        const Declaration& type = *entry.declaration;
        // Only these can have another type than the one that was checked above.
        if (type.role == Role::reader || disputed.contains({type.role, type.name})) {
            STELE_TRY(check_growth(worlds, type, limits));
        }
    }
    return result;
}

std::optional<Value> value_as(const Snapshot& world, const Declaration& type, Entity entity) {
    const Declaration* own = world.schema().find(type.role, type.name);
    if (own == nullptr) return std::nullopt;
    std::optional<Value> value = entity ? world.get(entity, type.name) : world.resource(type.name);
    return value ? std::optional(fitted(*own, type, std::move(*value))) : std::nullopt;
}

std::vector<Pair> pairs_as(const Snapshot& world, const Declaration& relation, Entity source) {
    const Declaration* own = world.schema().find(Role::relation, relation.name);
    if (own == nullptr) return {};
    std::vector<Pair> pairs = world.pairs(relation.name, source);
    for (Pair& pair : pairs) pair.payload = fitted(*own, relation, std::move(pair.payload));
    return pairs;
}

std::vector<Value> unread_as(const Snapshot& world, const Declaration& reader) {
    const Declaration* own = world.schema().find(Role::reader, reader.name);
    if (own == nullptr) return {};
    std::vector<Value> events = world.unread(reader.name);
    for (Value& event : events) {
        event = fitted(*own, reader, std::move(event));
        // A relation that has just got a payload has it in every event but a change.
        Value* payload = event.find("value");
        if (payload != nullptr && payload->is_null() && event["event"] != Value("changed")) {
            *payload = *normal(reader.type.field("value")->type.element(), {});
        }
    }
    return events;
}

} // namespace stele::detail
