#include "world/evolving.hpp"

namespace stele {
namespace detail {
namespace {

using Route = std::span<const std::size_t>;

/// Follows a route through a default object, which it changes on the way. An element has the
/// defaults of its own type, unless its owner's initialiser gave it others.
class DefaultFinder {
  public:
    explicit DefaultFinder(Context context) : context_(context) {}

    Value find(const Plan& plan, void* object, Route route) const {
        if (route.empty()) return to_value(plan, plan.type, object, context_);
        const Binding& binding = plan.binding;
        const std::size_t step = route[0];
        const Route rest = route.subspan(1);
        Value found;
        switch (binding.form) {
        case Form::structure: {
            const auto [field, address] = plan.field(object, step);
            return find(*field, address, rest);
        }
        case Form::bits: return false;
        case Form::array: return find(plan.parts[0], object, rest);
        case Form::sequence:
            binding.set_count(object, 0);
            binding.set_count(object, 1);
            return find(plan.parts[0], binding.at(object, 0), rest);
        case Form::keyed:
            binding.insert(object, [&](void* key, void* value) {
                found = find(plan.parts[step], step == 0 ? key : value, rest);
            });
            return found;
        case Form::adapted:
            (void)binding.load(object, context_, [&](void* saved) {
                found = find(plan.parts[0], saved, route);
                return false;
            });
            return found;
        default: {
            const std::size_t held = binding.form == Form::optional ? 1 : step;
            if (binding.count(object) != held) binding.set_count(object, held);
            return find(plan.parts[step], binding.at(object, 0), rest);
        }
        }
    }

  private:
    Context context_;
};

Value default_of(const Storable& storable, Route route, Context context) {
    const ObjectType type(storable);
    if (type.plan().type.is_tag()) return Value::object({});
    const Objects specimen(type, 1);
    const DefaultFinder finder(context);
    if (type.plan().type.kind() == TypeKind::structure) {
        return finder.find(type.plan(), specimen.data(), route);
    }
    // Its declaration has the one field `value` around it.
    Value found =
        finder.find(type.plan(), specimen.data(), route.empty() ? route : route.subspan(1));
    return route.empty() ? Value::object({{"value", std::move(found)}}) : std::move(found);
}

Result<Evolved> evolve_under(const Core& core, const Snapshot& snapshot, const TypeSet& types,
                             Unknown unknown, bool part, std::span<RecordedInput> inputs = {}) {
    const Context context = core.options.context;
    const auto defaults = [&](const Storable& type, Route route) {
        return default_of(type, route, context);
    };
    return within_memory([&] {
        return evolve(snapshot,
                      {*types.all, types.described, context, defaults, unknown, part, inputs});
    });
}

} // namespace

Result<Evolved> evolve_world(const Core& core, const Snapshot& snapshot, const TypeSet& types,
                             Unknown unknown) {
    if (state_of(snapshot).schema == types.own_described) return Evolved{snapshot, {}};
    return evolve_under(core, snapshot, types.own_only(), unknown, false);
}

Result<Snapshot> evolve_tick(const World& world, const Snapshot& snapshot,
                             std::span<RecordedInput> inputs) {
    Core& core = core_of(world);
    const Closed closed(core, Mode::adapting, "evolve a snapshot");
    const Result<Evolved> evolved =
        evolve_under(core, snapshot, core.schemas.own_only(), Unknown::carry, false, inputs);
    STELE_TRY(evolved);
    return evolved->snapshot;
}

Result<Evolved> evolve_part(const Core& core, const Snapshot& part, Unknown unknown) {
    const TypeSet& types = core.schemas;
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
    const detail::Closed closed(core, detail::Mode::adapting, "evolve a snapshot");
    Result<detail::Evolved> evolved = evolve_world(core, snapshot, core.schemas, options.unknown);
    STELE_TRY(evolved);
    if (options.report != nullptr) *options.report = std::move(evolved->report);
    return evolved->snapshot;
}

} // namespace stele
