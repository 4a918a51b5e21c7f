// A part into a world, whole or not at all. The ids that the copies will get are known beforehand,
// so every object can be loaded aside, with its new handles, before anything is spawned.
#include "snapshot/edit/renumber.hpp"
#include "snapshot/index/stored.hpp"
#include "world/capture/capture.hpp"

#include <algorithm>

namespace stele {
namespace detail {
namespace {

std::vector<Entity> stand_ins_of(const Snapshot& part) {
    const Declaration* tag = part.schema().find(Role::component, outside_tag);
    if (tag == nullptr) return {};
    std::vector<Entity> found = holders_of(part, *tag);
    std::ranges::sort(found);
    return found;
}

class Import {
  public:
    Import(Core& core, Snapshot part, const ImportOptions& options)
        : core_(core), part_(std::move(part)), options_(options),
          loader_(core.options.context, false) {}

    Result<void> prepare(std::span<const Entity> stand_ins) {
        std::ranges::set_difference(part_.entities(), stand_ins,
                                    std::back_inserter(made.originals));
        const std::size_t count = made.originals.size();
        if (!core_.storage.has_room(count, Ids::saved)) {
            return Error(ErrorCode::limit,
                         cat("the world has no room for ", count,
                             " more entities within its max_entities and max_index"));
        }
        made.entities = core_.storage.slots.upcoming(count);
        for (const Entity entity : stand_ins) STELE_TRY(resolve(entity));
        for (const SchemaEntry& entry : SchemaAccess::entries(part_.schema())) {
            STELE_TRY(load(*entry.declaration));
        }
        std::ranges::stable_sort(components_, {}, &Loaded::owner);
        return {};
    }

    void apply() noexcept {
        std::vector<Part> parts;
        auto next = components_.begin();
        for (Entity& entity : made.entities) {
            parts.clear();
            for (; next != components_.end() && next->owner == entity; ++next) {
                parts.push_back({next->type, next->object});
            }
            core_.commands.spawner.spawn_now({&entity, 1}, parts, Ids::saved);
        }
        for (const Loaded& pair : pairs_) {
            relation_of(*pair.type).put_pair({pair.owner, pair.target}, pair.object);
        }
        for (const Loaded& pair : source_order_) {
            LiveRelation& relation = relation_of(*pair.type);
            if (relation.has(pair.owner, pair.target)) {
                relation.move(pair.owner, pair.target, {.in_sources = SIZE_MAX});
            }
        }
    }

    Imported made;

  private:
    /// With the ids of the world.
    struct Loaded {
        LiveType* type;
        Entity owner;
        Entity target;
        std::byte* object = nullptr;
    };

    Result<void> resolve(Entity stand_in) {
        if (!options_.resolve && options_.outside == Outside::refuse) {
            return invalid("the part has a link to ", stand_in,
                           ", which is outside it; set ImportOptions::outside or resolve");
        }
        const Entity chosen = options_.resolve                    ? options_.resolve(stand_in)
                              : options_.outside == Outside::keep ? stand_in
                                                                  : Entity();
        if (chosen.is_local()) {
            return invalid(stand_in, " is resolved to ", chosen,
                           ", which is local and never saved");
        }
        if (core_.storage.alive(chosen)) outside_.emplace(stand_in, chosen);
        return {};
    }

    [[nodiscard]] Entity follow(Entity handle) const {
        const auto found = outside_.find(handle);
        return found != outside_.end() ? found->second : made[handle];
    }

    Result<void> read(const LiveType& type, Entity owner, Cell cell, std::byte* object) {
        if (!type.saved()) return {};
        const Type& described = type.declared->type;
        Packed packed;
        if (type.holds_entities) {
            const Value value = remapped(
                described, read_value(described, cell),
                [&](Entity handle) { return follow(handle); }, SameKeys::keep_all);
            if (const auto fault = pack_value(described, value, packed)) {
                return fault->error(type.name(), owner);
            }
            cell = packed.cell(described);
        }
        if (loader_.read(type.objects.plan(), object, cell.row, cell.tail)) return {};
        return loader_.fault().error(type.name(), owner);
    }

    Result<void> load(const Declaration& declared) {
        LiveType& type = *core_.types.find(declared.role, declared.name);
        std::byte* object =
            objects_.emplace_back(type.objects, part_.usage(declared.role, declared.name).count)
                .data();
        std::set<std::pair<Entity, Entity>> outward;
        STELE_TRY(each_stored(
            state_of(part_), declared, [&](Entity owner, Entity target, Cell cell) -> Result<void> {
                // A migration can have made a stand-in the source of a pair.
                const Entity copy = target ? follow(owner) : made[owner];
                if (!copy || (target && !follow(target))) return {};
                if (!declared.type.is_tag() && outside_.contains(target) &&
                    !outward.emplace(copy, follow(target)).second) {
                    return invalid(declared.name, " of ", owner, " has two targets that lead to ",
                                   follow(target),
                                   ", so a payload would be lost; resolve one of "
                                   "them to another entity, or to null");
                }
                STELE_TRY(read(type, owner, cell, object));
                (target ? pairs_ : components_).push_back({&type, copy, follow(target), object});
                object += type.objects.size();
                return {};
            }));
        if (!type.is_relation()) return {};
        for (const Entity target : part_.all_targets(declared.name)) {
            const std::vector<Entity> sources = part_.sources(declared.name, target);
            if (std::ranges::is_sorted(sources)) continue;
            for (const Entity source : sources) {
                source_order_.push_back({&type, follow(source), follow(target)});
            }
        }
        return {};
    }

    Core& core_;
    Snapshot part_;
    const ImportOptions& options_;
    Loader loader_;
    std::map<Entity, Entity> outside_;
    std::vector<ObjectArray> objects_;
    std::vector<Loaded> components_;
    std::vector<Loaded> pairs_;
    /// Pairs to move to the end of their target's sources, in turn.
    std::vector<Loaded> source_order_;
};

} // namespace
} // namespace detail

Result<Imported> World::import(const Snapshot& part, const ImportOptions& options) {
    using namespace detail;
    Core& core = core_of(*this);
    core.commands.require_flushed("import", false);
    Imported made;
    {
        std::optional<ModeLock> mode_lock(std::in_place, core.commands.lock, LockMode::adapting,
                                          "import");
        STELE_LET(Evolved evolved, evolve_part(core, part, options.unknown));
        STELE_LET(const TypeSet types, core.types.schemas.carrying_too(evolved.snapshot.schema()));
        TypeSwitch type_switch(core.types, types);
        // The objects that were moved from are destroyed under this lock.
        const InternalLock internal(core.commands.lock);
        Import work(core, evolved.snapshot, options);
        STELE_TRY(work.prepare(stand_ins_of(part)));
        type_switch.keep();
        mode_lock.reset();
        work.apply();
        made = std::move(work.made);
        if (options.report != nullptr) *options.report = std::move(evolved.report);
    }
    core.commands.finish();
    return made;
}

} // namespace stele
