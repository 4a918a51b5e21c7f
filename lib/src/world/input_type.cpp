// Which of a schema's inputs a value is.
#include "snapshot/values.hpp"
#include "types/schema_access.hpp"
#include "types/suggest.hpp"
#include "world/step.hpp"

namespace stele::detail {

const std::string& InputType::name_in(const Schema& schema) const {
    std::optional<Type> type;
    const Declaration* match = nullptr;
    for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
        const Declaration& declared = *entry.declaration;
        if (declared.role != Role::input) continue;
        // A snapshot from a file knows no C++ types, so there an input is known by its description.
        if (entry.key.address == 0 && !type) type = as_struct(describe(*binding));
        if (entry.key.address == 0 ? declared.type != *type : !entry.key.matches(key)) continue;
        if (match != nullptr) {
            misuse(cat(type_name(signature), " could be the input ", match->name, " or ",
                       declared.name, "; give it by name"));
        }
        match = &declared;
    }
    if (match == nullptr) misuse(cat(type_name(signature), " is not declared as an input"));
    return match->name;
}

RecordedInput checked_input(const Schema& schema, const RecordedInput& input) {
    const Declaration* declared = schema.find(Role::input, input.type);
    if (declared == nullptr) {
        misuse(cat("the schema has no input named ", quote(input.type),
                   suggest(input.type, schema, Role::input)));
    }
    Packed packed;
    if (const auto fault = pack_value(declared->type, input.value, packed)) {
        misuse(fault->error(input.type).message());
    }
    Value value = read_value(declared->type, packed.cell(declared->type));
    if (first_local(value)) {
        misuse(cat("the input ", input.type,
                   " names a local entity, which is never saved: ", to_string(value)));
    }
    return {input.type, std::move(value), input.player};
}

} // namespace stele::detail
