#include "transform/migrate/pair_values.hpp"

namespace stele::detail {

Value* PairValues::find(Entity source, Entity target) {
    const auto found = pairs_.find({source, target});
    return found == pairs_.end() ? nullptr : &found->second.payload;
}

void PairValues::set(Entity source, Entity target, Value payload) {
    const auto [at, fresh] = pairs_.try_emplace({source, target});
    at->second.payload = std::move(payload);
    if (!fresh) return;
    at->second.among_targets = at->second.among_sources = ++last_;
    targets_[{source, last_}] = target;
    sources_[{target, last_}] = source;
}

bool PairValues::erase(Entity source, Entity target) {
    const auto found = pairs_.find({source, target});
    if (found == pairs_.end()) return false;
    targets_.erase({source, found->second.among_targets});
    sources_.erase({target, found->second.among_sources});
    pairs_.erase(found);
    return true;
}

void PairValues::move_to_last_source(Entity source, Entity target) {
    Kept& pair = pairs_.at({source, target});
    sources_.erase({target, pair.among_sources});
    pair.among_sources = ++last_;
    sources_[{target, last_}] = source;
}

std::vector<Entity> PairValues::others(const Side& side, Entity end) {
    std::vector<Entity> found;
    for (auto at = side.lower_bound({end, 0}); at != side.end() && at->first.first == end; ++at) {
        found.push_back(at->second);
    }
    return found;
}

std::vector<std::pair<Entity, Entity>> PairValues::all() const {
    std::vector<std::pair<Entity, Entity>> found;
    found.reserve(targets_.size());
    for (const auto& [key, target] : targets_) found.emplace_back(key.first, target);
    return found;
}

} // namespace stele::detail
