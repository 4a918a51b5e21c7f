#include "journal/inputs.hpp"

#include "codec/json_read.hpp"
#include "snapshot/values.hpp"
#include "types/schema_access.hpp"
#include "types/suggest.hpp"

#include <charconv>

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

std::string write_inputs(const Schema& schema, std::span<const RecordedInput> inputs) {
    std::vector<Value> items;
    for (const RecordedInput& input : inputs) {
        Value& item = items.emplace_back(
            Value::object({{"type", input.type}, {"value", checked_input(schema, input).value}}));
        if (input.player != 0) item.set("player", input.player);
    }
    return to_json(Value::list(std::move(items)));
}

Result<std::vector<RecordedInput>> read_inputs(const Schema& schema, std::string_view text) {
    JsonTree tree(text);
    const Result<Json> root = tree.parse();
    STELE_TRY(root);
    std::vector<RecordedInput> inputs;
    for (const Json item : root->items()) {
        const std::optional<Json> type = item.find("type");
        const std::optional<Json> given = item.find("value");
        const Declaration* declared = type ? schema.find(Role::input, type->text()) : nullptr;
        if (declared == nullptr || !given) return invalid("an input is of no declared type");
        Result<Value> value = read_json_value(*given, declared->type, declared->name);
        STELE_TRY(value);
        RecordedInput& input =
            inputs.emplace_back(RecordedInput{declared->name, std::move(*value)});
        if (const std::optional<Json> player = item.find("player")) {
            const std::string_view digits = player->text();
            const char* const end = digits.data() + digits.size();
            const auto [stop, error] = std::from_chars(digits.data(), end, input.player);
            if (error != std::errc() || stop != end) return invalid("a player is not a number");
        }
    }
    return inputs;
}

} // namespace stele::detail
