#include "model/state.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace model {

const Record& State::record(Entity entity) const {
    static const Record nothing;
    const auto found = records.find(entity);
    return found == records.end() ? nothing : found->second;
}

const Datum* State::find(Type type, Entity entity, Entity target) const {
    const Record& owner = record(entity);
    if (owner.values[type]) return &*owner.values[type];
    const auto pair = std::ranges::find(owner.targets[type], target, &Part::target);
    return pair == owner.targets[type].end() ? nullptr : &pair->datum;
}

Datum* State::find(Type type, Entity entity, Entity target) {
    return const_cast<Datum*>(std::as_const(*this).find(type, entity, target));
}

std::size_t State::count(bool local) const {
    const auto locals = static_cast<std::size_t>(
        std::distance(records.lower_bound({Entity::first_local_index, 0}), records.end()));
    return local ? locals : records.size() - locals;
}

Entity State::take_slot(bool local) {
    const std::uint32_t base = local ? Entity::first_local_index : 0;
    Entity entity(base + 1 + static_cast<std::uint32_t>(count(local)), 0);
    if (const auto slot = free.lower_bound(base);
        slot != free.end() && Entity(slot->first, 0).is_local() == local) {
        entity = {slot->first, slot->second};
        free.erase(slot);
    }
    records[entity];
    return entity;
}

void State::free_slot(Entity entity) {
    for (const Aspect aspect : aspects) unseat(entity, aspect);
    records.erase(entity);
    free[entity.index()] = entity.generation() + 1;
}

void State::seat(Entity entity, Aspect aspect) {
    Record& seated = records.at(entity);
    Signature types;
    for (std::size_t i = 0; i < type_count; ++i) {
        if (info[i].aspect == aspect && seated.has(Type(i))) types.push_back(Type(i));
    }
    if (seated.seats[aspect] == types) return;
    unseat(entity, aspect);
    if (types.empty() && (aspect != primary || entity.is_local())) return;
    tables[aspect][types].push_back(entity);
    seated.seats[aspect] = std::move(types);
}

void State::unseat(Entity entity, Aspect aspect) {
    const std::optional<Signature> types = std::exchange(records.at(entity).seats[aspect], {});
    if (!types) return;
    Entities& rows = tables[aspect].at(*types);
    *std::ranges::find(rows, entity) = rows.back();
    rows.pop_back();
    if (rows.empty()) tables[aspect].erase(*types);
}

bool State::matches(const Filter& filter, Entity entity) const {
    return record(entity).seats[filter.aspect] && passes(filter, entity);
}

bool State::passes(const Filter& filter, Entity entity) const {
    const Record& candidate = record(entity);
    const auto has = [&](Type type) { return candidate.has(type); };
    const auto holds = [&](const Term& term) {
        if (!term.target) return has(term.type) == term.wanted;
        return (alive(*term.target) && find(term.type, entity, *term.target)) == term.wanted;
    };
    const std::array has_types{has(armor), has(sprite) && has(bag), has(burning)};
    return (!filter.typed || has_types[filter.aspect]) &&
           std::ranges::all_of(filter.terms, holds) &&
           (filter.any_of.empty() || std::ranges::any_of(filter.any_of, has));
}

Entities State::select(const Filter& filter) const {
    Entities found;
    const auto given = std::ranges::find_if(
        filter.terms, [](const Term& term) { return term.wanted && term.target; });
    if (given != filter.terms.end()) {
        found = record(*given->target).sources[given->type];
    } else {
        for (const auto& [types, rows] : tables[filter.aspect]) {
            found.insert(found.end(), rows.begin(), rows.end());
        }
    }
    std::erase_if(found, [&](Entity entity) { return !matches(filter, entity); });
    if (!filter.parents_first) return found;
    std::multimap<std::size_t, Entity> by_depth;
    for (const Entity entity : found) by_depth.emplace(ancestors(child_of, entity).size(), entity);
    found.clear();
    for (const auto& [depth, entity] : by_depth) found.push_back(entity);
    return found;
}

Entities State::ancestors(Type relation, Entity entity) const {
    Entities found;
    while (record(entity).has(relation)) {
        entity = record(entity).targets[relation][0].target;
        if (!alive(entity)) break;
        if (std::ranges::count(found, entity) != 0) throw stele::UsageError("a cycle");
        found.push_back(entity);
    }
    return found;
}

Entities State::descendants(Type relation, Entity entity) const {
    Entities found{entity};
    std::set<Entity> seen{entity};
    for (std::size_t done = 0; done != found.size(); ++done) {
        for (const Entity source : record(found[done]).sources[relation]) {
            if (seen.insert(source).second) found.push_back(source);
        }
    }
    return {found.begin() + 1, found.end()};
}

} // namespace model
