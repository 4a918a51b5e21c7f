#include "evolve/sheets.hpp"

#include "evolve/stored.hpp"
#include "types/suggest.hpp"

#include <stele/extract.hpp>

namespace stele::detail {
namespace {

/// The event of a change has no payload, and that of a former tag gets one.
void conform_payload(Conformer& conformer, const Type& payload, Value& event) {
    if (event.members().back().name != "value") {
        if (payload.is_tag()) return;
        event.set("value", event["event"] == Value("changed") ? Value() : Value::object({}));
    }
    (void)conformer.conform(event["value"]);
}

} // namespace

Result<void> Sheets::match() {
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

Result<void> Sheets::match(const Declaration& saved, bool stored) {
    Sheet& sheet = find(saved.role, saved.name);
    const std::string_view role = to_string(saved.role);
    if (sheet.stored && stored) {
        return Error(ErrorCode::schema_mismatch,
                     cat("the save has both the ", role, " ", sheet.saved->name, " and ",
                         saved.name, ", which was() makes one; join them in a migration instead"));
    }
    const Declaration* present =
        sheet.present == nullptr ? nullptr : sheet.present->declaration.get();
    if (stored && present != nullptr && !SchemaAccess::version_of(how.schema, saved.module)) {
        if (how.unknown == Unknown::drop) {
            notes.insert({What::dropped, saved.name, "of " + module_text(saved.module)});
            restructured = true;
            return {};
        }
        return Error(ErrorCode::schema_mismatch,
                     cat("the ", role, " ", saved.name, " was saved by ", module_text(saved.module),
                         ", but here it belongs to ", module_text(present->module),
                         "; declare that module if they are the same, or drop unknown types"));
    }
    if (!sheet.stored) sheet.saved = &saved;
    sheet.stored = sheet.stored || stored;
    return {};
}

Sheet& Sheets::find(Role role, std::string_view name) {
    const SchemaEntry* present = SchemaAccess::find_renamed(how.schema, role, name);
    if (present != nullptr) name = present->declaration->name;
    std::pair key(role, std::string(name));
    if (const auto known = all.find(key); known != all.end()) return known->second;
    Sheet sheet{role, std::string(name), nullptr, present};
    sheet.removed = std::ranges::any_of(SchemaAccess::removed(how.schema), [&](const auto& gone) {
        const auto& [its_role, its_name] = gone.first;
        return its_role == role &&
               (its_name == name ||
                (present != nullptr &&
                 SchemaAccess::find_renamed(how.schema, role, its_name) == present));
    });
    return all.emplace(std::move(key), std::move(sheet)).first->second;
}

Sheet& Sheets::named(Role role, std::string_view name) {
    Sheet& sheet = find(role, name);
    if (!sheet.is_known()) refuse_name(name, {&role, 1});
    return sheet;
}

void Sheets::refuse_name(std::string_view name, std::span<const Role> among) const {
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

Conformer Sheets::conformer(const Sheet& typed, const Type* from, Conformer::Mode mode) {
    return {*typed.declared(), typed.present->storable, from, mode, how, origins, notes};
}

Sheet& Sheets::open(Role role, std::string_view name) {
    Sheet& sheet = named(role, name);
    if (!sheet.open) read_into(sheet);
    sheet.open = true;
    restructured = restructured || role == Role::relation;
    return sheet;
}

void Sheets::read_into(Sheet& sheet) {
    if (!sheet.stored) return;
    const bool reader = sheet.role == Role::reader;
    // A reader's events hold the payloads of its relation.
    const Sheet& typed = reader ? find(Role::relation, sheet.saved->relation) : sheet;
    std::optional<Conformer> lenient;
    if (typed.declared() != nullptr) {
        lenient.emplace(conformer(typed, saved_values(sheet), Conformer::Mode::lenient));
    }
    const Type& type = sheet.saved->type;
    (void)each_stored(
        state_of(snapshot), *sheet.saved, [&](Entity owner, Entity target, Cell cell) {
            if (owner && restructured && !tenants().alive(owner)) return Result<void>();
            Value value = read_value(type, cell);
            origins.mark_saved(value, type);
            if (lenient && !reader) (void)lenient->conform(value);
            if (reader) {
                if (lenient) conform_payload(*lenient, typed.declared()->type, value);
                sheet.events.push_back(std::move(value));
            } else if (sheet.role == Role::relation) {
                sheet.pairs.set(owner, target, std::move(value));
            } else {
                sheet.values.emplace_hint(sheet.values.end(), owner, std::move(value));
            }
            return Result<void>();
        });
    if (sheet.role != Role::relation) return;
    for (const Entity target : snapshot.all_targets(sheet.saved->name)) {
        for (const Entity source : snapshot.sources(sheet.saved->name, target)) {
            sheet.pairs.move_to_last_source(source, target);
        }
    }
}

Value Sheets::with_present_names(Sheet& sheet, Value value) {
    if (value.is_null()) return Value::object({});
    if (sheet.declared() == nullptr) return value;
    if (!sheet.renamer) {
        sheet.renamer.emplace(*sheet.declared(), sheet.present->storable, nullptr,
                              Conformer::Mode::lenient, how, origins, unreported_);
    }
    (void)sheet.renamer->conform(value);
    return value;
}

const Type* Sheets::saved_values(const Sheet& sheet) const {
    if (sheet.role != Role::reader) return &sheet.saved->type;
    return &snapshot.schema().find(Role::relation, sheet.saved->relation)->type;
}

Tenants& Sheets::tenants() {
    if (!tenants_) tenants_.emplace(snapshot);
    return *tenants_;
}

void Sheets::drop(Sheet& sheet) {
    restructured = restructured || (sheet.role <= Role::relation && sheet.stored);
    sheet.open = sheet.dropped = true;
    sheet.values.clear();
    sheet.pairs = {};
    sheet.events.clear();
}

void Sheets::despawn(Entity entity) {
    restructured = true;
    for (const auto& [key, sheet] : all) {
        if (sheet.role == Role::relation && sheet.is_known()) open(sheet.role, sheet.name);
    }
    std::vector<Entity> victims{entity};
    for (std::size_t done = 0; done != victims.size(); ++done) {
        const Entity victim = victims[done];
        if (!tenants().alive(victim)) continue;
        tenants().release(victim);
        for (auto& [key, sheet] : all) {
            sheet.values.erase(victim);
            if (sheet.pairs.empty()) continue;
            for (const Entity target : sheet.pairs.targets(victim)) {
                sheet.pairs.erase(victim, target);
            }
            const Cleanup policy = sheet.options().on_target_despawn;
            for (const Entity source : sheet.pairs.sources(victim)) {
                if (policy == Cleanup::cascade) victims.push_back(source);
                if (policy == Cleanup::release) sheet.pairs.erase(source, victim);
            }
        }
    }
}

} // namespace stele::detail
