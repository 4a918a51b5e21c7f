// Which types a world has: the game's, which only grow, and those that it carries for the save that
// it last restored.
//
// A type that leaves goes on the shelf with its tables, empty, since queries remember both. It
// comes back if a later save has the very same one. The game never gets a handle to a carried type,
// so nothing can write to the shelf.
#include "world/core.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

std::unique_ptr<LiveType> make_type(const SchemaEntry& entry, Core& core) {
    switch (entry.declaration->role) {
    case Role::component: return std::make_unique<LiveType>(entry, core);
    case Role::relation: return std::make_unique<LiveRelation>(entry, core);
    case Role::resource: return std::make_unique<LiveResource>(entry, core);
    default: return std::make_unique<LiveReader>(entry, core);
    }
}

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

/// Whether `grown` declares a type or a module that `present` only carries, may have renamed such a
/// type, or makes its aspect transient.
bool claims_carried(const TypeSet& present, const Schema& grown) {
    const auto claimed_module = [&](const Modules::value_type& listed) {
        return !present.own->modules().contains(listed.first) &&
               grown.modules().contains(listed.first);
    };
    const auto claimed_type = [&](const SchemaEntry& entry) {
        const Declaration& type = *entry.declaration;
        return present.own->find(type.role, type.name) == nullptr &&
               (SchemaAccess::find_renamed(grown, type.role, type.name) != nullptr ||
                SchemaAccess::is_transient_aspect(grown, type.options.aspect) ||
                may_rename(*present.all, grown, type));
    };
    return std::ranges::any_of(present.all->modules(), claimed_module) ||
           std::ranges::any_of(SchemaAccess::entries(*present.all), claimed_type);
}

/// What the world carries is at the game's present version already, and would pass it by.
Result<void> check_no_late_migration(const TypeSet& present, const Schema& grown) {
    for (const auto& [key, step] : SchemaAccess::migrations(grown)) {
        if (!key.first.empty() || SchemaAccess::migrations(*present.own).contains(key)) continue;
        return invalid("the game's migration to version ", key.second,
                       " comes after a restore that needed it; extend the world first");
    }
    return {};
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

Result<TypeSet> TypeSet::carrying(const Schema& evolved) const {
    return own_only().carrying_too(evolved);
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
    return check_history(schema);
}

Result<void> Core::extend(const Schema& more) {
    require_unlocked("add types");
    Schema grown = *schemas.own;
    STELE_TRY(grown.extend(more));
    STELE_TRY(check_declared(grown, options));
    TypeSet next = TypeSet::of(std::move(grown));
    if (schemas.carries()) {
        STELE_TRY(check_no_late_migration(schemas, *next.own));
        if (claims_carried(schemas, *next.own)) {
            return restore(checked_capture(Pass::full), next, {.keep_transient = true});
        }
        Result<TypeSet> carrying = next.carrying(*schemas.described);
        STELE_TRY(carrying);
        next = std::move(*carrying);
    }
    switch_types(std::move(next));
    return {};
}

/// From among the world's types or from the shelf, if it is there. `relation` is that of a reader.
std::unique_ptr<LiveType> Core::take_type(const SchemaEntry& entry, bool carried,
                                          const LiveType* relation) {
    const Declaration& declared = *entry.declaration;
    const auto serves = [&](const std::unique_ptr<LiveType>& type) {
        return type != nullptr && type->carried == carried && *type->declared == declared &&
               (relation == nullptr || static_cast<const LiveReader&>(*type).relation == relation);
    };
    if (const SchemaEntry* known =
            types.empty() ? nullptr
                          : SchemaAccess::find(*schemas.all, declared.role, declared.name)) {
        auto& type =
            types[static_cast<std::size_t>(known - SchemaAccess::entries(*schemas.all).data())];
        if (serves(type)) return std::move(type);
    }
    // One of the game's on the shelf may have come from a library that is gone.
    if (const auto kept = std::ranges::find_if(shelf, serves); carried && kept != shelf.end()) {
        return std::move(*kept);
    }
    std::unique_ptr<LiveType> type = make_type(entry, *this);
    type->carried = carried;
    if (relation != nullptr) static_cast<LiveReader&>(*type).relation = relation;
    if (declared.role <= Role::relation) {
        make_aspect(declared.options.aspect, declared.transient).adopt(*type);
    }
    return type;
}

TypeSet Core::switch_types(TypeSet next) {
    const std::span<const SchemaEntry> listed = SchemaAccess::entries(*next.all);
    std::vector<std::unique_ptr<LiveType>> chosen(listed.size());
    for (const bool of_readers : {false, true}) {
        for (std::size_t i = 0; i < listed.size(); ++i) {
            const Declaration& type = *listed[i].declaration;
            if (type.role == Role::input || (type.role == Role::reader) != of_readers) continue;
            const SchemaEntry* read = SchemaAccess::find(*next.all, Role::relation, type.relation);
            chosen[i] =
                take_type(listed[i], next.own->find(type.role, type.name) == nullptr,
                          of_readers ? chosen[static_cast<std::size_t>(read - listed.data())].get()
                                     : nullptr);
            chosen[i]->shelved = false;
            if (type.role <= Role::relation) aspect_of(*chosen[i]).transient = type.transient;
        }
    }
    for (std::unique_ptr<LiveType>& left : types) {
        // A resource of the game's holds an object, whose code must not be needed later.
        if (left == nullptr || (!left->carried && left->declared->role == Role::resource)) continue;
        left->shelved = true;
        shelf.push_back(std::move(left));
    }
    std::erase(shelf, nullptr);
    types = std::move(chosen);
    if (next.own != schemas.own) shown = *next.own;
    std::swap(schemas, next);
    index_types();
    for (Aspect* aspect : aspects) aspect->reorder();
    return next;
}

void Core::index_types() {
    const std::span<const SchemaEntry> listed = SchemaAccess::entries(*schemas.all);
    // So sparse that a type is nearly always at its home, the only place that inline code tries.
    entries.assign(std::bit_ceil(listed.size() * 32 + 1), {});
    mask = entries.size() - 1;
    relations.clear();
    cascades = false;
    resources.clear();
    readers.clear();
    for (std::size_t i = 0; i < listed.size(); ++i) {
        LiveType* type = types[i].get();
        const Declaration& declared = *listed[i].declaration;
        if (declared.role == Role::relation) relations.push_back(&relation_of(*type));
        if (declared.options.on_target_despawn == Cleanup::cascade) cascades = true;
        if (declared.role == Role::resource) resources.push_back(static_cast<LiveResource*>(type));
        if (declared.role == Role::reader) readers.push_back(static_cast<LiveReader*>(type));
        if (type == nullptr || listed[i].storable == nullptr) continue;
        for (const std::uint64_t part : {listed[i].key.address, listed[i].key.name}) {
            const std::uint64_t key = entry_key(part, declared.role);
            std::size_t at = home(key);
            while (entries[at].type != nullptr) at = (at + 1) & mask;
            if (part != 0) entries[at] = {key, type};
        }
    }
    involvement.cover(relations);
    for (LiveRelation* relation : relations) relation->forget_readers();
    for (LiveReader* reader : readers) {
        // Nobody drains a carried reader, so it hears only of carried pairs, which just an import
        // adds.
        if (reader->carried && !reader->relation->carried) continue;
        relation_of(*find_type(Role::relation, reader->relation->name())).add_reader(*reader);
    }
}

} // namespace stele::detail
