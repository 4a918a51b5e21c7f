#include "evolve/inputs.hpp"

#include "evolve/load_errors.hpp"
#include "snapshot/values.hpp"

namespace stele::detail {

std::optional<Misfit> conform_input(Sheets& sheets, const Sheet& sheet, Conformer::Mode mode,
                                    RecordedInput& input) {
    const Declaration* saved =
        sheet.open ? nullptr : sheets.snapshot.schema().find(Role::input, input.type);
    if (saved != nullptr && mode == Conformer::Mode::lenient) {
        sheets.origins.mark_saved(input.value, saved->type);
    }
    if (sheet.declared() == nullptr) return std::nullopt;
    return sheets.conformer(sheet, saved == nullptr ? nullptr : &saved->type, mode)
        .conform(input.value);
}

Result<void> settle_inputs(Sheets& sheets) {
    const Evolution& how = sheets.how;
    if (how.inputs == nullptr) return {};
    std::erase_if(*how.inputs, [&](const RecordedInput& input) {
        const Sheet& sheet = sheets.find(Role::input, input.type);
        return sheet.dropped || (sheet.declared() == nullptr &&
                                 (sheet.removed || how.accepts_drops(sheet.owner()) ||
                                  (sheet.saved != nullptr && how.carries(*sheet.saved))));
    });
    for (RecordedInput& input : *how.inputs) {
        const Sheet& sheet = sheets.find(Role::input, input.type);
        if (sheet.declared() == nullptr) return lost_type(sheets, sheet);
        if (const auto misfit = conform_input(sheets, sheet, Conformer::Mode::strict, input)) {
            return Error(ErrorCode::schema_mismatch,
                         cat("the input ", sheet.name, misfit->path, " ", misfit->problem));
        }
        const Type& type = sheet.declared()->type;
        Packed packed;
        if (const auto fault = pack_value(type, input.value, packed)) {
            return Error(ErrorCode::schema_mismatch, fault->error(sheet.name).message());
        }
        input = {sheet.name, read_value(type, packed.cell(type)), input.player};
    }
    return {};
}

} // namespace stele::detail
