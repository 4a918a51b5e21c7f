// Setting a world up, and adding types to it.
#include "world/core.hpp"

#include "world/parallel.hpp"

namespace stele::detail {
namespace {

Result<void> check_fit(const SchemaEntry& entry, const WorldOptions& options) {
    const Declaration& type = *entry.declaration;
    if (options.strict_aspects && type.role <= Role::relation && !entry.owned) {
        return invalid("the ", to_string(type.role), " ", type.name,
                       " names no aspect, and strict_aspects is on; the main one is \"",
                       main_aspect, "\"");
    }
    if (type.role == Role::relation && entry.storable == nullptr && !type.type.is_flat()) {
        return invalid("the run-time relation ", type.name,
                       " has a string or list in its payload, which a world cannot hold");
    }
    return {};
}

std::unique_ptr<LiveType> make_type(const SchemaEntry& entry, Core& core) {
    switch (entry.declaration->role) {
    case Role::component: return std::make_unique<LiveType>(entry, core);
    case Role::relation: return std::make_unique<LiveRelation>(entry, core);
    case Role::resource: return std::make_unique<LiveResource>(entry, core);
    case Role::reader: return std::make_unique<LiveReader>(entry, core);
    default: return nullptr;
    }
}

} // namespace

Core::Core(const Schema& declared, WorldOptions world_options)
    : options(world_options), slots(make_aspect("", false).locations, 0, world_options.max_index),
      local_slots(aspects[0]->locals, Entity::first_local_index, Slots::max_local_distance) {
    main = aspects[0];
    if (auto done = adopt(declared); !done) misuse(done.error().message());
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

Result<void> Core::extend(const Schema& more) {
    require_unlocked("add types");
    Schema grown = schema;
    STELE_TRY(grown.extend(more));
    return adopt(std::move(grown));
}

Result<void> Core::adopt(Schema grown) {
    const std::span<const SchemaEntry> listed = SchemaAccess::entries(grown);
    std::vector<std::unique_ptr<LiveType>> all(listed.size());
    std::vector<std::size_t> old_places;
    std::vector<LiveType*> fresh;
    for (std::size_t i = 0; i < listed.size(); ++i) {
        const Declaration& type = *listed[i].declaration;
        if (schema.find(type.role, type.name) != nullptr) {
            old_places.push_back(i);
            continue;
        }
        STELE_TRY(check_fit(listed[i], options));
        all[i] = make_type(listed[i], *this);
        if (all[i] != nullptr) fresh.push_back(all[i].get());
    }

    for (std::size_t i = 0; i < types.size(); ++i) all[old_places[i]] = std::move(types[i]);
    types = std::move(all);
    schema = std::move(grown);
    described = std::make_shared<const Schema>(SchemaAccess::unbound(schema));
    for (LiveType* type : fresh) {
        const Declaration& declared = *type->declared;
        if (declared.role <= Role::relation) {
            make_aspect(declared.options.aspect, declared.transient).adopt(*type);
        } else if (declared.role == Role::reader) {
            relation_of(named(Role::relation, declared.relation))
                .add_reader(static_cast<LiveReader&>(*type));
        }
    }
    index_types();
    return {};
}

void Core::index_types() {
    const std::span<const SchemaEntry> listed = SchemaAccess::entries(schema);
    entries.assign(std::bit_ceil(listed.size() * 8 + 1), {});
    mask = entries.size() - 1;
    relations.clear();
    cascading.clear();
    resources.clear();
    readers.clear();
    for (std::size_t i = 0; i < listed.size(); ++i) {
        LiveType* type = types[i].get();
        const Declaration& declared = *listed[i].declaration;
        if (declared.role == Role::relation) relations.push_back(&relation_of(*type));
        if (declared.options.on_target_despawn == Cleanup::cascade) {
            cascading.push_back(&relation_of(*type));
        }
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
}

LiveType& Core::named(Role role, std::string_view name) const {
    const SchemaEntry* entry = SchemaAccess::find(schema, role, name);
    if (entry == nullptr) {
        misuse(cat("the schema has no ", to_string(role), " named ", quote(name)));
    }
    return *types[static_cast<std::size_t>(entry - SchemaAccess::entries(schema).data())];
}

const Aspect& Core::named_aspect(std::string_view name) const {
    const auto found = aspects_by_name_.find(name == stele::main_aspect ? "" : name);
    if (found == aspects_by_name_.end()) misuse("the schema has no aspect named " + quote(name));
    return found->second;
}

Parallel& Core::parallel() {
    if (parallel_ == nullptr) parallel_ = std::make_unique<Parallel>(*this);
    return *parallel_;
}

TypeData& WorldData::named_type(Role role, std::string_view name) const {
    return static_cast<const Core&>(*this).named(role, name);
}

TypeData& WorldData::type_by_key(TypeKey key, Role role, std::string_view signature) const {
    if (TypeData* found = find(entry_key(key.name, role))) return *found;
    std::string hint = key.matches(type_key<Entity>()) ? "; for a pair, pass a PairTo" : "";
    for (const SchemaEntry& entry : SchemaAccess::entries(static_cast<const Core&>(*this).schema)) {
        if (!entry.key.matches(key)) continue;
        hint =
            cat("; it is the ", to_string(entry.declaration->role), " ", entry.declaration->name);
    }
    misuse(cat(type_name(signature), " is not declared as a ", to_string(role),
               " in this world's schema", hint));
}

} // namespace stele::detail
