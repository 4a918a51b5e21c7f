#include "transform/merge/lookalikes.hpp"

#include "base/support.hpp"
#include "base/text.hpp"
#include "transform/diff/contents_hash.hpp"

#include <unordered_map>

namespace stele::detail {
namespace {

/// Each string with its field, and the hash of all its values, which starts with a line break.
std::vector<std::string> traits_of(const Snapshot& world, Entity entity) {
    std::vector<std::string> traits;
    for (const Declaration* type : world.types(entity)) {
        if (type->role != Role::component) continue;
        if (traits.empty()) traits.push_back(cat("\n", contents_hash(world, entity)));
        const Value value = *world.get(entity, type->name);
        for (const auto& [field, held] : value.members()) {
            if (held.kind() == Value::Kind::string && !held.as_string().empty()) {
                traits.push_back(cat(type->name, "\n", field, "\n", held.as_string()));
            }
        }
    }
    return traits;
}

/// Null for a trait that several have.
std::unordered_map<std::string, Entity> sole_holders(const Snapshot& world) {
    std::unordered_map<std::string, Entity> holders;
    for (const Entity entity : world.entities()) {
        for (std::string& trait : traits_of(world, entity)) {
            const auto [holder, first] = holders.try_emplace(std::move(trait), entity);
            if (!first) holder->second = {};
        }
    }
    return holders;
}

} // namespace

std::vector<Lookalike> lookalikes(const Snapshot& before, const Snapshot& after) {
    const auto later = sole_holders(after);
    std::map<Entity, std::map<Entity, bool>> offers;
    for (const auto& [trait, holder] : sole_holders(before)) {
        const auto other = later.find(trait);
        if (holder && other != later.end() && other->second) {
            offers[holder][other->second] |= !trait.starts_with('\n');
        }
    }
    std::vector<Lookalike> found;
    for (const auto& [holder, others] : offers) {
        const auto& [other, by_string] = *others.begin();
        if (others.size() == 1 && other.index() != holder.index()) {
            found.push_back({holder, other, by_string});
        }
    }
    return found;
}

} // namespace stele::detail
