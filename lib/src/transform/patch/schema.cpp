#include "base/text.hpp"
#include "format/json/read.hpp"
#include "transform/patch/patch.hpp"

namespace stele::detail {
namespace {

Result<Schema> schema_from(const Value& description, const Limits& limits) {
    const std::string text = to_json(description);
    JsonTree tree(text, false);
    STELE_LET(const Json root, tree.parse());
    return read_json_schema(root, limits);
}

void put(Value& description, const Change& change, const std::optional<Value>& side) {
    if (change.type.empty()) {
        description.set("version", side.value_or(0));
        return;
    }
    const bool of_module = change.subject == Change::Subject::module;
    const std::string section = of_module ? "modules" : cat(to_string(change.role), "s");
    if (description.find(section) == nullptr) description.set(section, Value::object({}));
    description[section].take(change.type);
    if (side) {
        description[section].set(change.type,
                                 of_module ? Value::object({{"version", *side}}) : *side);
    }
}

/// What a schema has where the change is.
std::string entry_of(const Schema& schema, const Change& change) {
    if (change.type.empty()) return cat(schema.version());
    if (change.subject == Change::Subject::module) {
        const auto found = schema.modules().find(change.type);
        return found == schema.modules().end() ? "absent" : cat("at version ", found->second);
    }
    const Declaration* type = schema.find(change.role, change.type);
    return type == nullptr ? "absent" : to_string(*type);
}

} // namespace

Result<Schema> patch_schema(const Schema& schema, const ChangeList& changes, const Limits& limits) {
    if (changes.empty()) return schema;
    Value before = describe(schema);
    Value after = before;
    for (const Change* change : changes) {
        put(before, *change, change->before);
        put(after, *change, change->after);
    }
    const Result<Schema> expected = schema_from(before, limits);
    if (!expected) return mismatch("the diff is for another schema: ", expected.error().message());
    for (const Change* change : changes) {
        const std::string found = entry_of(schema, *change);
        if (found == entry_of(*expected, *change)) continue;
        const bool of_module = change->subject == Change::Subject::module;
        return mismatch(change->type.empty()
                            ? "the schema's version"
                            : cat("the ", of_module ? "module" : to_string(change->role), " ",
                                  printable(change->type)),
                        " is ", cut_short(found, 200), ", but the diff expects ",
                        cut_short(entry_of(*expected, *change), 200));
    }
    Result<Schema> patched = schema_from(after, limits);
    if (!patched) return patched.error().within("the diff's schema");
    return patched;
}

} // namespace stele::detail
