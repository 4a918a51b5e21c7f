// The inputs of a recorded tick, which are evolved with its snapshot.
#include "transform/migrate/steps.hpp"

#include "snapshot/pages/values.hpp"

namespace stele::detail {

std::optional<Misfit> retype_input(Migrator& migrator, const TypeState& state, Retyper::Mode mode,
                                   RecordedInput& input) {
    const Declaration* saved =
        state.open ? nullptr : migrator.snapshot.schema().find(Role::input, input.type);
    if (saved != nullptr && mode == Retyper::Mode::lenient) {
        migrator.origins.mark_saved(input.value, saved->type);
    }
    if (state.declared() == nullptr) return std::nullopt;
    return migrator.retyper(saved == nullptr ? nullptr : &saved->type, *state.declared(), mode)
        .retype(input.value);
}

Result<void> resolve_inputs(Migrator& migrator) {
    const Evolution& how = migrator.how;
    if (how.inputs == nullptr) return {};
    std::erase_if(*how.inputs, [&](const RecordedInput& input) {
        const TypeState& state = migrator.find(Role::input, input.type);
        return state.dropped || (state.declared() == nullptr &&
                                 (state.removed || how.accepts_drops(state.owner()) ||
                                  (state.saved != nullptr && how.carries(*state.saved))));
    });
    for (RecordedInput& input : *how.inputs) {
        const TypeState& state = migrator.find(Role::input, input.type);
        if (state.declared() == nullptr) return lost_type(migrator, state);
        if (const auto misfit = retype_input(migrator, state, Retyper::Mode::strict, input)) {
            return Error(ErrorCode::schema_mismatch,
                         cat("the input ", state.name, misfit->path, " ", misfit->problem));
        }
        const Type& type = state.declared()->type;
        Packed packed;
        if (const auto fault = pack_value(type, input.value, packed)) {
            return Error(ErrorCode::schema_mismatch, fault->error(state.name).message());
        }
        input = {state.name, read_value(type, packed.cell(type)), input.player};
    }
    return {};
}

} // namespace stele::detail
