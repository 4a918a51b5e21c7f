#include "world/registry/type_registry.hpp"

#include "schema/contributions.hpp"
#include "schema/suggest.hpp"

#include <algorithm>

namespace stele::detail {

LiveType* TypeRegistry::find(Role role, std::string_view name) const {
    const SchemaEntry* entry = SchemaAccess::find(*schemas.all, role, name);
    if (entry == nullptr) return nullptr;
    return all[static_cast<std::size_t>(entry - SchemaAccess::entries(*schemas.all).data())].get();
}

LiveType& TypeRegistry::named(Role role, std::string_view name) const {
    LiveType* type = find(role, name);
    if (type == nullptr || type->carried) {
        misuse(cat("the schema has no ", to_string(role), " named ", quote(name),
                   type == nullptr ? suggest(name, *schemas.own, role)
                                   : "; the world only carries one from a save"));
    }
    return *type;
}

std::unique_ptr<LiveType> TypeRegistry::make_type(const SchemaEntry& entry) {
    std::unique_ptr<LiveType> type;
    switch (entry.declaration->role) {
    case Role::component: type = std::make_unique<LiveType>(entry, context_); break;
    case Role::relation:
        type = std::make_unique<LiveRelation>(entry, context_, storage_.main, observers_, masks);
        break;
    case Role::resource: type = std::make_unique<LiveResource>(entry, context_); break;
    default: type = std::make_unique<LiveReader>(entry, context_);
    }
    type->aspect = &storage_.main;
    return type;
}

/// An active or inactive one if it is there, or else a new one. `relation` is that of a reader.
std::unique_ptr<LiveType> TypeRegistry::take_type(const SchemaEntry& entry, bool carried,
                                                  const LiveType* relation) {
    const Declaration& declared = *entry.declaration;
    const auto serves = [&](const std::unique_ptr<LiveType>& type) {
        return type != nullptr && type->carried == carried && type->storable == entry.storable &&
               !type->withdrawn && *type->declared == declared &&
               (relation == nullptr || static_cast<const LiveReader&>(*type).relation == relation);
    };
    if (const SchemaEntry* known =
            all.empty() ? nullptr
                        : SchemaAccess::find(*schemas.all, declared.role, declared.name)) {
        auto& type =
            all[static_cast<std::size_t>(known - SchemaAccess::entries(*schemas.all).data())];
        if (serves(type)) return std::move(type);
    }
    if (const auto kept = std::ranges::find_if(inactive, serves); kept != inactive.end()) {
        return std::move(*kept);
    }
    std::unique_ptr<LiveType> type = make_type(entry);
    type->carried = carried;
    if (relation != nullptr) static_cast<LiveReader&>(*type).relation = relation;
    if (declared.role <= Role::relation) {
        storage_.aspect(declared.options.aspect, declared.transient).add_type(*type);
    }
    return type;
}

TypeSet TypeRegistry::switch_to(TypeSet next) {
    const std::span<const SchemaEntry> listed = SchemaAccess::entries(*next.all);
    std::vector<std::unique_ptr<LiveType>> chosen(listed.size());
    for (const bool of_readers : {false, true}) {
        for (std::size_t i = 0; i < listed.size(); ++i) {
            const Declaration& type = *listed[i].declaration;
            if (type.role == Role::input || (type.role == Role::reader) != of_readers) continue;
            const SchemaEntry* read = SchemaAccess::find(*next.all, Role::relation, type.relation);
            const LiveType* relation =
                of_readers ? chosen[static_cast<std::size_t>(read - listed.data())].get() : nullptr;
            chosen[i] = take_type(listed[i], !next.own->find(type.role, type.name), relation);
            chosen[i]->inactive = false;
            if (type.role <= Role::relation) aspect_of(*chosen[i]).transient = type.transient;
        }
    }
    for (std::unique_ptr<LiveType>& left : all) {
        if (left == nullptr) continue;
        left->inactive = true;
        inactive.push_back(std::move(left));
    }
    std::erase(inactive, nullptr);
    all = std::move(chosen);
    if (next.own != schemas.own) public_schema = *next.own;
    std::swap(schemas, next);
    index_types();
    for (Aspect* aspect : storage_.aspects) aspect->reorder();
    return next;
}

void TypeRegistry::index_keys() {
    const std::span<const SchemaEntry> listed = SchemaAccess::entries(*schemas.all);
    std::vector<WorldData::Entry> keyed;
    for (std::size_t i = 0; i < listed.size(); ++i) {
        if (all[i] == nullptr || listed[i].storable == nullptr) continue;
        const Declaration& declared = *listed[i].declaration;
        const auto add = [&](std::uint64_t key) {
            if (key != 0) keyed.push_back({WorldData::entry_key(key, declared.role), all[i].get()});
        };
        add(listed[i].key.address);
        if (all[i]->layout_changes == 0) {
            add(listed[i].key.name);
            continue;
        }
        for (const Contribution* each :
             SchemaAccess::contributions(*schemas.own).declarers(declared)) {
            add(sharer_key(each->key));
        }
    }
    // So sparse that a type is nearly always at its home, the only place that inline code tries.
    lookup_.entries.assign(std::bit_ceil(keyed.size() * 16 + 1), {0, &lookup_.no_type});
    lookup_.mask = lookup_.entries.size() - 1;
    for (const WorldData::Entry& entry : keyed) {
        std::size_t at = lookup_.home(entry.key);
        while (lookup_.entries[at].key != 0) at = (at + 1) & lookup_.mask;
        lookup_.entries[at] = entry;
    }
}

void TypeRegistry::index_types() {
    index_keys();
    const std::span<const SchemaEntry> listed = SchemaAccess::entries(*schemas.all);
    relations.clear();
    cascades = false;
    resources.clear();
    readers.clear();
    for (std::size_t i = 0; i < listed.size(); ++i) {
        LiveType* type = all[i].get();
        const Declaration& declared = *listed[i].declaration;
        if (declared.role == Role::relation) relations.push_back(&relation_of(*type));
        if (declared.options.on_target_despawn == Cleanup::cascade) cascades = true;
        if (declared.role == Role::resource) resources.push_back(static_cast<LiveResource*>(type));
        if (declared.role == Role::reader) readers.push_back(static_cast<LiveReader*>(type));
    }
    masks.assign_bits(relations);
    for (LiveRelation* relation : relations) relation->clear_readers();
    for (LiveReader* reader : readers) {
        // Nobody drains a carried reader, so it hears only of carried pairs, which just an import
        // adds.
        if (reader->carried && !reader->relation->carried) continue;
        relation_of(*find(Role::relation, reader->relation->name())).add_reader(*reader);
    }
}

} // namespace stele::detail
