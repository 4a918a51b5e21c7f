#include "transform/migrate/steps.hpp"

#include "schema/suggest.hpp"

namespace stele::detail {

Error lost_type(const Migrator& migrator, const TypeState& state) {
    const Schema& schema = migrator.how.schema;
    const std::string_view role = to_string(state.role);
    const std::string old = quote(state.saved == nullptr ? state.name : state.saved->name);
    const bool name_in_use = std::ranges::any_of(roles, [&](Role other) {
        const SchemaEntry* entry = SchemaAccess::find_renamed(schema, other, state.name);
        return entry != nullptr && !entry->declaration->transient;
    });
    const std::string removal =
        cat("declare removed(", old, name_in_use ? cat(", stele::Role::", role) : "", ")");
    if (state.present != nullptr) {
        return {ErrorCode::schema_mismatch,
                cat("the ", role, " ", old,
                    " is in the save, but is transient now. If its saved "
                    "values may go, ",
                    removal)};
    }
    std::vector<Field> added;
    for (const Declaration* type : schema.declarations(state.role)) {
        const auto matched = migrator.all.find({state.role, type->name});
        if (!type->transient &&
            (matched == migrator.all.end() || matched->second.saved == nullptr)) {
            added.push_back({type->name, type->type});
        }
    }
    const std::string likely =
        state.saved == nullptr ? "" : likely_new_name({state.name, state.saved->type}, added);
    const bool of_module = state.saved != nullptr && !state.saved->module.empty();
    return {ErrorCode::schema_mismatch,
            cat("the ", role, " ", old, " is in the save, but not in the schema",
                likely.empty() ? "." : cat("; is it ", quote(likely), " now?"),
                " If it was renamed, add was(", old,
                ") to the new declaration; if it was removed on purpose, ", removal,
                of_module ? ". If another schema of its module declares it, join the two with "
                            "Schema::extend first"
                          : "")};
}

Error needs_migration(const Migrator& migrator, const Declaration& type,
                      const std::string& problem) {
    const Schema& schema = migrator.how.schema;
    const Schema& saved = migrator.snapshot.schema();
    // A module runs migrations only if both the save and the game have it.
    const bool chained =
        schema.modules().contains(type.module) && saved.modules().contains(type.module);
    const std::string owner = chained ? type.module : "";
    const std::uint32_t version = *SchemaAccess::version_of(schema, owner);
    const bool raised = SchemaAccess::version_of(saved, owner) < version;
    const bool migrated = raised && SchemaAccess::migrations(schema).contains({owner, version});
    return {ErrorCode::schema_mismatch,
            cat(problem,
                migrated ? "; see to that in the migration for version "
                : raised ? "; add a migration for version "
                         : "; raise the version, and add a migration for version ",
                std::uint64_t{version} + (raised ? 0 : 1),
                owner.empty() ? "" : " of " + module_text(owner))};
}

} // namespace stele::detail
