// Setting a world up, and the calls that inline code makes to find a type or a value, or keep one.
#include "world/core/core.hpp"

namespace stele::detail {

Core::Core(const Schema& declared, WorldOptions world_options, Build creator)
    : options(world_options), host(SchemaAccess::is_of_module(declared) ? nullptr : creator) {
    main = no_type.aspect = &storage.main;
    or_misuse(check_declared(declared, options));
    types.switch_to(TypeSet::of(declared));
    indexes.attach();
}

// What observers and components own may use the world as it goes, so they go first.
Core::~Core() {
    ++commands.lock.count;
    commands.lock.mode = LockMode::replacing;
    indexes.detach();
    observers.clear();
    for (Aspect* aspect : storage.aspects) aspect->clear();
    for (LiveResource* resource : types.resources) resource->end_value();
}

TypeData& WorldData::named_type(Role role, std::string_view name) const {
    return static_cast<const Core&>(*this).types.named(role, name);
}

TypeData* WorldData::search(TypeKey key, Role role) const noexcept {
    for (const std::uint64_t part : {key.address, key.name, TypeRegistry::sharer_key(key)}) {
        const std::uint64_t wanted = entry_key(part, role);
        for (std::size_t i = home(wanted); entries[i].key != 0; i = (i + 1) & mask) {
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
        if (entry.declaration->role == role) {
            misuse(cat("a reload has changed the layout of ", type_name(signature),
                       ", and this library has not declared it since; use it by name, or rebuild "
                       "the library and declare it there too"));
        }
        hint =
            cat("; it is the ", to_string(entry.declaration->role), " ", entry.declaration->name);
    }
    misuse(cat(type_name(signature), " is not declared as a ", to_string(role),
               " in this world's schema", hint));
}

OwnedPart keep_part(WorldData& world, Part part, std::shared_ptr<void> owner, Build build) {
    auto kept = std::make_shared<KeptPart>(KeptPart{.type = &live(*part.type),
                                                    .build = build,
                                                    .owner = std::move(owner),
                                                    .object = part.object});
    if (part.target != nullptr) {
        kept->target = *part.target;
        part.target = &kept->target;
    }
    core_of(world).kept_parts.add(kept);
    return {part, std::move(kept)};
}

void hand_out(const TypeData& type, Entity entity) { live(type).key_changes->hand_out(entity); }

void hand_out(const TypeData& type, const Run& rows) {
    live(type).key_changes->hand_out({rows.entities(), rows.count}, rows.loop);
}

void refuse_accessor(const TypeData& type) {
    misuse(cat("this accessor was made before a reload changed the layout of ", live(type).name(),
               "; make it again"));
}

ValueRef find_pending(const WorldData& world, const TypeData& type, Entity entity) noexcept {
    if (type.pending == 0) return live(type).find(entity);
    return static_cast<const Core&>(world).commands.pending.find(live(type), entity);
}

} // namespace stele::detail
