#include <stele/schema.hpp>

#include "types/layout.hpp"
#include "types/schema_access.hpp"
#include "types/support.hpp"
#include "types/text.hpp"

#include <algorithm>

namespace stele {

using detail::invalid;
using detail::SchemaEntry;

namespace {

auto place_of(const std::vector<SchemaEntry>& entries, Role role, std::string_view name) {
    return std::ranges::partition_point(entries, [&](const SchemaEntry& entry) {
        const int order = entry.declaration->name.compare(name);
        return order < 0 || (order == 0 && entry.declaration->role < role);
    });
}

Result<void> check(const Declaration& declaration) {
    if (!detail::is_valid_name(declaration.name)) {
        return invalid("the name is empty or not printable");
    }
    const std::string& aspect = declaration.options.aspect;
    if (!aspect.empty() && !detail::is_valid_name(aspect)) {
        return invalid("the aspect's name is not printable");
    }
    const RelationOptions allowed{.aspect = declaration.role != Role::input ? aspect : ""};
    if (declaration.role != Role::relation && declaration.options != allowed) {
        return invalid("it has an option that its role does not take");
    }
    return declaration.type.check();
}

} // namespace

Result<void> Schema::insert(Declaration declaration, detail::TypeKey key,
                            const detail::Storable* storable) {
    declaration.type = detail::as_struct(declaration.type);
    const std::string place =
        detail::cat(to_string(declaration.role), " ", detail::quote(declaration.name));
    if (auto checked = check(declaration); !checked) return checked.error().within(place);
    if (find(declaration.role, declaration.name) != nullptr) {
        return invalid(place, " is declared twice");
    }
    if (storable != nullptr) {
        for (const SchemaEntry& entry : entries_) {
            if (entry.key.address != key.address || entry.declaration->role != declaration.role) {
                continue;
            }
            return invalid(place, ": its C++ type is already declared as ",
                           detail::quote(entry.declaration->name));
        }
    }
    const auto at = place_of(entries_, declaration.role, declaration.name);
    entries_.insert(at,
                    {std::make_shared<const Declaration>(std::move(declaration)), key, storable});
    return {};
}

Result<void> Schema::declare(Declaration declaration) {
    return insert(std::move(declaration), {}, nullptr);
}

Schema& Schema::require(Declaration declaration) {
    if (auto done = declare(std::move(declaration)); !done) detail::misuse(done.error().message());
    return *this;
}

Schema& Schema::bind(Declaration declaration, detail::TypeKey key,
                     const detail::Storable& storable) {
    declaration.type = detail::describe(storable.binding());
    if (auto done = insert(std::move(declaration), key, &storable); !done) {
        detail::misuse(done.error().message());
    }
    return *this;
}

Schema& Schema::component(std::string name, const Type& type, const ComponentOptions& options) {
    return require({Role::component, std::move(name), type, {.aspect = options.aspect}});
}

Schema& Schema::relation(std::string name, const Type& payload, RelationOptions options) {
    return require({Role::relation, std::move(name), payload, std::move(options)});
}

Schema& Schema::resource(std::string name, const Type& type) {
    return require({Role::resource, std::move(name), type});
}

Schema& Schema::input(std::string name, const Type& type) {
    return require({Role::input, std::move(name), type});
}

const Declaration* Schema::find(Role role, std::string_view name) const {
    const SchemaEntry* entry = detail::SchemaAccess::find(*this, role, name);
    return entry == nullptr ? nullptr : entry->declaration.get();
}

std::vector<const Declaration*> Schema::declarations(Role role) const {
    std::vector<const Declaration*> found;
    for (const SchemaEntry& entry : entries_) {
        if (entry.declaration->role == role) found.push_back(entry.declaration.get());
    }
    return found;
}

bool operator==(const Schema& a, const Schema& b) {
    const auto same = [](const SchemaEntry& x, const SchemaEntry& y) {
        return x.declaration == y.declaration || *x.declaration == *y.declaration;
    };
    return &a == &b ||
           (a.version_ == b.version_ && std::ranges::equal(a.entries_, b.entries_, same));
}

const SchemaEntry* detail::SchemaAccess::find(const Schema& schema, Role role,
                                              std::string_view name) {
    const auto at = place_of(schema.entries_, role, name);
    const bool found = at != schema.entries_.end() && at->declaration->role == role &&
                       at->declaration->name == name;
    return found ? &*at : nullptr;
}

Schema detail::SchemaAccess::unbound(Schema schema) {
    for (SchemaEntry& entry : schema.entries_) entry.storable = nullptr;
    return schema;
}

} // namespace stele
