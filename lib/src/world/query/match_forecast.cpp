#include "world/query/match_forecast.hpp"

#include <algorithm>

namespace stele::detail {

void MatchForecast::catch_up() {
    for (const Command& command : core_.commands.queue.commands().subspan(commands_seen_)) {
        if (command.op != Command::Op::spawn || !command.entity) continue;
        changing_[nullptr].push_back(command.entity);
        for (const Part& part : command.request().parts) {
            changing_[&live(*part.type)].push_back(command.entity);
        }
    }
    commands_seen_ = core_.commands.queue.commands().size();

    std::vector<Entity> victims;
    for (; keys_seen_ < core_.commands.pending.key_count(); ++keys_seen_) {
        const PendingWrites::Key& key = core_.commands.pending.key(keys_seen_);
        const auto add = [&](Entity entity, const auto&...) {
            changing_[key.type].push_back(entity);
        };
        if (key.type == nullptr) {
            victims.push_back(key.entity);
        } else if (!key.entity) {
            const LiveRelation& relation = relation_of(*key.type);
            key.target ? relation.each_source(key.target, add) : relation.each_list(add);
        } else {
            add(key.entity);
            if (!key.target) continue;
            targets_.emplace(key.entity, End{key.type, key.target});
            sources_.emplace(key.target, End{key.type, key.entity});
        }
    }
    for (const Entity victim : victims) note_despawn(victim);
}

void MatchForecast::note_despawn(Entity entity) {
    for (std::vector<Entity> victims{entity}; !victims.empty();) {
        const Entity victim = victims.back();
        victims.pop_back();
        if (!core_.storage.alive(victim) || !despawned_.insert(victim).second) continue;
        for (const LiveRelation* relation : core_.types.relations) {
            for (const Entity source : possible_sources(*relation, victim)) {
                changing_[relation].push_back(source);
                if (relation->policy_for(source.is_local()) == Cleanup::cascade &&
                    core_.commands.pending.will_have(*relation, source, victim)) {
                    victims.push_back(source);
                }
            }
        }
    }
}

std::vector<Entity> MatchForecast::possible_sources(const LiveType& relation, Entity target) const {
    std::vector<Entity> found;
    relation_of(relation).each_source(target,
                                      [&](Entity source, const auto&) { found.push_back(source); });
    for (auto [at, end] = sources_.equal_range(target); at != end; ++at) {
        if (at->second.relation == &relation) found.push_back(at->second.entity);
    }
    return found;
}

bool MatchForecast::will_have_pair(const LiveType& relation, Entity source, Entity target) const {
    return core_.commands.pending.will_have(relation, source, target) &&
           (!despawned_.contains(target) ||
            relation_of(relation).options().on_target_despawn == Cleanup::ignore);
}

bool MatchForecast::will_have_part(const Part& part, Entity entity) const {
    const LiveType& type = live(*part.type);
    if (part.target == nullptr || type.declared->options.exclusive) return will_have(type, entity);
    return will_have_pair(type, entity, *part.target);
}

bool MatchForecast::will_have(const LiveType& type, Entity entity) const {
    if (!type.is_relation()) return core_.commands.pending.will_have(type, entity, {});
    const auto stays = [&](Entity target) { return will_have_pair(type, entity, target); };
    const PairList list = relation_of(type).pairs(entity);
    const auto [first, last] = targets_.equal_range(entity);
    return std::ranges::any_of(std::span(list.targets, list.size), stays) ||
           std::any_of(first, last, [&](const auto& queued) {
               return queued.second.relation == &type && stays(queued.second.entity);
           });
}

std::vector<Entity> MatchForecast::candidates(const Filter& filter) const {
    if (const Filter::Given pair = filter.driver(); pair.relation != nullptr) {
        return possible_sources(live(*pair.relation), pair.target);
    }
    std::vector<Entity> found = filter.unordered().entities();
    const auto add_changing = [&](const LiveType* type) {
        if (type != nullptr) {
            found.insert(found.end(), type->being_removed.begin(), type->being_removed.end());
        }
        const auto listed = changing_.find(type);
        if (listed == changing_.end()) return;
        found.insert(found.end(), listed->second.begin(), listed->second.end());
    };
    filter.match->each_type(add_changing);
    for (const Filter::Given& pair : filter.pairs()) add_changing(&live(*pair.relation));
    if (filter.match->takes([](const LiveType&) { return false; })) {
        // It requires no type, so joining its aspect can be enough.
        const Aspect& aspect = core_.matches.aspect_for(*filter.match);
        if (&aspect == core_.main) {
            add_changing(nullptr);
        } else {
            std::ranges::for_each(aspect.types(), add_changing);
        }
    }
    return found;
}

bool MatchForecast::will_match(const Filter& filter, Entity entity) const {
    const auto will_live = [&](Entity one) {
        return core_.storage.alive(one) && !despawned_.contains(one);
    };
    const Queue* waits_in = core_.commands.spawner.queue_of(entity);
    if (!will_live(entity)) return false;
    if (waits_in != nullptr && waits_in != &core_.commands.queue) return false;
    const auto has = [&](const LiveType& type) { return will_have(type, entity); };
    if (!filter.match->takes(has) || !filter.match->passes_lookups(has)) return false;
    for (const Filter::Given& pair : filter.pairs()) {
        const bool paired =
            will_live(pair.target) && will_have_pair(live(*pair.relation), entity, pair.target);
        if (paired != pair.wanted) return false;
    }
    const Aspect& aspect = core_.matches.aspect_for(*filter.match);
    if (&aspect == core_.main) return !entity.is_local();
    return std::ranges::any_of(aspect.types(), [&](const LiveType* type) { return has(*type); });
}

std::vector<Entity> MatchForecast::matches(const Filter& filter) {
    catch_up();
    std::vector<Entity> found = candidates(filter);
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    std::erase_if(found, [&](Entity entity) { return !will_match(filter, entity); });
    return found;
}

} // namespace stele::detail
