#include "base/attempt.hpp"
#include "world/capture/capture.hpp"

namespace stele {
namespace detail {
namespace {

Result<Evolved> evolve_under(const Core& core, const Snapshot& snapshot, const TypeSet& types,
                             Unknown unknown, bool part,
                             std::vector<RecordedInput>* inputs = nullptr) {
    const Context context = core.options.context;
    std::map<const Storable*, ObjectType> planned;
    const auto defaults = [&](const Storable& storable, DefaultObject::Use use) {
        const ObjectType& type = planned.try_emplace(&storable, storable).first->second;
        use_as_default(type.plan(), ObjectArray(type, 1).data(), context, use);
    };
    const auto carries = [&](const Declaration& saved) {
        return !SchemaAccess::version_of(*types.own, saved.module) ||
               core.types.schemas.goes_on_carrying(saved, *types.own);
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
    return evolve_under(core, snapshot, types.own_only(), unknown, false);
}

Result<Snapshot> evolve_tick(const World& world, const Snapshot& snapshot,
                             std::vector<RecordedInput>& inputs) {
    Core& core = core_of(world);
    const ModeLock mode_lock(core.commands.lock, LockMode::adapting, "evolve a snapshot");
    // Nothing is restored from the result, so the types that a restore would refuse can stay in it.
    const Schema& own = *core.types.schemas.own;
    const Unknown unknown = SchemaAccess::accepts_drops(own, "") ? Unknown::refuse : Unknown::carry;
    STELE_LET(const Evolved evolved,
              evolve_under(core, snapshot, core.types.schemas.own_only(), unknown, false, &inputs));
    return evolved.snapshot;
}

Result<Evolved> evolve_part(const Core& core, const Snapshot& part, Unknown unknown) {
    const TypeSet& types = core.types.schemas;
    if (unknown == Unknown::drop) return evolve_under(core, part, types.own_only(), unknown, true);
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
    return evolve_under(core, part, types, unknown, true);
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
