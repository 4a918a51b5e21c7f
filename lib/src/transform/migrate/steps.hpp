// The steps that follow the migrations, and the errors in which they say what to declare.
#pragma once

#include "transform/migrate/migrator.hpp"

namespace stele::detail {

/// `state` is that of the input's type. It does nothing unless the schema declares that.
std::optional<Misfit> retype_input(Migrator& migrator, const TypeState& state, Retyper::Mode mode,
                                   RecordedInput& input);

/// After the migrations, gives each input its present name and shape. One of a type that the schema
/// lacks goes if the game has said so, or if that type is carried.
Result<void> resolve_inputs(Migrator& migrator);

/// After the migrations, decides whether each type is loaded, carried, dropped or fails the load.
/// Returns what the result declares.
Result<std::shared_ptr<const Schema>> resolve_types(Migrator& migrator);

/// The save with the types of `schema`. It keeps the pages of each type that no migration has
/// opened and that fits as it is, and brings the values of the others to their new types.
Result<Snapshot> write_result(Migrator& migrator, const std::shared_ptr<const Schema>& schema);

/// For values of a type that the schema does not save.
Error lost_type(const Migrator& migrator, const TypeState& state);
/// Adds which version's migration has to mend a problem with this type.
Error needs_migration(const Migrator& migrator, const Declaration& type,
                      const std::string& problem);

} // namespace stele::detail
