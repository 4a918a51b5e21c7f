#include <stele/extract.hpp>

#include "snapshot/edit/editor.hpp"
#include "snapshot/edit/renumber.hpp"
#include "snapshot/index/origins.hpp"

#include <algorithm>
#include <set>

namespace stele {

using namespace detail;

namespace {

class Extraction {
  public:
    Extraction(const Snapshot& world, std::set<Entity> chosen, Outside outside)
        : world_(world), chosen_(std::move(chosen)), outside_(outside) {}

    Result<Snapshot> run() {
        STELE_LET(const std::shared_ptr<const Schema> schema, types_in_use());
        part_.set_schema(schema);
        part_.order_sources = [&](const Declaration& relation, Entity target, const Entities&) {
            return world_.sources(relation.name, target);
        };
        for (const Entity entity : chosen_) {
            STELE_TRY(part_.slots.spawn(entity));
            for (const Declaration* type : world_.types(entity)) STELE_TRY(copy(entity, *type));
        }
        for (const Entity entity : stand_ins_) {
            STELE_TRY(part_.slots.spawn(entity));
            STELE_TRY(part_.set(*schema->find(Role::component, outside_tag), entity, {}));
        }
        STELE_LET(const Snapshot part, part_.commit());
        return with_origins(part, carried_origins(settle_origins(world_)));
    }

  private:
    [[nodiscard]] Result<std::shared_ptr<const Schema>> types_in_use() const {
        Schema schema;
        schema.set_version(world_.schema().version());
        for (const auto& [name, version] : world_.schema().modules()) {
            STELE_TRY(SchemaAccess::declare_module(schema, name, version));
        }
        for (const Entity entity : chosen_) {
            for (const Declaration* type : world_.types(entity)) {
                if (schema.find(type->role, type->name) != nullptr) continue;
                STELE_TRY(schema.declare(*world_.schema().find(type->role, type->name)));
            }
        }
        if (outside_ == Outside::keep && schema.find(Role::component, outside_tag) == nullptr) {
            schema.component(std::string(outside_tag));
        }
        return std::make_shared<const Schema>(std::move(schema));
    }

    /// Where a link leads in the part.
    Entity follow(Entity handle) {
        if (chosen_.contains(handle)) return handle;
        if (!world_.alive(handle) || outside_ == Outside::clear) return {};
        stand_ins_.insert(handle);
        return handle;
    }

    Result<void> push(const Declaration& type, Entity owner, Entity target, Value value) {
        const auto map = [&](Entity handle) { return follow(handle); };
        STELE_TRY(part_.link(type, owner, target, remapped(type.type, std::move(value), map)));
        if (outside_ != Outside::refuse || stand_ins_.empty()) return {};
        return invalid(
            type.name, " of ", owner, " leads to ", *stand_ins_.begin(),
            ", which is outside the part; extract that too, or clear or keep such links");
    }

    Result<void> copy(Entity entity, const Declaration& type) {
        const std::string& name = type.name;
        if (type.role == Role::component) {
            return push(type, entity, {}, *world_.get(entity, name));
        }
        for (Pair& pair : world_.pairs(name, entity)) {
            if (!follow(pair.target)) continue;
            STELE_TRY(push(type, entity, pair.target, std::move(pair.payload)));
        }
        return {};
    }

    const Snapshot& world_;
    std::set<Entity> chosen_;
    Outside outside_;
    std::set<Entity> stand_ins_;
    Editor part_{Snapshot()};
};

} // namespace

Result<Snapshot> extract(const Snapshot& world, std::span<const Entity> entities, Outside outside) {
    for (const Entity entity : entities) {
        if (!world.alive(entity)) {
            return Error(ErrorCode::not_found,
                         cat("cannot extract ", entity, ", which is not alive"));
        }
    }
    return Extraction(world, {entities.begin(), entities.end()}, outside).run();
}

std::vector<Entity> subtree(const Snapshot& world, Entity root, std::string_view relation) {
    std::vector<Entity> found{root};
    std::set<Entity> seen{root};
    for (std::size_t done = 0; done != found.size(); ++done) {
        for (const Entity source : world.sources(relation, found[done])) {
            if (seen.insert(source).second) found.push_back(source);
        }
    }
    return world.alive(root) ? found : std::vector<Entity>();
}

Entity Imported::operator[](Entity original) const {
    const auto found = std::ranges::lower_bound(originals, original);
    if (found == originals.end() || *found != original) return {};
    return entities[static_cast<std::size_t>(found - originals.begin())];
}

} // namespace stele
