#include "evolve/inputs.hpp"

#include "snapshot/values.hpp"

namespace stele::detail {

std::optional<Fault> conform_input(Sheets& sheets, const Sheet& sheet, Conformer::Mode mode,
                                   RecordedInput& input) {
    if (sheet.declared() == nullptr) return std::nullopt;
    const Declaration* saved = sheets.snapshot.schema().find(Role::input, input.type);
    return Conformer(*sheet.declared(), sheet.present->storable,
                     sheet.open || saved == nullptr ? nullptr : &saved->type, mode,
                     sheets.how.defaults, sheets.notes)
        .conform(input.value);
}

Result<void> settle_inputs(Sheets& sheets) {
    for (RecordedInput& input : sheets.how.inputs) {
        const Sheet& sheet = sheets.find(Role::input, input.type);
        if (sheet.declared() == nullptr) continue;
        if (const auto fault = conform_input(sheets, sheet, Conformer::Mode::strict, input)) {
            return Error(ErrorCode::schema_mismatch,
                         cat("the input ", sheet.name, fault->path, " ", fault->problem));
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
