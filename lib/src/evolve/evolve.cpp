// The steps of evolving a snapshot: match its types, run the migrations, settle what the result
// declares, and then make it.
#include "evolve/evolve.hpp"

#include "evolve/inputs.hpp"
#include "evolve/rebuild.hpp"
#include "evolve/settlement.hpp"
#include "types/attempt.hpp"

namespace stele::detail {
namespace {

/// The game's come first, then each module's in the order of their names.
Result<void> run_migrations(Sheets& sheets) {
    const Schema& schema = sheets.how.schema;
    Modules chains = schema.modules();
    chains.emplace("", *SchemaAccess::version_of(schema, ""));
    const Migrations& steps = SchemaAccess::migrations(schema);

    for (const auto& [name, version] : chains) {
        // A module that the save has never met has nothing in it to migrate.
        const std::uint32_t saved =
            SchemaAccess::version_of(sheets.snapshot.schema(), name).value_or(version);
        if (saved == version) continue;
        for (auto step = steps.upper_bound({name, saved});
             step != steps.end() && step->first.first == name; ++step) {
            const Result<void> done =
                caught_as(ErrorCode::schema_mismatch, [&] { return sheets.run(*step->second); });
            if (!done) {
                const auto& [sheet, owner] = sheets.visited;
                return done.error().within(
                    cat("the migration of ", module_text(name), " to version ", step->first.second,
                        sheet == nullptr ? "" : cat(", at ", sheet->name, " of ", owner)));
            }
        }
        sheets.notes.insert({What::migrated, name, cat("from version ", saved, " to ", version)});
    }
    return {};
}

} // namespace

Result<Evolved> evolve(const Snapshot& snapshot, const Evolution& how) {
    STELE_TRY(check_not_newer(snapshot.schema(), how.schema));
    Sheets sheets(snapshot, how);
    STELE_TRY(sheets.match());
    STELE_TRY(run_migrations(sheets));
    STELE_TRY(settle_inputs(sheets));
    const auto schema = settle_types(sheets);
    STELE_TRY(schema);
    const Result<Snapshot> result = (sheets.restructured ? rebuild : rewrite)(sheets, *schema);
    STELE_TRY(result);
    return Evolved{result->with_metadata(snapshot.metadata()),
                   {{sheets.notes.begin(), sheets.notes.end()}}};
}

} // namespace stele::detail
