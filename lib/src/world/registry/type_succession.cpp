// The end of a reload: each type that the game has had handles to takes over the contents of the
// type that succeeds it, so that those handles stay valid.
#include "world/registry/type_registry.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

bool has_left(const LiveType* type) { return type->inactive && !type->carried; }

bool has_aspect(const LiveType& type) { return type.declared->role <= Role::relation; }

} // namespace

void TypeRegistry::expose() {
    for (const std::unique_ptr<LiveType>& type : all) {
        if (type != nullptr && !type->carried) type->exposed = true;
    }
}

LiveType* TypeRegistry::successor(const LiveType& old) const {
    if (!old.exposed || !old.inactive) return nullptr;
    const SchemaEntry* entry =
        SchemaAccess::find_renamed(*schemas.own, old.declared->role, old.name());
    LiveType* found =
        entry == nullptr ? nullptr : find(old.declared->role, entry->declaration->name);
    return found == nullptr || found->exposed ? nullptr : found;
}

bool TypeRegistry::brings_back(const Schema& grown) const {
    return std::ranges::any_of(inactive, [&](const std::unique_ptr<LiveType>& type) {
        const Role role = type->declared->role;
        const SchemaEntry* entry = SchemaAccess::find_renamed(grown, role, type->name());
        return type->withdrawn && entry != nullptr &&
               schemas.own->find(role, entry->declaration->name) == nullptr;
    });
}

/// Afterwards `fresh` has the old contents, and nothing points at it.
void TypeRegistry::take_over(LiveType& old, LiveType& fresh) {
    if (has_aspect(old)) {
        aspect_of(old).remove_type(old);
        aspect_of(fresh).replace_type(fresh, old);
    }
    old.swap_contents(fresh);
    for (const auto* types : {&all, &inactive}) {
        for (const std::unique_ptr<LiveType>& type : *types) {
            if (type == nullptr || type->declared->role != Role::reader) continue;
            auto& reader = static_cast<LiveReader&>(*type);
            if (reader.relation == &fresh) reader.follow(old);
        }
    }
}

TypeRegistry::Settled TypeRegistry::settle() {
    Settled settled;
    // This also makes the tables forget their edges, which go by the addresses of types.
    for (Aspect* aspect : storage_.aspects) {
        aspect->drop_tables(
            [](const LiveTable& table) { return std::ranges::any_of(table.types, has_left); });
    }
    // The latest to have a name goes first.
    for (std::size_t i = inactive.size(); i-- > 0;) {
        LiveType& old = *inactive[i];
        if (!old.exposed) continue;
        const std::uint64_t layout = old.layout();
        if (LiveType* fresh = successor(old)) {
            if (layout != fresh->layout()) {
                ++old.layout_changes;
                settled.changed_layouts.push_back(&old);
            }
            take_over(old, *fresh);
            old.withdrawn.reset();
            std::swap(inactive[i], *std::ranges::find(all, fresh, &std::unique_ptr<LiveType>::get));
        } else if (!old.withdrawn) {
            LiveType& blank = *settled.ended.emplace_back(make_type({old.declared, {}}));
            blank.inactive = true;
            if (has_aspect(old)) aspect_of(old).add_type(blank);
            if (old.declared->role == Role::reader) {
                static_cast<LiveReader&>(blank).relation = static_cast<LiveReader&>(old).relation;
            }
            take_over(old, blank);
            old.withdrawn = layout;
        }
    }
    const auto ends = [](const LiveType* type) { return has_left(type) && !type->exposed; };
    for (std::unique_ptr<LiveType>& type : inactive) {
        const bool reader = type->declared->role == Role::reader && !type->exposed;
        if (!ends(type.get()) && !(reader && ends(static_cast<LiveReader&>(*type).relation))) {
            continue;
        }
        if (has_aspect(*type)) aspect_of(*type).remove_type(*type);
        settled.ended.push_back(std::move(type));
    }
    std::erase(inactive, nullptr);
    index_types();
    return settled;
}

} // namespace stele::detail
