#include "world/evolving.hpp"

#include "world/cpp_defaults.hpp"

namespace stele {
namespace detail {
namespace {

Result<Evolved> evolve_under(const Core& core, const Snapshot& snapshot, const TypeSet& types,
                             const Schema& own, Unknown unknown, bool part,
                             std::vector<RecordedInput>* inputs = nullptr) {
    const Context context = core.options.context;
    const CppDefaults defaults(context);
    const auto carries = [&](const Declaration& saved) {
        return !SchemaAccess::version_of(own, saved.module) ||
               core.schemas.goes_on_carrying(saved, own);
    };
    return within_memory([&] {
        return evolve(snapshot, {*types.all, types.described, context, defaults, carries, unknown,
                                 part, inputs});
    });
}

} // namespace

Result<Evolved> evolve_world(const Core& core, const Snapshot& snapshot, const TypeSet& types,
                             Unknown unknown) {
    if (state_of(snapshot).schema == types.own_described) return Evolved{snapshot, {}};
    return evolve_under(core, snapshot, types.own_only(), *types.own, unknown, false);
}

Result<Snapshot> evolve_tick(const World& world, const Snapshot& snapshot,
                             std::vector<RecordedInput>& inputs) {
    Core& core = core_of(world);
    const Closed closed(core, Mode::adapting, "evolve a snapshot");
    // Nothing is restored from the result, so the types that a restore would refuse can stay in it.
    const Schema& own = *core.schemas.own;
    const Unknown unknown = SchemaAccess::accepts_drops(own, "") ? Unknown::refuse : Unknown::carry;
    const Result<Evolved> evolved =
        evolve_under(core, snapshot, core.schemas.own_only(), own, unknown, false, &inputs);
    STELE_TRY(evolved);
    return evolved->snapshot;
}

Result<Evolved> evolve_part(const Core& core, const Snapshot& part, Unknown unknown) {
    const TypeSet& types = core.schemas;
    if (unknown == Unknown::drop) {
        return evolve_under(core, part, types.own_only(), *types.own, unknown, true);
    }
    // Nothing here can migrate a module that is switched off.
    for (const SchemaEntry& entry : SchemaAccess::entries(part.schema())) {
        const std::string& owner = entry.declaration->module;
        const auto carried = SchemaAccess::version_of(*types.all, owner);
        const auto given = SchemaAccess::version_of(part.schema(), owner);
        if (SchemaAccess::version_of(*types.own, owner) || !carried || carried == given) continue;
        return Error(ErrorCode::schema_mismatch,
                     cat("the part has ", entry.declaration->name, " of version ", *given, " of ",
                         module_text(owner), ", but the world carries version ", *carried,
                         "; switch it on, or drop unknown types"));
    }
    return evolve_under(core, part, types, *types.own, unknown, true);
}

} // namespace detail

Result<Snapshot> World::evolve(const Snapshot& snapshot, RestoreOptions options) const {
    detail::Core& core = detail::core_of(*this);
    const detail::Closed closed(core, detail::Mode::adapting, "evolve a snapshot");
    Result<detail::Evolved> evolved = evolve_world(core, snapshot, core.schemas, options.unknown);
    STELE_TRY(evolved);
    if (options.report != nullptr) *options.report = std::move(evolved->report);
    return evolved->snapshot;
}

} // namespace stele
