// Between the game's C++ objects and dynamic values, outside any world.
#include <stele/convert.hpp>

#include "transform/retype/retyper.hpp"
#include "world/binding/plan.hpp"

namespace stele::detail {
namespace {

/// Checks a migration's value as a load would, and gives it the fields that it lacks from `object`.
std::optional<Fault> conform_as_loaded(Value& value, const Plan& plan, void* object,
                                       Context context, ValueOrigins& origins) {
    const Schema no_history;
    // The names that are looked up from here on are not the migration's.
    ValueOrigins none(no_history);
    const ValueOrigins::Checking unchecked(none);

    const auto defaults = [&](const Storable&, DefaultObject::Use use) {
        use_as_default(plan, object, context, use);
    };
    Declaration declared;
    declared.type = as_struct(plan.type);
    const Storable storable;
    Notes notes;
    Retyper retyper(nullptr, declared, Retyper::Mode::strict,
                    {origins, notes, defaults, &storable});
    if (const auto misfit = retyper.retype(value)) {
        return Fault{"it " + misfit->problem, misfit->path};
    }
    // A later migration may want a field that is declared as removed.
    const auto dropped = std::ranges::find(notes, What::dropped, &LoadReport::Note::what);
    if (dropped == notes.end()) return std::nullopt;
    return Fault{"the C++ type has no place for it; take it from the value first",
                 dropped->subject};
}

} // namespace

Value to_value(const Binding& binding, const void* object, Context context) {
    const Plan plan = Plan::of(binding);
    return to_value(plan, as_struct(plan.type), object, context);
}

Result<void> from_value(const Binding& binding, void* object, const Value& value, Context context) {
    const Plan plan = Plan::of(binding);
    std::optional<Fault> fault;
    std::optional<Value> whole;
    if (ValueOrigins* origins = ValueOrigins::checking()) {
        fault = conform_as_loaded(whole.emplace(value), plan, object, context, *origins);
    }
    if (!fault) {
        fault = from_value(plan, as_struct(plan.type), object, whole ? *whole : value, context);
    }
    if (fault) return fault->error(binding.name == nullptr ? "value" : binding.name);
    return {};
}

} // namespace stele::detail
