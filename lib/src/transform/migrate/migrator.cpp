#include "transform/migrate/migrator.hpp"

#include "schema/suggest.hpp"

#include <stele/extract.hpp>

namespace stele::detail {
namespace {

/// The event of a change has no payload, and that of a former tag gets one.
void retype_payload(Retyper& retyper, const Type& payload, Value& event) {
    if (event.members().back().name != "value") {
        if (payload.is_tag()) return;
        event.set("value", event["event"] == Value("changed") ? Value() : Value::object({}));
    }
    (void)retyper.retype(event["value"]);
}

} // namespace

Result<void> Migrator::match() {
    std::set<const Declaration*> in_sections;
    for (const SectionRef& section : state_of(snapshot).sections) {
        for (const DeclarationRef& type : section->shape->types) in_sections.insert(type.get());
    }
    std::set<std::pair<Role, std::string_view>> stored;
    for (const Declaration* type : in_sections) stored.emplace(type->role, type->name);
    for (const SchemaEntry& entry : SchemaAccess::entries(snapshot.schema())) {
        const Declaration& saved = *entry.declaration;
        STELE_TRY(match(saved, stored.contains({saved.role, saved.name})));
    }
    for (const Declaration* resource : how.schema.declarations(Role::resource)) {
        find(Role::resource, resource->name);
    }
    if (how.part) drop(find(Role::component, outside_tag));
    return {};
}

Result<void> Migrator::match(const Declaration& saved, bool stored) {
    TypeState& state = find(saved.role, saved.name);
    const std::string_view role = to_string(saved.role);
    if (state.stored && stored) {
        return Error(ErrorCode::schema_mismatch,
                     cat("the save has both the ", role, " ", state.saved->name, " and ",
                         saved.name, ", which was() makes one; join them in a migration instead"));
    }
    const Declaration* present =
        state.present == nullptr ? nullptr : state.present->declaration.get();
    if (stored && present != nullptr && !SchemaAccess::version_of(how.schema, saved.module)) {
        if (how.unknown == Unknown::drop) {
            notes.insert({What::dropped, saved.name, "of " + module_text(saved.module)});
            return {};
        }
        return Error(ErrorCode::schema_mismatch,
                     cat("the ", role, " ", saved.name, " was saved by ", module_text(saved.module),
                         ", but here it belongs to ", module_text(present->module),
                         "; declare that module if they are the same, or drop unknown types"));
    }
    if (!state.stored) state.saved = &saved;
    state.stored = state.stored || stored;
    return {};
}

TypeState& Migrator::find(Role role, std::string_view name) {
    const SchemaEntry* present = SchemaAccess::find_renamed(how.schema, role, name);
    if (present != nullptr) name = present->declaration->name;
    std::pair key(role, std::string(name));
    if (const auto known = all.find(key); known != all.end()) return known->second;
    TypeState state{role, std::string(name), nullptr, present};
    state.removed = std::ranges::any_of(SchemaAccess::removed(how.schema), [&](const auto& gone) {
        const auto& [its_role, its_name] = gone.first;
        return its_role == role &&
               (its_name == name ||
                (present != nullptr &&
                 SchemaAccess::find_renamed(how.schema, role, its_name) == present));
    });
    return all.emplace(std::move(key), std::move(state)).first->second;
}

TypeState& Migrator::named(Role role, std::string_view name) {
    TypeState& state = find(role, name);
    if (!state.is_known()) refuse_name(name, {&role, 1});
    return state;
}

void Migrator::refuse_name(std::string_view name, std::span<const Role> among) const {
    NearestName nearest(name);
    for (const Schema* schema : {&how.schema, &snapshot.schema()}) {
        for (const Role role : among) {
            for (const Declaration* type : schema->declarations(role)) nearest.offer(type->name);
        }
    }
    const std::string advice = nearest.advice();
    misuse(cat("the ", among.size() == 1 ? to_string(among[0]) : "type", " ", quote(name),
               " is neither in the save nor in the schema", advice.empty() ? "." : advice,
               " If other saves have it, declare removed(", quote(name), ")"));
}

Retyper Migrator::retyper(const Type* from, const Declaration& to, Retyper::Mode mode) {
    const TypeState& state = find(to.role, to.name);
    const Storable* storable = state.declared() == nullptr ? nullptr : state.present->storable;
    return {from, to, mode, {origins, notes, how.defaults, storable, how.accepts_drops(to.module)}};
}

TypeState& Migrator::open(Role role, std::string_view name) {
    TypeState& state = named(role, name);
    if (!state.open) read_into(state);
    state.open = true;
    return state;
}

void Migrator::read_into(TypeState& state) {
    if (!state.stored) return;
    const bool reader = state.role == Role::reader;
    // A reader's events hold the payloads of its relation.
    const TypeState& typed = reader ? find(Role::relation, state.saved->relation) : state;
    std::optional<Retyper> lenient;
    if (typed.declared() != nullptr) {
        lenient.emplace(retyper(saved_values(state), *typed.declared(), Retyper::Mode::lenient));
    }
    const Type& type = state.saved->type;
    (void)each_stored(
        state_of(snapshot), *state.saved, [&](Entity owner, Entity target, Cell cell) {
            if (owner && !editor.slots.alive(owner)) return Result<void>();
            Value value = read_value(type, cell);
            origins.mark_saved(value, type);
            if (lenient && !reader) (void)lenient->retype(value);
            if (reader) {
                if (lenient) retype_payload(*lenient, typed.declared()->type, value);
                state.events.push_back(std::move(value));
            } else if (state.role == Role::relation) {
                state.pairs.set(owner, target, std::move(value));
            } else {
                state.values.emplace_hint(state.values.end(), owner, std::move(value));
            }
            return Result<void>();
        });
    if (state.role != Role::relation) return;
    for (const Entity target : snapshot.all_targets(state.saved->name)) {
        for (const Entity source : snapshot.sources(state.saved->name, target)) {
            state.pairs.move_to_last_source(source, target);
        }
    }
}

Value Migrator::with_present_names(TypeState& state, Value value) {
    if (value.is_null()) return Value::object({});
    if (state.declared() == nullptr) return value;
    if (!state.renamer) {
        state.renamer.emplace(nullptr, *state.declared(), Retyper::Mode::lenient,
                              LoadContext{origins, unreported_, how.defaults});
    }
    (void)state.renamer->retype(value);
    return value;
}

const Type* Migrator::saved_values(const TypeState& state) const {
    if (state.role != Role::reader) return &state.saved->type;
    return &snapshot.schema().find(Role::relation, state.saved->relation)->type;
}

void Migrator::drop(TypeState& state) {
    state.open = state.dropped = true;
    state.values.clear();
    state.pairs = {};
    state.events.clear();
}

void Migrator::despawn(Entity entity) {
    for (const auto& [key, state] : all) {
        if (state.role == Role::relation && state.is_known()) open(state.role, state.name);
    }
    std::vector<Entity> victims{entity};
    for (std::size_t done = 0; done != victims.size(); ++done) {
        const Entity victim = victims[done];
        if (!editor.slots.alive(victim)) continue;
        editor.slots.despawn(victim);
        for (auto& [key, state] : all) {
            state.values.erase(victim);
            if (state.pairs.empty()) continue;
            for (const Entity target : state.pairs.targets(victim)) {
                state.pairs.erase(victim, target);
            }
            const Cleanup policy = state.options().on_target_despawn;
            for (const Entity source : state.pairs.sources(victim)) {
                if (policy == Cleanup::cascade) victims.push_back(source);
                if (policy == Cleanup::release) state.pairs.erase(source, victim);
            }
        }
    }
}

} // namespace stele::detail
