#include "world/registry/type_set.hpp"

#include "base/support.hpp"
#include "schema/schema_access.hpp"
#include "world/binding/key_reader.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Whether `grown` gives the module of `type` another of its role, which `known` has by no name.
bool may_rename(const Schema& known, const Schema& grown, const Declaration& type) {
    if (type.module.empty()) return false;
    const auto is_new = [&](const Declaration* added) {
        if (added->module != type.module || added->transient) return false;
        if (known.find(type.role, added->name) != nullptr) return false;
        return std::ranges::none_of(known.declarations(type.role), [&](const Declaration* old) {
            const SchemaEntry* now = SchemaAccess::find_renamed(grown, type.role, old->name);
            return now != nullptr && now->declaration->name == added->name;
        });
    };
    return std::ranges::any_of(grown.declarations(type.role), is_new);
}

} // namespace

TypeSet TypeSet::of(Schema declared) {
    const auto described = std::make_shared<const Schema>(SchemaAccess::unbound(declared));
    const auto own = std::make_shared<const Schema>(std::move(declared));
    return {own, own, described, described};
}

bool TypeSet::goes_on_carrying(const Declaration& type, const Schema& grown) const {
    const Declaration* held = all->find(type.role, type.name);
    if (held == nullptr) return false;
    const auto version = SchemaAccess::version_of(grown, held->module);
    return version && version == SchemaAccess::version_of(*all, held->module) &&
           !may_rename(*all, grown, *held);
}

bool TypeSet::is_claimed_by(const Schema& grown) const {
    const auto claimed_module = [&](const Modules::value_type& listed) {
        return !own->modules().contains(listed.first) && grown.modules().contains(listed.first);
    };
    const auto claimed_type = [&](const SchemaEntry& entry) {
        const Declaration& type = *entry.declaration;
        return own->find(type.role, type.name) == nullptr &&
               (SchemaAccess::find_renamed(grown, type.role, type.name) != nullptr ||
                SchemaAccess::is_transient_aspect(grown, type.options.aspect) ||
                may_rename(*all, grown, type));
    };
    return std::ranges::any_of(all->modules(), claimed_module) ||
           std::ranges::any_of(SchemaAccess::entries(*all), claimed_type);
}

Result<void> TypeSet::check_no_late_migration(const Schema& grown) const {
    for (const auto& [key, step] : SchemaAccess::migrations(grown)) {
        if (!key.first.empty() || SchemaAccess::migrations(*own).contains(key)) continue;
        return invalid("the game's migration to version ", key.second,
                       " comes after a restore that needed it; extend the world first");
    }
    return {};
}

Result<TypeSet> TypeSet::carrying_too(const Schema& evolved) const {
    const auto known_type = [&](const SchemaEntry& entry) {
        return all->find(entry.declaration->role, entry.declaration->name) != nullptr;
    };
    const auto known_module = [&](const Modules::value_type& listed) {
        return all->modules().contains(listed.first);
    };
    if (std::ranges::all_of(SchemaAccess::entries(evolved), known_type) &&
        std::ranges::all_of(evolved.modules(), known_module)) {
        return *this;
    }
    Schema grown = *all;
    STELE_TRY(grown.extend(evolved));
    const TypeSet whole = of(std::move(grown));
    return TypeSet{own, whole.all, own_described, whole.described};
}

Result<void> check_declared(const Schema& schema, const WorldOptions& options) {
    for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
        const Declaration& type = *entry.declaration;
        if (options.strict_aspects && type.role <= Role::relation && !entry.owned) {
            return invalid("the ", to_string(type.role), " ", type.name,
                           " names no aspect, and strict_aspects is on; the main one is \"",
                           stele::main_aspect, "\"");
        }
    }
    STELE_TRY(check_keys(schema));
    return check_history(schema);
}

} // namespace stele::detail
