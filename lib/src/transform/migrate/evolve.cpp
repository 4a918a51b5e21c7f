// The steps of evolving a snapshot: match its types, run the migrations, resolve what the result
// declares, and then make it.
#include "transform/migrate/evolve.hpp"

#include "base/attempt.hpp"
#include "transform/migrate/steps.hpp"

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

} // namespace

Result<Evolved> evolve(const Snapshot& snapshot, const Evolution& how) {
    STELE_TRY(check_not_newer(snapshot.schema(), how.schema));
    Migrator migrator(snapshot, how);
    STELE_TRY(migrator.match());
    STELE_TRY(run_migrations(migrator));
    STELE_TRY(resolve_inputs(migrator));
    STELE_LET(const auto schema, resolve_types(migrator));
    STELE_LET(const Snapshot result, write_result(migrator, schema));
    return Evolved{migrator.spawns.with_all_origins(migrator.snapshot, result),
                   {{migrator.notes.begin(), migrator.notes.end()}}};
}

} // namespace stele::detail
