// Which entities a query will match once the queue has run, for a batch that is applied under a
// lock. The cost follows the query's present matches and the queue, not the world.
#include "world/core.hpp"

#include <algorithm>

namespace stele::detail {

bool PendingWrites::will_have_any(const LiveType& type, Entity entity) const {
    if (!type.is_relation()) return will_have(type, entity, {});
    const auto stays = [&](Entity target) { return will_have(type, entity, target); };
    const PairList list = relation_of(type).pairs(entity);
    if (std::ranges::any_of(std::span(list.targets, list.size), stays)) return true;
    const auto [first, last] = by_entity_.equal_range(entity);
    return std::any_of(first, last, [&](const auto& named) {
        const Key& key = entries_[named.second].key;
        return key.type == &type && key.entity == entity && key.target && stays(key.target);
    });
}

void PendingWrites::add_candidates(const Filter& filter, std::vector<Entity>& out) const {
    const auto add = [&](Entity entity, const auto&...) { out.push_back(entity); };
    const auto given = std::span(filter.given).first(filter.given_count);
    if (const auto pair = std::ranges::find_if(given, &Filter::Given::wanted);
        pair != given.end()) {
        relation_of(*pair->relation).each_source(pair->target, add);
        const auto [first, last] = by_entity_.equal_range(pair->target);
        std::for_each(first, last,
                      [&](const auto& named) { add(entries_[named.second].key.entity); });
        return;
    }
    Filter unordered = filter;
    unordered.order = nullptr;
    out = unordered.entities();
    for (const Command& command : core_.queue.commands().subspan(done_)) {
        if (command.op == Command::Op::spawn) add(command.entity);
    }
    for (const Entry& entry : entries_) {
        const auto& [type, entity, target] = entry.key;
        if (entry.place < done_) continue;
        if (entity) {
            add(entity);
        } else if (target) {
            relation_of(*type).each_source(target, add);
        } else {
            relation_of(*type).each_list(add);
        }
    }
}

bool PendingWrites::will_match(const Filter& filter, Entity entity) const {
    const Queue* waits_in = core_.spawner.queue_of(entity);
    if (!core_.alive(entity) || (waits_in != nullptr && waits_in != &core_.queue)) return false;
    const auto has = [&](const LiveType& type) { return will_have_any(type, entity); };
    if (!filter.match->takes(has) || !filter.match->passes_lookups(has)) return false;
    for (const Filter::Given& pair : std::span(filter.given).first(filter.given_count)) {
        const bool paired =
            core_.alive(pair.target) && will_have(live(*pair.relation), entity, pair.target);
        if (paired != pair.wanted) return false;
    }
    const Aspect& aspect = Matches::aspect_for(*filter.match, core_.main_aspect());
    if (&aspect == core_.main) return !entity.is_local();
    return std::ranges::any_of(aspect.types(), [&](const LiveType* type) { return has(*type); });
}

std::vector<Entity> PendingWrites::future_matches(const Filter& filter) {
    for (; entries_by_entity_ < entries_.size(); ++entries_by_entity_) {
        const Key& key = entries_[entries_by_entity_].key;
        if (!key.entity || !key.target) continue;
        by_entity_.emplace(key.entity, entries_by_entity_);
        by_entity_.emplace(key.target, entries_by_entity_);
    }
    std::vector<Entity> found;
    add_candidates(filter, found);
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    std::erase_if(found, [&](Entity entity) { return !will_match(filter, entity); });
    return found;
}

} // namespace stele::detail
