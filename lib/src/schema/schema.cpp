#include <stele/schema.hpp>

#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/contributions.hpp"
#include "schema/event_row.hpp"
#include "schema/layout.hpp"
#include "schema/schema_access.hpp"
#include "schema/suggest.hpp"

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
    const Role role = declaration.role;
    const RelationOptions allowed{.aspect = role < Role::input ? aspect : ""};
    if ((role != Role::relation && declaration.options != allowed) ||
        (role != Role::reader && !declaration.relation.empty()) ||
        (declaration.transient && (role == Role::resource || role == Role::input))) {
        return invalid("it has an option that its role does not take");
    }
    if (role == Role::reader) return {};
    if (declaration.transient && aspect.empty()) return invalid("the main aspect is not transient");
    return declaration.type.check();
}

Result<void> check_against(const SchemaEntry& entry, const SchemaEntry& other) {
    const Declaration& added = *entry.declaration;
    const Declaration& known = *other.declaration;
    if (entry.storable != nullptr && other.key.address == entry.key.address &&
        known.role == added.role) {
        return invalid("its C++ type is already declared as ", detail::quote(known.name));
    }
    if (!added.options.aspect.empty() && added.transient != known.transient &&
        added.options.aspect == known.options.aspect) {
        return invalid("the aspect ", added.options.aspect, " cannot be both saved and transient; ",
                       known.name, known.transient ? " is transient" : " is saved");
    }
    return {};
}

auto saved_entries(const std::vector<SchemaEntry>& entries) {
    std::vector<const Declaration*> saved;
    for (const SchemaEntry& entry : entries) {
        if (!entry.declaration->transient) saved.push_back(entry.declaration.get());
    }
    return saved;
}

} // namespace

Result<void> Schema::insert(Declaration declaration, detail::TypeKey key,
                            const detail::Storable* storable) {
    const bool owned = !declaration.options.aspect.empty();
    if (declaration.options.aspect == own_aspect) declaration.options.aspect = declaration.name;
    if (declaration.options.aspect == main_aspect) declaration.options.aspect.clear();
    declaration.type = detail::as_struct(declaration.type);
    const std::string place =
        detail::cat(to_string(declaration.role), " ", detail::quote(declaration.name));
    if (auto checked = check(declaration); !checked) return checked.error().within(place);
    if (storable != nullptr && !declaration.transient) {
        const Result<void> whole = detail::check_no_unsaved_state(storable->binding());
        if (!whole) return whole.error().within(place);
    }
    if (find(declaration.role, declaration.name) != nullptr) {
        return invalid(place, " is declared twice");
    }
    if (const auto old = renamed_.find({declaration.role, declaration.name});
        old != renamed_.end()) {
        return detail::name_taken(declaration.role, old->second, declaration.name);
    }
    if (!declaration.module.empty() && !modules_.contains(declaration.module)) {
        return invalid(place, ": there is no module ", detail::quote(declaration.module),
                       detail::suggest(declaration.module, modules_, &Modules::value_type::first));
    }
    if (declaration.role == Role::reader) {
        const Declaration* relation = find(Role::relation, declaration.relation);
        if (relation == nullptr) {
            return invalid(place, ": there is no relation ", detail::quote(declaration.relation),
                           detail::suggest(declaration.relation, *this, Role::relation));
        }
        declaration.type = detail::event_row(relation->type);
        declaration.transient = relation->transient;
    }
    const auto at = place_of(entries_, declaration.role, declaration.name);
    SchemaEntry entry{std::make_shared<const Declaration>(std::move(declaration)), key, storable,
                      owned};
    const std::string& aspect = entry.declaration->options.aspect;
    const std::uint32_t transient = entry.declaration->transient ? 1 : 0;
    const auto known = aspects_.find(aspect);
    if (storable != nullptr || (known != aspects_.end() && known->second != transient)) {
        for (const SchemaEntry& other : entries_) {
            if (auto fits = check_against(entry, other); !fits) return fits.error().within(place);
        }
    }
    if (!aspect.empty()) aspects_[aspect] = transient;
    last_ = entry.declaration;
    entries_.insert(at, std::move(entry));
    return {};
}

Result<void> Schema::add_own(Declaration declaration, detail::TypeKey key,
                             const detail::Storable* storable, detail::Build build) {
    using Kind = detail::Contribution::Kind;
    if (declaration.module.empty()) declaration.module = home_;
    STELE_TRY(insert(std::move(declaration), key, storable));
    detail::Contributions& made = contributions();
    if (build == nullptr) build = made.home;
    made.all.insert({Kind::type, last_->module, build, last_->name, last_->role, 0, key, storable});
    if (!home_.empty()) made.all.insert({Kind::module, home_, build});
    return {};
}

detail::Contributions& Schema::contributions() {
    if (contributions_.use_count() != 1) {
        contributions_ =
            std::make_shared<detail::Contributions>(detail::SchemaAccess::contributions(*this));
    }
    return *contributions_;
}

const detail::Contributions& detail::SchemaAccess::contributions(const Schema& schema) {
    static const Contributions none;
    return schema.contributions_ == nullptr ? none : *schema.contributions_;
}

Result<void> Schema::declare(Declaration declaration) {
    return add_own(std::move(declaration), {}, nullptr, nullptr);
}

Schema& Schema::must_declare(Declaration declaration) {
    detail::or_misuse(declare(std::move(declaration)));
    return *this;
}

Schema& Schema::bind(Declaration declaration, detail::TypeKey key, const detail::Storable& storable,
                     detail::Build build) {
    declaration.type = detail::describe(storable.binding());
    detail::or_misuse(add_own(std::move(declaration), key, &storable, build));
    return *this;
}

Schema& Schema::component(std::string name, const Type& type, const ComponentOptions& options) {
    return must_declare({Role::component, std::move(name), type, {.aspect = options.aspect}});
}

Schema& Schema::relation(std::string name, const Type& payload, RelationOptions options) {
    return must_declare({Role::relation, std::move(name), payload, std::move(options)});
}

Schema& Schema::resource(std::string name, const Type& type) {
    return must_declare({Role::resource, std::move(name), type});
}

Schema& Schema::input(std::string name, const Type& type) {
    return must_declare({Role::input, std::move(name), type});
}

Schema& Schema::reader(std::string name, std::string relation) {
    Declaration declaration{Role::reader, std::move(name)};
    declaration.relation = std::move(relation);
    return must_declare(std::move(declaration));
}

std::string Schema::relation_name(detail::TypeKey key, std::string_view signature) const {
    for (const SchemaEntry& entry : entries_) {
        if (entry.declaration->role == Role::relation && entry.key.matches(key)) {
            return entry.declaration->name;
        }
    }
    detail::misuse(
        detail::cat("declare ", detail::type_name(signature), " as a relation before its readers"));
}

TransientAspect Schema::transient(std::string aspect) { return {*this, std::move(aspect)}; }

Declaration TransientAspect::placed(Declaration declaration) const {
    std::string& aspect = declaration.options.aspect;
    if (!aspect.empty() && aspect != name_) {
        detail::misuse(detail::cat("the relation ", detail::quote(declaration.name),
                                   " cannot be in both ", detail::quote(name_), " and ",
                                   detail::quote(aspect)));
    }
    aspect = name_;
    declaration.transient = true;
    return declaration;
}

TransientAspect& TransientAspect::component(std::string name, const Type& type) {
    schema_->must_declare(placed({Role::component, std::move(name), type}));
    return *this;
}

TransientAspect& TransientAspect::relation(std::string name, const Type& payload,
                                           RelationOptions options) {
    schema_->must_declare(placed({Role::relation, std::move(name), payload, std::move(options)}));
    return *this;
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
    const auto same = [](const Declaration* x, const Declaration* y) { return x == y || *x == *y; };
    return &a == &b ||
           (a.version_ == b.version_ && a.modules_ == b.modules_ &&
            std::ranges::equal(saved_entries(a.entries_), saved_entries(b.entries_), same));
}

const SchemaEntry* detail::SchemaAccess::find(const Schema& schema, Role role,
                                              std::string_view name) {
    const auto at = place_of(schema.entries_, role, name);
    const bool found = at != schema.entries_.end() && at->declaration->role == role &&
                       at->declaration->name == name;
    return found ? &*at : nullptr;
}

Schema detail::SchemaAccess::in_own_aspects(Schema schema) {
    for (SchemaEntry& entry : schema.entries_) {
        if (entry.declaration->role != Role::component || entry.declaration->transient) continue;
        Declaration moved = *entry.declaration;
        moved.options.aspect = moved.name;
        entry.declaration = std::make_shared<const Declaration>(std::move(moved));
    }
    return schema;
}

Schema detail::SchemaAccess::unbound(Schema schema) {
    std::erase_if(schema.entries_,
                  [](const SchemaEntry& entry) { return entry.declaration->transient; });
    for (SchemaEntry& entry : schema.entries_) entry.storable = nullptr;
    schema.indexes_.clear();
    schema.migrations_.clear();
    schema.renamed_.clear();
    schema.removed_.clear();
    schema.accepting_drops_.clear();
    schema.home_.clear();
    schema.contributions_.reset();
    return schema;
}

} // namespace stele
