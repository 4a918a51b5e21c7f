// Descriptions as people read them, and as the JSON form holds them.
#include <stele/schema.hpp>

#include "base/support.hpp"
#include "schema/recursion.hpp"
#include "schema/schema_access.hpp"

#include <array>

namespace stele {
namespace {

using detail::cat;

bool has_default_numbering(const Type& type) {
    std::int64_t next = 0;
    for (const Enumerator& named : type.enumerators()) {
        if (named.value != next++) return false;
    }
    return true;
}

Value describe(const Type& type);

Value describe(std::span<const Field> fields) {
    std::vector<Value> items;
    for (const Field& field : fields) {
        items.push_back(Value::object({{"name", field.name}, {"type", describe(field.type)}}));
    }
    return Value::list(std::move(items));
}

Value describe_enum(const Type& type) {
    std::vector<std::string> names;
    std::vector<Value> values;
    const TypeKind width = type.element().kind();
    for (const Enumerator& named : type.enumerators()) {
        names.push_back(named.name);
        values.push_back(detail::integer_value(named.value, width));
    }
    std::vector<Value::Member> members{{"enum", Value::list({names.begin(), names.end()})}};
    if (!has_default_numbering(type)) members.push_back({"values", Value::list(std::move(values))});
    if (Type::enumeration(names).element().kind() != width) {
        members.push_back({"width", to_string(width)});
    }
    return Value::object(std::move(members));
}

Value describe_kind(const Type& type) {
    const std::string kind(to_string(type.kind()));
    switch (type.kind()) {
    case TypeKind::enumeration: return describe_enum(type);
    case TypeKind::list:
    case TypeKind::optional: {
        Value described = Value::object({{kind, describe(type.element())}});
        if (const detail::Multi multi = detail::multi_of(type); multi != detail::Multi::none) {
            described.set("multi", multi == detail::Multi::set ? "set" : "map");
        }
        return described;
    }
    case TypeKind::set: return Value::object({{"list", describe(type.element())}, {"set", true}});
    case TypeKind::array:
        return Value::object({{kind, describe(type.element())}, {"size", type.size()}});
    case TypeKind::structure:
    case TypeKind::variant: return Value::object({{kind, describe(type.fields())}});
    case TypeKind::map: {
        const auto entry = type.element().fields();
        return Value::object({{kind, describe(entry[1].type)}, {"key", describe(entry[0].type)}});
    }
    default: return kind;
    }
}

/// This and the functions above take an outline.
Value describe(const Type& type) {
    if (const std::uint32_t label = detail::reference_of(type)) {
        return Value::object({{"ref", label}});
    }
    Value described = describe_kind(type);
    if (const std::uint32_t label = detail::label_of(type)) {
        described.edit_members().insert(described.edit_members().begin(), {"id", label});
    }
    return described;
}

std::string join(std::span<const Field> fields) {
    std::string out;
    for (const Field& field : fields) {
        out += cat(out.empty() ? "" : ", ", field.name, ": ", to_string(field.type));
    }
    return cat("{", out, "}");
}

std::string enum_text(const Type& type) {
    std::string out;
    const bool numbered = !has_default_numbering(type);
    for (const Enumerator& named : type.enumerators()) {
        out += cat(out.empty() ? "" : ", ", named.name);
        if (numbered) {
            out += " = " + to_string(detail::integer_value(named.value, type.element().kind()));
        }
    }
    return cat("enum ", to_string(type.element()), " {", out, "}");
}

std::string kind_text(const Type& type) {
    const std::string_view kind = to_string(type.kind());
    switch (type.kind()) {
    case TypeKind::enumeration: return enum_text(type);
    case TypeKind::list:
    case TypeKind::set:
    case TypeKind::optional: return cat(kind, "<", to_string(type.element()), ">");
    case TypeKind::array: return cat(kind, "<", to_string(type.element()), ", ", type.size(), ">");
    case TypeKind::structure: return join(type.fields());
    case TypeKind::variant: return cat(kind, " ", join(type.fields()));
    case TypeKind::map: {
        const auto entry = type.element().fields();
        return cat(kind, "<", to_string(entry[0].type), ", ", to_string(entry[1].type), ">");
    }
    default: return std::string(kind);
    }
}

} // namespace

std::string_view to_string(TypeKind kind) {
    constexpr std::array<std::string_view, 21> names{
        "bool", "i8",    "i16",      "i32",    "i64",     "u8",     "u16",
        "u32",  "u64",   "f32",      "f64",    "string",  "entity", "enum",
        "list", "array", "optional", "struct", "variant", "map",    "set"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Role role) {
    constexpr std::array<std::string_view, 5> names{"component", "relation", "resource", "input",
                                                    "reader"};
    return names.at(static_cast<std::size_t>(role));
}

std::string_view to_string(Cleanup cleanup) {
    constexpr std::array<std::string_view, 3> names{"release", "cascade", "ignore"};
    return names.at(static_cast<std::size_t>(cleanup));
}

std::string to_string(const Type& type) {
    const Type& outline = detail::outline_of(type);
    if (const std::uint32_t label = detail::reference_of(outline)) return cat("#", label);
    const std::uint32_t label = detail::label_of(outline);
    return label == 0 ? kind_text(outline) : cat("#", label, " ", kind_text(outline));
}

std::string to_string(const Declaration& declaration) {
    const std::string owner = declaration.module.empty() ? "" : ", from " + declaration.module;
    if (declaration.role == Role::reader) return cat("of ", declaration.relation, owner);
    const RelationOptions& options = declaration.options;
    std::string out = declaration.type.is_tag() ? "tag" : to_string(declaration.type);
    if (options.exclusive) out += ", exclusive";
    if (options.ordered) out += ", ordered";
    if (options.allow_self) out += ", allow_self";
    if (declaration.role == Role::relation) out += cat(", ", to_string(options.on_target_despawn));
    if (!options.aspect.empty()) {
        out += cat(", in ", declaration.transient ? "transient " : "", "aspect ", options.aspect);
    }
    return out + owner;
}

Value describe(const Declaration& declaration) {
    const RelationOptions& options = declaration.options;
    std::vector<Value::Member> members;
    if (declaration.role == Role::reader) {
        members.push_back({"relation", declaration.relation});
    } else if (!declaration.type.is_tag()) {
        const Type& outline = detail::outline_of(declaration.type);
        if (const std::uint32_t label = detail::label_of(outline)) members.push_back({"id", label});
        members.push_back({"fields", describe(outline.fields())});
    }
    if (options.exclusive) members.push_back({"exclusive", true});
    if (options.ordered) members.push_back({"ordered", true});
    if (options.allow_self) members.push_back({"allow_self", true});
    if (options.on_target_despawn != Cleanup::release) {
        members.push_back({"on_target_despawn", to_string(options.on_target_despawn)});
    }
    if (!options.aspect.empty()) members.push_back({"aspect", options.aspect});
    if (!declaration.module.empty()) members.push_back({"module", declaration.module});
    return Value::object(std::move(members));
}

Value describe(const Schema& schema) {
    std::vector<Value::Member> sections;
    if (const std::uint32_t version = *detail::SchemaAccess::version_of(schema, ""); version != 0) {
        sections.push_back({"version", version});
    }
    std::vector<Value::Member> modules;
    modules.reserve(schema.modules().size());
    for (const auto& [name, version] : schema.modules()) {
        modules.push_back({name, Value::object({{"version", version}})});
    }
    if (!modules.empty()) sections.push_back({"modules", Value::object(std::move(modules))});
    for (const Role role : roles) {
        std::vector<Value::Member> members;
        for (const Declaration* declared : schema.declarations(role)) {
            if (!declared->transient) members.push_back({declared->name, describe(*declared)});
        }
        if (!members.empty()) {
            sections.push_back({cat(to_string(role), "s"), Value::object(std::move(members))});
        }
    }
    return Value::object(std::move(sections));
}

} // namespace stele
