#include <stele/extract.hpp>

#include "evolve/remap.hpp"
#include "evolve/stored.hpp"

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
        const Result<std::shared_ptr<const Schema>> schema = types_in_use();
        STELE_TRY(schema);
        Draft draft(*schema);
        for (const Entity entity : chosen_) draft.enrol(entity);
        for (Pile& pile : draft.piles) {
            const Declaration& type = *pile.declared;
            if (world_.schema().find(type.role, type.name) != nullptr) STELE_TRY(copy(pile));
        }
        for (const Entity entity : stand_ins_) {
            draft.enrol(entity);
            draft.pile(Role::component, outside_tag)->copy(entity, {}, {});
        }
        copy_row_order(state_of(world_), draft);
        return assemble(draft);
    }

  private:
    [[nodiscard]] Result<std::shared_ptr<const Schema>> types_in_use() const {
        Schema schema;
        schema.set_version(world_.schema().version());
        for (const auto& [name, version] : world_.schema().modules())
            STELE_TRY(schema.declare_module(name, version));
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

    Result<void> copy(Pile& pile) {
        const Declaration& type = *pile.declared;
        std::set<Entity> targets;
        STELE_TRY(each_stored(
            state_of(world_), type, [&](Entity owner, Entity target, Cell cell) -> Result<void> {
                if (!chosen_.contains(owner) || (target && !follow(target))) return {};
                if (target) targets.insert(target);
                if (type.type.holds_entities()) {
                    STELE_TRY(pile.push(
                        owner, target,
                        remapped(type.type, cell, [&](Entity handle) { return follow(handle); })));
                } else {
                    pile.copy(owner, target, cell);
                }
                if (outside_ != Outside::refuse || stand_ins_.empty()) return {};
                return invalid(
                    type.name, " of ", owner, " leads to ", *stand_ins_.begin(),
                    ", which is outside the part; extract that too, or clear or keep such links");
            }));
        for (const Entity target : targets)
            order_sources(pile, target, world_.sources(type.name, target));
        return {};
    }

    const Snapshot& world_;
    std::set<Entity> chosen_;
    Outside outside_;
    std::set<Entity> stand_ins_;
};

} // namespace

Result<Snapshot> extract(const Snapshot& world, std::span<const Entity> entities, Outside outside) {
    for (const Entity entity : entities) {
        if (!world.alive(entity))
            return Error(ErrorCode::not_found,
                         cat("cannot extract ", entity, ", which is not alive"));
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
