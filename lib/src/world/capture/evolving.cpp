#include "base/attempt.hpp"
#include "world/capture/capture.hpp"

namespace stele {
namespace detail {

Result<Evolved> evolve_under(const Snapshot& snapshot, const EvolveOptions& how) {
    const TypeSet& types = how.types;
    std::map<const Storable*, ObjectType> planned;
    const auto defaults = [&](const Storable& storable, DefaultObject::Use use) {
        const ObjectType& type = planned.try_emplace(&storable, storable).first->second;
        use_as_default(type.plan(), ObjectArray(type, 1).data(), how.context, use);
    };
    const auto carries = [&](const Declaration& saved) {
        return how.present != nullptr && (!SchemaAccess::version_of(*types.own, saved.module) ||
                                          how.present->goes_on_carrying(saved, *types.own));
    };
    return within_memory([&] {
        return evolve(snapshot, {*types.all, types.described, how.context, defaults, carries,
                                 how.unknown, how.part, how.inputs});
    });
}

Result<Evolved> evolve_world(const Core& core, const Snapshot& snapshot, const TypeSet& types,
                             Unknown unknown) {
    if (state_of(snapshot).schema == types.own_described) return Evolved{snapshot, {}};
    return evolve_under(snapshot,
                        {types.own_only(), &core.types.schemas, core.options.context, unknown});
}

Result<Evolved> evolve_part(const Core& core, const Snapshot& part, Unknown unknown) {
    const TypeSet& types = core.types.schemas;
    const auto under = [&](const TypeSet& wanted) {
        return evolve_under(part, {wanted, &types, core.options.context, unknown, true});
    };
    if (unknown == Unknown::drop) return under(types.own_only());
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
    return under(types);
}

} // namespace detail

Result<Snapshot> World::evolve(const Snapshot& snapshot, RestoreOptions options) const {
    detail::Core& core = detail::core_of(*this);
    const detail::ModeLock mode_lock(core.commands.lock, detail::LockMode::adapting,
                                     "evolve a snapshot");
    STELE_LET(detail::Evolved evolved,
              evolve_world(core, snapshot, core.types.schemas, options.unknown));
    if (options.report != nullptr) *options.report = std::move(evolved.report);
    return evolved.snapshot;
}

} // namespace stele
