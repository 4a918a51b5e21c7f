#include "journal/tables.hpp"

#include "base/text.hpp"
#include "format/json/read.hpp"
#include "world/api/step.hpp"

namespace stele::detail {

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
    STELE_LET(const Json root, tree.parse());
    std::vector<RecordedInput> inputs;
    for (const Json item : root.items()) {
        const std::optional<Json> type = item.find("type");
        const std::optional<Json> given = item.find("value");
        const Declaration* declared = type ? schema.find(Role::input, type->text()) : nullptr;
        if (declared == nullptr || !given) return invalid("an input is of no declared type");
        STELE_LET(Value value, read_json_value(*given, declared->type, declared->name));
        RecordedInput& input = inputs.emplace_back(RecordedInput{declared->name, std::move(value)});
        if (const std::optional<Json> player = item.find("player")) {
            const auto number = parse_all<decltype(input.player)>(player->text());
            if (!number) return invalid("a player is not a number");
            input.player = *number;
        }
    }
    return inputs;
}

} // namespace stele::detail
