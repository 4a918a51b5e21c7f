// What `get` and `edit` find while commands wait.
#include "model/naive.hpp"

#include <algorithm>

namespace model {

using stele::IfPresent;

const Naive::Effect* Naive::last_effect(Type type, Entity entity, Entity target) const {
    const Effect* last = nullptr;
    for (const Entity source : {entity, Entity()}) {
        for (const Entity end : {target, Entity()}) {
            const auto found = effects_.find({type, source, end});
            if (found == effects_.end() || found->second.place < done_) continue;
            if (last == nullptr || found->second.sequence > last->sequence) last = &found->second;
        }
    }
    return last;
}

Datum* Naive::visible(Type type, Entity entity, Entity target) const {
    auto* row = const_cast<Datum*>(state_.find(type, entity, target));
    const Effect* effect = last_effect(type, entity, target);
    if (info[type].tag || effect == nullptr) return row;
    if (row != nullptr && effect->place < first_own_) {
        const bool told = entity == told_.entity && told_.type.value_or(type) == type &&
                          (told_.kind == Kind::removed || effect->place < first_of_turn_);
        if (effect->own == nullptr || told || leaving_.contains({type, entity})) return row;
    }
    const bool lives = row != nullptr || (alive(entity) && (!target || alive(target)));
    if (effect->own == nullptr || !lives) return nullptr;
    const auto trade = std::ranges::find(trades_, effect->own.get(), &Trade::second);
    return trade == trades_.end() ? effect->own.get() : trade->first;
}

bool Naive::will_have(Type type, Entity entity, Entity target) const {
    if (const Effect* effect = last_effect(type, entity, target)) return effect->own != nullptr;
    return state_.find(type, entity, target) != nullptr && !leaving_.contains({type, entity});
}

bool Naive::must_wait(const Command& put) const {
    return state_.find(put.type, put.entity, put.target) == nullptr ||
           leaving_.contains({put.type, put.entity}) ||
           last_effect(put.type, put.entity, put.target) != nullptr ||
           std::any_of(
               queue_.begin() + static_cast<std::ptrdiff_t>(done_), queue_.end(),
               [&](const Waiting& waiting) { return waiting.batch_types.contains(put.type); });
}

void Naive::catch_up() {
    while (seen_ < queue_.size()) {
        const std::size_t place = seen_++;
        if (place < done_) continue;
        for (const auto& [command, own] : queue_[place].changes) foresee(command, own, place);
    }
}

void Naive::foresee(const Command& command, const std::shared_ptr<Datum>& own, std::size_t place) {
    const Type type = command.type;
    const Entity target = command.target;
    const Entity entity = command.entity;
    const auto note = [&](Entity end, const std::shared_ptr<Datum>& value) {
        effects_[{type, entity, end}] = {place, ++sequence_, value};
    };
    if (command.op == Op::despawn) despawns_[entity] = place;
    if (command.op == Op::despawn || command.op == Op::move) return;
    if (!command.puts()) return note(target, nullptr);

    if (setup_.options[type].exclusive && despawns_.contains(target) &&
        despawns_[target] >= done_) {
        return;
    }
    const bool present = will_have(type, entity, target);
    if (!(info[type].relation ? may_link(command) : alive(entity)) ||
        names_buffered({entity, target}) || (present && command.op != Op::set)) {
        return;
    }
    Datum* row = state_.find(type, entity, target);
    Datum* home = visible(type, entity, target);
    if (home == nullptr) home = row;
    if (home != nullptr && place >= first_own_ &&
        (home != row || !leaving_.contains({type, entity}))) {
        std::swap(*home, *own);
        trades_.emplace_back(home, own.get());
    }
    if (!present && setup_.options[type].exclusive) note({}, nullptr);
    note(target, own);
}

void Naive::undo_trades() {
    for (; !trades_.empty(); trades_.pop_back()) {
        std::swap(*trades_.back().first, *trades_.back().second);
    }
}

State Naive::future() {
    State ahead = state_;
    for (const auto& [key, effect] : effects_) {
        const auto [type, entity, target] = key;
        if (target && alive(entity)) {
            ahead.records.at(entity).targets[type].push_back({type, {}, target});
        }
    }
    for (auto& [entity, record] : ahead.records) {
        for (const Type type : components) {
            record.values[type] = will_have(type, entity) ? std::optional(Datum{}) : std::nullopt;
        }
        for (const Type type : relations) {
            std::erase_if(record.targets[type], [&, source = entity](const Part& pair) {
                return !will_have(type, source, pair.target);
            });
        }
    }
    for (const auto& [victim, place] : despawns_) foresee_despawn(victim, ahead);
    for (const Entity victim : doomed_) ahead.records.erase(victim);
    for (auto& [entity, record] : ahead.records) {
        for (const Type type : relations) {
            if (setup_.options[type].on_target_despawn == stele::Cleanup::ignore) continue;
            std::erase_if(record.targets[type],
                          [&](const Part& pair) { return doomed_.contains(pair.target); });
        }
    }
    return ahead;
}

void Naive::foresee_despawn(Entity entity, const State& ahead) {
    if (!alive(entity) || !doomed_.insert(entity).second) return;
    for (std::set<Entity> fallen{entity}; !fallen.empty();) {
        const std::set<Entity> targets = std::exchange(fallen, {});
        for (const auto& [source, record] : ahead.records) {
            for (const Type type : relations) {
                if (policy(type, source) != stele::Cleanup::cascade) continue;
                for (const Part& pair : record.targets[type]) {
                    if (targets.contains(pair.target) && doomed_.insert(source).second) {
                        fallen.insert(source);
                    }
                }
            }
        }
    }
}

Entities Naive::future_matches(const Filter& filter, const State& ahead) const {
    const Aspect aspect = filter.aspect;
    Entities matches;
    for (const auto& [entity, record] : ahead.records) {
        bool member = aspect == primary && !entity.is_local();
        for (std::size_t type = 0; aspect != primary && type < type_count; ++type) {
            member = member || (info[type].aspect == aspect && record.has(Type(type)));
        }
        if (member && !names_buffered({entity}) && ahead.passes(filter, entity)) {
            matches.push_back(entity);
        }
    }
    return matches;
}

void Naive::foresee(const Batch& batch, BatchValues& values) {
    const State ahead = future();
    const Entities matches = future_matches(batch.filter, ahead);
    if (breaks_a_rule(batch, matches, ahead)) return;
    const std::size_t place = queue_.size() - 1;
    for (const Entity entity : matches) {
        for (const auto& [type, rule] : batch.removals) {
            foresee({{type}, Op::remove_targets, entity}, nullptr, place);
        }
        for (const auto& [part, rule] : batch.additions) {
            if (rule == IfPresent::preserve && is_present(part, entity, ahead)) continue;
            foresee({part, Op::set, entity},
                    values[{part.type, entity}] = std::make_shared<Datum>(part.datum), place);
        }
    }
}

} // namespace model
