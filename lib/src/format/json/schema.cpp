// The reverse of `describe`.
#include "base/text.hpp"
#include "format/json/read.hpp"
#include "schema/recursion.hpp"
#include "schema/schema_access.hpp"
#include "schema/suggest.hpp"

namespace stele::detail {
namespace {

Result<Type> read_type(Json json);

Result<Json> required(Json object, std::string_view key, std::string_view what) {
    if (const std::optional<Json> found = object.find(key)) return *found;
    return object.fail(what, " needs the key \"", key, "\"");
}

Result<bool> flag(Json object, std::string_view key) {
    const std::optional<Json> found = object.find(key);
    if (!found) return false;
    STELE_TRY(found->expect(Json::Kind::boolean, key));
    return found->text() == "true";
}

Result<std::uint32_t> read_version(Json object) {
    const std::optional<Json> found = object.find("version");
    STELE_LET(const Value number,
              found ? read_json_value(*found, TypeKind::u32, "version") : Value(0));
    return static_cast<std::uint32_t>(number.as_uint());
}

Result<std::uint32_t> read_label(Json json, std::string_view key) {
    STELE_LET(const Value number, read_json_value(json, TypeKind::u32, key));
    if (number.as_uint() == 0) return json.fail("the ids of types start at 1");
    return static_cast<std::uint32_t>(number.as_uint());
}

/// `outline` with the label that `json` gives it, if any.
Result<Type> labelled(Json json, const Type& outline) {
    const std::optional<Json> id = json.find("id");
    if (!id) return outline;
    STELE_LET(const std::uint32_t label, read_label(*id, "id"));
    return with_label(outline, label);
}

Result<Type> read_type_at(Json object, std::string_view key, std::string_view what) {
    STELE_LET(const Json inner, required(object, key, what));
    return read_type(inner);
}

Result<std::vector<Field>> read_fields(Json owner, std::string_view key) {
    STELE_LET(const auto items, owner.list(key));
    std::vector<Field> fields;
    for (const Json item : items) {
        STELE_TRY(item.expect_keys({"name", "type"}, "a field"));
        STELE_LET(const Json name, required(item, "name", "a field"));
        STELE_TRY(name.expect(Json::Kind::string, "name"));
        STELE_LET(Type type, read_type_at(item, "type", "a field"));
        fields.push_back({std::string(name.text()), std::move(type)});
    }
    return fields;
}

Result<Type> read_enum(Json json) {
    STELE_TRY(json.expect_keys({"enum", "values", "width"}, "an enum"));
    STELE_LET(const auto listed, json.list("enum"));
    std::vector<std::string> names;
    for (const Json name : listed) {
        STELE_TRY(name.expect(Json::Kind::string, "an enum value's name"));
        names.emplace_back(name.text());
    }
    const Type plain = Type::enumeration(names);
    STELE_LET(const Type width,
              json.find("width") ? read_type_at(json, "width", "an enum") : plain.element());
    if (!is_integer(width.kind())) return json.fail("an enum's width must be an integer type");
    std::vector<Enumerator> enumerators(plain.enumerators().begin(), plain.enumerators().end());
    if (const std::optional<Json> numbers = json.find("values")) {
        STELE_LET(const Value values, read_json_value(*numbers, Type::list(width), "values"));
        if (values.items().size() != names.size()) {
            return numbers->fail("an enum needs as many values as names");
        }
        for (std::size_t i = 0; i < names.size(); ++i) {
            enumerators[i].value = integer_bits(values[i]);
        }
    }
    return Type::enumeration(width.kind(), std::move(enumerators));
}

Result<Type> read_list(Json json) {
    constexpr std::string_view what = R"(the type "list")";
    STELE_TRY(json.expect_keys({"list", "set", "multi", "id"}, what));
    STELE_LET(const Type element, read_type_at(json, "list", what));
    STELE_LET(const bool set, flag(json, "set"));
    const std::optional<Json> multi = json.find("multi");
    if (!multi) return set ? Type::set(element) : Type::list(element);
    if (set) return multi->fail(R"(a list cannot have both "set" and "multi")");
    if (multi->text() != "set" && multi->text() != "map") {
        return multi->fail("multi: ", multi->mismatch(R"("set" or "map")"));
    }
    return TypeAccess::list(element, multi->text() == "set" ? Multi::set : Multi::map);
}

Result<Type> read_container(Json json, TypeKind kind) {
    if (kind == TypeKind::list) return read_list(json);
    const std::string_view key = to_string(kind);
    const std::string what = cat("the type \"", key, "\"");
    const std::string_view extra = kind == TypeKind::array ? "size" : "key";
    STELE_TRY(kind == TypeKind::optional ? json.expect_keys({key, "id"}, what)
                                         : json.expect_keys({key, extra, "id"}, what));
    STELE_LET(const Type element, read_type_at(json, key, what));
    if (kind == TypeKind::optional) return Type::optional(element);
    STELE_LET(const Json detail, required(json, extra, what));
    if (kind == TypeKind::array) {
        STELE_LET(const Value size, read_json_value(detail, TypeKind::u32, extra));
        return Type::array(element, size.as_uint());
    }
    STELE_LET(const Type map_key, read_type(detail));
    return Type::map(map_key, element);
}

Result<Type> read_unlabelled_type(Json json) {
    std::vector<std::string_view> known;
    for (auto number = std::uint8_t{0}; number <= static_cast<std::uint8_t>(TypeKind::map);
         ++number) {
        const auto kind = static_cast<TypeKind>(number);
        const std::string_view name = to_string(kind);
        if (is_scalar(kind) ? !json.is(Json::Kind::string) || json.text() != name
                            : !json.find(name)) {
            if (is_scalar(kind) == json.is(Json::Kind::string)) known.push_back(name);
            continue;
        }
        if (is_scalar(kind)) return Type(kind);
        if (kind == TypeKind::enumeration) return read_enum(json);
        if (has_element(kind)) return read_container(json, kind);
        STELE_TRY(json.expect_keys({name, "id"}, cat("a ", name)));
        STELE_LET(auto fields, read_fields(json, name));
        return kind == TypeKind::structure ? Type::structure(std::move(fields))
                                           : Type::variant(std::move(fields));
    }
    if (json.is(Json::Kind::string)) {
        return json.fail("unknown type ", quote(json.text()), suggest(json.text(), known));
    }
    Json place = json;
    std::string advice;
    for (const Json::Member& member : json.members()) {
        advice = suggest(member.key.text(), known);
        if (advice.empty()) continue;
        place = member.key;
        break;
    }
    return place.fail(json.mismatch("a type: a name such as \"f32\", or an object with enum, list, "
                                    "array, optional, struct, variant, map or ref"),
                      advice);
}

/// An outline.
Result<Type> read_type(Json json) {
    if (const std::optional<Json> target = json.find("ref")) {
        STELE_TRY(json.expect_keys({"ref"}, "a reference"));
        STELE_LET(const std::uint32_t label, read_label(*target, "ref"));
        return reference_to(label);
    }
    STELE_LET(const Type outline, read_unlabelled_type(json));
    return labelled(json, outline);
}

Result<RelationOptions> read_options(Json json) {
    RelationOptions options;
    for (const auto& [key, value] : {std::pair("exclusive", &options.exclusive),
                                     {"ordered", &options.ordered},
                                     {"allow_self", &options.allow_self}}) {
        STELE_LET(*value, flag(json, key));
    }
    STELE_LET(options.aspect, json.text_at("aspect"));
    const std::optional<Json> policy = json.find("on_target_despawn");
    if (!policy) return options;
    NearestName nearest(policy->text());
    for (const Cleanup cleanup : {Cleanup::release, Cleanup::cascade, Cleanup::ignore}) {
        options.on_target_despawn = cleanup;
        if (policy->text() == to_string(cleanup)) return options;
        nearest.offer(to_string(cleanup));
    }
    return policy->fail("on_target_despawn: ",
                        policy->mismatch(R"("release", "cascade" or "ignore")"), nearest.advice());
}

Result<void> expect_keys_of(Role role, Json json, std::string_view what) {
    switch (role) {
    case Role::relation:
        return json.expect_keys({"fields", "aspect", "exclusive", "ordered", "allow_self",
                                 "on_target_despawn", "module", "id"},
                                what);
    case Role::input: return json.expect_keys({"fields", "module", "id"}, what);
    case Role::reader:
        STELE_TRY(json.expect_keys({"relation", "module"}, what));
        STELE_TRY(required(json, "relation", what));
        return {};
    default: return json.expect_keys({"fields", "aspect", "module", "id"}, what);
    }
}

Result<void> read_declaration(Role role, const Json::Member& member, Schema& schema) {
    const Json json = member.value;
    STELE_TRY(
        expect_keys_of(role, json, cat("the ", to_string(role), " ", quote(member.key.text()))));
    STELE_LET(auto fields, read_fields(json, "fields"));
    STELE_LET(const Type outline, labelled(json, Type::structure(std::move(fields))));
    const Result<Type> type = resolve_references(outline);
    if (!type) {
        return member.key.error(
            type.error().within(cat(to_string(role), " ", quote(member.key.text()))));
    }
    STELE_LET(auto options, read_options(json));
    STELE_LET(auto relation, json.text_at("relation"));
    STELE_LET(auto owner, json.text_at("module"));
    const bool no_module = !owner.empty() && !schema.modules().contains(owner);
    const bool no_relation =
        role == Role::reader && schema.find(Role::relation, relation) == nullptr;
    const Result<void> declared =
        schema.declare({role, std::string(member.key.text()), *type, std::move(options),
                        std::move(relation), false, std::move(owner)});
    if (declared) return {};
    const std::optional<Json> unknown = no_module     ? json.find("module")
                                        : no_relation ? json.find("relation")
                                                      : std::nullopt;
    return unknown.value_or(member.key).error(declared.error());
}

Result<void> read_module(const Json::Member& member, Schema& schema) {
    STELE_TRY(member.value.expect_keys({"version"}, "a module"));
    STELE_LET(const std::uint32_t version, read_version(member.value));
    const Result<void> declared =
        SchemaAccess::declare_module(schema, std::string(member.key.text()), version);
    return declared ? declared : member.key.error(declared.error());
}

/// No more than its fields and enum values will count for, without making them.
std::uint64_t least_bytes(Json json) {
    std::uint64_t bytes = 0;
    for (const Json item : json.items()) {
        bytes += schema_part_bytes + item.text().size() + least_bytes(item);
    }
    for (const Json::Member& member : json.members()) {
        if (member.key.text() != "values") bytes += least_bytes(member.value);
    }
    return bytes;
}

} // namespace

Result<Schema> read_json_schema(Json json, const Limits& limits) {
    STELE_TRY(json.expect_keys(
        {"version", "modules", "components", "relations", "resources", "inputs", "readers"},
        "the schema"));
    std::size_t count = 0;
    for (const Json::Member& section : json.members()) count += section.value.members().size();
    STELE_TRY(check_type_count(count, limits));
    if (least_bytes(json) > limits.max_schema_bytes) return schema_too_big(limits);

    Schema schema;
    STELE_LET(const std::uint32_t version, read_version(json));
    schema.set_version(version);
    STELE_LET(const auto modules, json.section("modules"));
    for (const Json::Member& member : modules) STELE_TRY(read_module(member, schema));
    for (const Role role : roles) {
        STELE_LET(const auto members, json.section(cat(to_string(role), "s")));
        for (const Json::Member& member : members) {
            STELE_TRY(read_declaration(role, member, schema));
        }
    }
    STELE_TRY(check_limits(schema, limits));
    return schema;
}

} // namespace stele::detail
