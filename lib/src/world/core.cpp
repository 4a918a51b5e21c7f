// Setting a world up, and finding its types.
#include "world/core.hpp"

#include "types/suggest.hpp"
#include "world/parallel.hpp"

namespace stele::detail {

Core::Core(const Schema& declared, WorldOptions world_options)
    : options(world_options), slots(make_aspect("", false).locations, 0, world_options.max_index),
      local_slots(aspects[0]->locals, Entity::first_local_index, Slots::max_local_distance) {
    main = aspects[0];
    if (auto fits = check_declared(declared, options); !fits) misuse(fits.error().message());
    switch_types(TypeSet::of(declared));
}

// What observers and components own may use the world as it goes, so they go first.
Core::~Core() {
    ++locks;
    mode = Mode::replacing;
    observers.clear();
    for (Aspect* aspect : aspects) aspect->clear();
    for (std::unique_ptr<LiveType>& type : types) {
        if (type != nullptr && type->declared->role == Role::resource) type.reset();
    }
}

Aspect& Core::make_aspect(const std::string& name, bool transient) {
    const auto [at, fresh] = aspects_by_name_.try_emplace(name, name, transient);
    if (fresh) {
        aspects.insert(aspects.begin() + std::distance(aspects_by_name_.begin(), at), &at->second);
    }
    return at->second;
}

LiveType* Core::find_type(Role role, std::string_view name) const {
    const SchemaEntry* entry = SchemaAccess::find(*schemas.all, role, name);
    if (entry == nullptr) return nullptr;
    return types[static_cast<std::size_t>(entry - SchemaAccess::entries(*schemas.all).data())]
        .get();
}

LiveType& Core::named(Role role, std::string_view name) const {
    LiveType* type = find_type(role, name);
    if (type == nullptr || type->carried) {
        misuse(cat("the schema has no ", to_string(role), " named ", quote(name),
                   type == nullptr ? suggest(name, *schemas.own, role)
                                   : "; the world only carries one from a save"));
    }
    return *type;
}

const Aspect& Core::named_aspect(std::string_view name) const {
    const auto found = aspects_by_name_.find(name == stele::main_aspect ? "" : name);
    if (found == aspects_by_name_.end() || !found->second.visible()) {
        misuse("the schema has no aspect named " + quote(name));
    }
    return found->second;
}

Parallel& Core::parallel() {
    if (parallel_ == nullptr) parallel_ = std::make_unique<Parallel>(*this);
    return *parallel_;
}

TypeData& WorldData::named_type(Role role, std::string_view name) const {
    return static_cast<const Core&>(*this).named(role, name);
}

TypeData* WorldData::search(TypeKey key, Role role) const noexcept {
    for (const std::uint64_t part : {key.address, key.name}) {
        const std::uint64_t wanted = entry_key(part, role);
        for (std::size_t i = home(wanted); entries[i].type != nullptr; i = (i + 1) & mask) {
            if (entries[i].key == wanted) return entries[i].type;
        }
    }
    return nullptr;
}

void WorldData::refuse_type(TypeKey key, Role role, std::string_view signature) const {
    std::string hint = key.matches(type_key<Entity>()) ? "; for a pair, pass a PairTo" : "";
    for (const SchemaEntry& entry :
         SchemaAccess::entries(*static_cast<const Core&>(*this).schemas.own)) {
        if (!entry.key.matches(key)) continue;
        hint =
            cat("; it is the ", to_string(entry.declaration->role), " ", entry.declaration->name);
    }
    misuse(cat(type_name(signature), " is not declared as a ", to_string(role),
               " in this world's schema", hint));
}

} // namespace stele::detail
