// Setting a world up, and the calls that inline code makes to find a type or a value.
#include "world/core/core.hpp"

namespace stele::detail {

Core::Core(const Schema& declared, WorldOptions world_options) : options(world_options) {
    main = &storage.main;
    or_misuse(check_declared(declared, options));
    types.switch_to(TypeSet::of(declared));
}

// What observers and components own may use the world as it goes, so they go first.
Core::~Core() {
    ++commands.lock.count;
    commands.lock.mode = LockMode::replacing;
    observers.clear();
    for (Aspect* aspect : storage.aspects) aspect->clear();
    for (std::unique_ptr<LiveType>& type : types.all) {
        if (type != nullptr && type->declared->role == Role::resource) type.reset();
    }
}

TypeData& WorldData::named_type(Role role, std::string_view name) const {
    return static_cast<const Core&>(*this).types.named(role, name);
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
         SchemaAccess::entries(*static_cast<const Core&>(*this).types.schemas.own)) {
        if (!entry.key.matches(key)) continue;
        hint =
            cat("; it is the ", to_string(entry.declaration->role), " ", entry.declaration->name);
    }
    misuse(cat(type_name(signature), " is not declared as a ", to_string(role),
               " in this world's schema", hint));
}

ValueRef find_pending(const WorldData& world, const TypeData& type, Entity entity) noexcept {
    return static_cast<const Core&>(world).commands.pending.find(live(type), entity);
}

} // namespace stele::detail
