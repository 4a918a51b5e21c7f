#include "journal/inputs.hpp"

#include "codec/json_read.hpp"
#include "snapshot/values.hpp"

namespace stele::detail {

std::string write_inputs(const Schema& schema, std::span<const RecordedInput> inputs) {
    std::vector<Value> items;
    for (const RecordedInput& input : inputs) {
        const Declaration* declared = schema.find(Role::input, input.type);
        if (declared == nullptr) {
            misuse(cat("the snapshot's schema has no input named ", quote(input.type)));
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
        items.push_back(Value::object({{"type", input.type}, {"value", std::move(value)}}));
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
        inputs.push_back({declared->name, std::move(*value)});
    }
    return inputs;
}

} // namespace stele::detail
