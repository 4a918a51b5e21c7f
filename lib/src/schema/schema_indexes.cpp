// The indexes that a schema declares.
#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/contributions.hpp"
#include "schema/field_path.hpp"
#include "schema/layout.hpp"
#include "schema/schema_access.hpp"
#include "schema/suggest.hpp"

namespace stele {

using namespace detail;

namespace {

/// The first part of a type that a key cannot have, or null.
const Type* unfit_for_key(const Type& type) {
    if (type.is_tag() || row_size(type) == 0) return &type;
    if (type.kind() == TypeKind::array) return unfit_for_key(type.element());
    // That is how flags are saved.
    if (type.kind() == TypeKind::set && type.element().kind() == TypeKind::enumeration) {
        return nullptr;
    }
    if (type.kind() != TypeKind::structure) {
        return is_scalar(type.kind()) || type.kind() == TypeKind::enumeration ? nullptr : &type;
    }
    for (const Field& field : type.fields()) {
        if (const Type* unfit = unfit_for_key(field.type)) return unfit;
    }
    return nullptr;
}

} // namespace

Result<KeyPlace> detail::find_key(const Declaration& component, std::string_view path) {
    const std::string place = cat("the index on ", printable(join_path(component.name, path)));
    KeyPlace key{&component.type};
    if (!path.empty()) {
        const auto parsed = parse_path(component.type, path);
        if (const Fault* fault = std::get_if<Fault>(&parsed)) {
            return invalid(place, ": ", fault->problem);
        }
        for (const PathStep& step : std::get<std::vector<PathStep>>(parsed)) {
            const Type& outer = *key.type;
            if (outer.kind() == TypeKind::structure) {
                key.type = &outer.fields()[step.index].type;
                key.path += field_step(outer.fields()[step.index].name);
            } else if (outer.kind() == TypeKind::array && step.index < outer.size()) {
                key.type = &outer.element();
                key.path += cat("[", step.index, "]");
            } else {
                return invalid(place, ": a key must always be there, and ", printable(step.text),
                               " of ", cut_short(to_string(outer), 120), " may not be");
            }
            key.steps.push_back(step.index);
        }
        if (key.path.starts_with('.')) key.path.erase(0, 1);
    }
    if (key.type->is_tag()) {
        return invalid(place, ": the key has no fields; list them with STELE_FIELDS, or find a "
                              "tag's entities with a query");
    }
    if (const Type* unfit = unfit_for_key(*key.type)) {
        return invalid(place, ": a key cannot hold ", cut_short(to_string(*unfit), 120),
                       "; use numbers, enums, entities, strings, or structs or arrays of those");
    }
    return key;
}

const DeclaredIndex* SchemaAccess::insert(Schema& schema, const DeclaredIndex& index) {
    const auto key = [](const DeclaredIndex& of) { return std::tie(of.component, of.path); };
    const auto at = std::ranges::lower_bound(schema.indexes_, key(index), {}, key);
    if (at != schema.indexes_.end() && key(*at) == key(index)) return &*at;
    schema.indexes_.insert(at, index);
    return nullptr;
}

Schema& Schema::add_index(std::string_view component, std::string_view path, bool unique) {
    const Declaration* declared = find(Role::component, component);
    if (declared == nullptr) {
        misuse(cat("declare the component ", quote(component), " before its indexes",
                   suggest(component, *this, Role::component)));
    }
    const Result<KeyPlace> key = find_key(*declared, path);
    if (!key) misuse(key.error().message());
    if (SchemaAccess::insert(*this, {declared->name, key->path, unique}) != nullptr) {
        misuse(cat("the index on ", join_path(component, key->path), " is declared twice"));
    }
    Contributions& made = contributions();
    made.all.insert({.kind = Contribution::Kind::index,
                     .module = home_,
                     .build = made.home,
                     .name = declared->name,
                     .path = key->path});
    return *this;
}

Schema& Schema::add_index(TypeKey key, std::string_view signature, std::string_view path,
                          bool unique) {
    for (const SchemaEntry& entry : entries_) {
        if (entry.declaration->role == Role::component && entry.key.matches(key)) {
            return add_index(entry.declaration->name, path, unique);
        }
    }
    misuse(cat("declare ", type_name(signature), " as a component before its indexes"));
}

} // namespace stele
