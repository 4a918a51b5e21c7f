// Setting a world up, and its structural changes.
#include "world/core.hpp"

namespace stele::detail {

LiveResource::LiveResource(const SchemaEntry& entry, Context context)
    : LiveType(entry), shape(make_shape(SectionKind::resource, {declared})), column(objects) {
    // A run-time type has no constructor to give it its zero.
    const Objects first =
        entry.storable == nullptr ? from_value({}, {}, context) : Objects(objects, 1);
    column.reallocate(0, 1);
    if (objects.size() != 0) objects.move(column.at(0), first.data(), 1);
    column.touch(0);
    columns = {&column};
}

LiveResource::~LiveResource() {
    if (objects.size() != 0) objects.destroy(column.at(0), 1);
}

Core::Core(const Schema& declared, WorldOptions world_options)
    : schema(declared), described(std::make_shared<const Schema>(SchemaAccess::unbound(declared))),
      options(world_options), slots(aspect_named(""), world_options.max_index) {
    main = &aspect_named("");
    const std::span<const SchemaEntry> listed = SchemaAccess::entries(schema);
    entries.resize(std::bit_ceil(listed.size() * 8 + 1));
    mask = entries.size() - 1;
    for (const SchemaEntry& entry : listed) {
        LiveType* type = types.emplace_back(make_type(entry)).get();
        if (type == nullptr || entry.storable == nullptr) continue;
        for (const std::uint64_t part : {entry.key.address, entry.key.name}) {
            const std::uint64_t key = entry_key(part, entry.declaration->role);
            std::size_t at = home(key);
            while (entries[at].type != nullptr) at = (at + 1) & mask;
            if (part != 0) entries[at] = {key, type};
        }
    }
}

Aspect& Core::aspect_named(const std::string& name) {
    return aspects.try_emplace(name, name.empty()).first->second;
}

std::unique_ptr<LiveType> Core::make_type(const SchemaEntry& entry) {
    const Declaration& declared = *entry.declaration;
    if (declared.role == Role::input) return nullptr;
    if (declared.role == Role::resource) {
        auto resource = std::make_unique<LiveResource>(entry, options.context);
        resources.push_back(resource.get());
        return resource;
    }
    std::unique_ptr<LiveType> type;
    if (declared.role == Role::relation) {
        auto relation = std::make_unique<LiveRelation>(entry, *this);
        relations.push_back(relation.get());
        type = std::move(relation);
    } else {
        type = std::make_unique<LiveType>(entry);
    }
    aspect_named(declared.options.aspect).adopt(*type);
    return type;
}

LiveType& Core::named(Role role, std::string_view name) const {
    const SchemaEntry* entry = SchemaAccess::find(schema, role, name);
    if (entry == nullptr) {
        misuse(cat("the schema has no ", to_string(role), " named ", quote(name)));
    }
    return *types[static_cast<std::size_t>(entry - SchemaAccess::entries(schema).data())];
}

TypeData& WorldData::type_by_name(std::uint64_t name, Role role, std::string_view signature) const {
    if (TypeData* found = find(entry_key(name, role))) return *found;
    misuse(cat(type_name(signature), " is not declared as a ", to_string(role),
               " in this world's schema"));
}

void Core::refuse_under_lock(std::string_view action, const LiveType* type, Entity entity) {
    misuse(cat("cannot ", action, type == nullptr ? "" : cat(" ", type->name(), " of"),
               entity ? cat(" ", entity) : "",
               " while a query or an adapter is running; do it afterwards"));
}

Entity Core::spawn(std::span<const Part> parts) {
    require_unlocked("spawn");
    if (!has_room(1)) return {};
    const Entity entity = slots.next();
    for (auto& entry : aspects) {
        Aspect& aspect = entry.second;
        LiveTable* table = &aspect.root();
        for (const Part& part : parts) {
            if (part.type->aspect == &aspect) {
                table = &aspect.toggled(*table, static_cast<LiveType&>(*part.type));
            }
        }
        if (table->id == 0) continue;
        const std::uint32_t row = aspect.move(entity, *table);
        for (const Part& part : parts) {
            const ObjectType& type = static_cast<LiveType&>(*part.type).objects;
            if (part.type->aspect != &aspect || type.size() == 0) continue;
            type.move(part.type->columns[table->id]->objects + row * type.size(), part.object, 1);
        }
    }
    slots.occupy(entity);
    ++size;
    return entity;
}

void Core::clean_up_sources(LiveRelation& relation, Entity target) {
    const Cleanup policy = relation.options().on_target_despawn;
    while (const std::uint32_t first = relation.sources(target).first) {
        const Entity source = relation.tenant(first);
        if (policy == Cleanup::release) {
            relation.remove(source, target);
            continue;
        }
        relation.detach(first, target, *relation.find(first, target).link);
        if (policy == Cleanup::cascade) doomed_.push_back(source);
    }
}

bool Core::despawn(Entity entity) {
    if (!alive(entity)) return false;
    require_unlocked("despawn", nullptr, entity);
    doomed_.assign(1, entity);
    for (std::size_t done = 0; done != doomed_.size();) {
        const Entity victim = doomed_[done++];
        if (!alive(victim)) continue;
        for (LiveRelation* relation : relations) {
            relation->drop_pairs(victim);
            clean_up_sources(*relation, victim);
        }
        for (auto& entry : aspects) {
            Aspect& aspect = entry.second;
            if (aspect.find(victim).table != 0) aspect.move(victim, aspect.table(0));
        }
        slots.release(victim);
        --size;
    }
    return true;
}

bool Core::put(Entity entity, LiveType& type, void* object, bool overwrite) {
    if (!alive(entity)) return false;
    Aspect& aspect = aspect_of(type);
    const bool present = type.columns[aspect.find(entity).table] != nullptr;
    if (present && !overwrite) return false;
    if (!present) {
        require_unlocked("add", &type, entity);
        aspect.toggle(entity, type);
    }
    if (type.objects.size() == 0) return true;
    const Location location = aspect.find(entity);
    auto& column = static_cast<LiveColumn&>(*type.columns[location.table]);
    present ? column.replace(location.row, object)
            : type.objects.move(column.at(location.row), object, 1);
    return true;
}

bool Core::take(Entity entity, LiveType& type) {
    if (type.columns[type.aspect->find(entity).table] == nullptr) return false;
    require_unlocked("remove", &type, entity);
    aspect_of(type).toggle(entity, type);
    return true;
}

} // namespace stele::detail
