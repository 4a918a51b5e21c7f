// The steps of evolving a snapshot: match its types, run the migrations, resolve what the result
// declares, and then make it.
#include "transform/migrate/evolve.hpp"

#include "base/attempt.hpp"
#include "transform/migrate/steps.hpp"

#include <stele/diff.hpp>

namespace stele::detail {
namespace {

/// The game's come first, then each module's in the order of their names.
Result<void> run_migrations(Migrator& migrator) {
    const Schema& schema = migrator.how.schema;
    Modules chains = schema.modules();
    chains.emplace("", *SchemaAccess::version_of(schema, ""));
    const Migrations& steps = SchemaAccess::migrations(schema);

    for (const auto& [name, version] : chains) {
        // A module that the save has never met has nothing in it to migrate.
        const std::uint32_t saved =
            SchemaAccess::version_of(migrator.snapshot.schema(), name).value_or(version);
        if (saved == version) continue;
        for (auto step = steps.upper_bound({name, saved});
             step != steps.end() && step->first.first == name; ++step) {
            migrator.spawns.start(name, step->first.second);
            const Result<void> done =
                caught_as(ErrorCode::schema_mismatch, [&] { return migrator.run(*step->second); });
            if (!done) {
                const auto& [state, owner] = migrator.visited;
                return done.error().within(
                    cat("the migration of ", module_text(name), " to version ", step->first.second,
                        state == nullptr ? "" : cat(", at ", state->name, " of ", owner)));
            }
        }
        migrator.notes.insert({What::migrated, name, cat("from version ", saved, " to ", version)});
    }
    return {};
}

using NewNames = std::map<std::string_view, std::string_view>;

void rename_strings(Value& value, const NewNames& names) {
    if (value.kind() == Value::Kind::string) {
        const auto found = names.find(value.as_string());
        if (found != names.end()) value = Value(found->second);
    } else if (value.kind() == Value::Kind::list) {
        for (Value& item : value.edit_items()) rename_strings(item, names);
    } else if (value.kind() == Value::Kind::object) {
        for (Value::Member& member : value.edit_members()) rename_strings(member.value, names);
    }
}

/// The strings of the `layout_resource` are names of components.
void rename_in_layout(Migrator& migrator) {
    if (migrator.snapshot.schema().find(Role::resource, layout_resource) == nullptr ||
        migrator.how.schema.find(Role::resource, layout_resource) == nullptr) {
        return;
    }
    NewNames names;
    for (const auto& [key, state] : migrator.all) {
        if (state.role != Role::component || state.saved == nullptr) continue;
        if (state.saved->name != state.name) names.emplace(state.saved->name, state.name);
    }
    if (names.empty()) return;
    if (Value* layout = migrator.open(Role::resource, layout_resource).find({})) {
        rename_strings(*layout, names);
    }
}

} // namespace

Result<Evolved> evolve(const Snapshot& snapshot, const Evolution& how) {
    STELE_TRY(check_not_newer(snapshot.schema(), how.schema));
    Migrator migrator(snapshot, how);
    STELE_TRY(migrator.match());
    rename_in_layout(migrator);
    STELE_TRY(run_migrations(migrator));
    STELE_TRY(resolve_inputs(migrator));
    STELE_LET(const auto schema, resolve_types(migrator));
    STELE_LET(const Snapshot result, write_result(migrator, schema));
    return Evolved{migrator.spawns.with_all_origins(migrator.snapshot, result),
                   {{migrator.notes.begin(), migrator.notes.end()}}};
}

} // namespace stele::detail
