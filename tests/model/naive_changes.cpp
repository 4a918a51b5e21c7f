// What each command does, once its turn has come.
#include "model/naive.hpp"

#include <algorithm>
#include <set>

namespace model {

using stele::Cleanup;

namespace {

Notice pair_notice(Entity source, const Part& pair, Kind kind, Cause cause = Cause::direct) {
    Notice notice{pair.type, source, pair.target, kind, cause};
    if (kind != Kind::changed && !info[pair.type].tag) notice.n = pair.datum.n;
    return notice;
}

template <class List> void move_within(List& list, typename List::iterator from, std::size_t to) {
    const auto item = *from;
    list.erase(from);
    list.insert(list.begin() + static_cast<std::ptrdiff_t>(std::min(to, list.size())), item);
}

} // namespace

std::size_t Naive::run(const Command& command) {
    const Entity entity = command.entity;
    if (command.op == Op::despawn) return alive(entity) && despawn({entity}) != 0 ? 1 : 0;
    if (info[command.type].relation) return run_on_pairs(command);
    if (!alive(entity)) return 0;
    std::optional<Datum>& value = state_.records.at(entity).values[command.type];
    if (command.op == Op::remove) {
        if (!value) return 0;
        leaving_ = {{command.type, entity}};
        tell(Hook::remove, {command.type, entity});
        leaving_.clear();
        value.reset();
    } else {
        if (value && command.op == Op::add) return 0;
        if (!value) post(Hook::add, {command.type, entity});
        value = command.datum;
    }
    if (!unborn_.contains(entity)) state_.seat(entity, info[command.type].aspect);
    return 1;
}

std::size_t Naive::run_on_pairs(const Command& command) {
    const Type type = command.type;
    const bool there = state_.find(type, command.entity, command.target) != nullptr;
    Entities sources;
    switch (command.op) {
    case Op::move:
        if (there) move_pair(command);
        return there ? 1 : 0;
    case Op::remove:
        if (there) sources = {command.entity};
        break;
    case Op::remove_targets: sources = {command.entity}; break;
    case Op::remove_sources:
        sources = state_.record(command.target).sources[type];
        if (alive(command.target)) break;
        for (const auto& [source, unused] : state_.records) {
            if (state_.find(type, source, command.target)) sources.push_back(source);
        }
        break;
    case Op::clear:
        for (const auto& [source, unused] : state_.records) sources.push_back(source);
        break;
    default: return put_pair(command) ? 1 : 0;
    }
    std::size_t removed = 0;
    for (const Entity source : sources) {
        if (command.op == Op::remove || command.op == Op::remove_sources) {
            ++removed;
            unlink(type, source, command.target, Cause::direct);
        } else if (state_.record(source).has(type)) {
            removed += state_.record(source).targets[type].size();
            drop_pairs(type, source, Cause::direct);
            state_.seat(source, info[type].aspect);
        }
    }
    return removed;
}

bool Naive::may_link(const Command& command) const {
    return alive(command.entity) && alive(command.target) &&
           (command.entity != command.target || setup_.options[command.type].allow_self);
}

bool Naive::put_pair(const Command& command) {
    if (!may_link(command)) return false;
    if (Datum* payload = state_.find(command.type, command.entity, command.target)) {
        if (command.op != Op::set) return false;
        *payload = command.datum;
        if (!info[command.type].tag) report(pair_notice(command.entity, command, Kind::changed));
        return true;
    }
    link(command.entity, command);
    state_.seat(command.entity, info[command.type].aspect);
    if (command.op == Op::insert) move_pair(command);
    return true;
}

void Naive::link(Entity source, const Part& pair) {
    if (setup_.options[pair.type].exclusive) drop_pairs(pair.type, source, Cause::replaced);
    state_.records.at(source).targets[pair.type].push_back(pair);
    state_.records.at(pair.target).sources[pair.type].push_back(source);
    report(pair_notice(source, pair, Kind::added));
}

void Naive::unlink(Type relation, Entity source, Entity target, Cause cause) {
    std::vector<Part>& pairs = state_.records.at(source).targets[relation];
    const auto pair = std::ranges::find(pairs, target, &Part::target);
    report(pair_notice(source, *pair, Kind::removed, cause));
    if (setup_.options[relation].ordered) {
        pairs.erase(pair);
    } else {
        *pair = pairs.back();
        pairs.pop_back();
    }
    if (alive(target)) std::erase(state_.records.at(target).sources[relation], source);
    state_.seat(source, info[relation].aspect);
}

/// Leaves the source's row where it is.
void Naive::drop_pairs(Type relation, Entity source, Cause cause) {
    for (const Part& pair : std::exchange(state_.records.at(source).targets[relation], {})) {
        const bool cascaded = policy(relation, source) == Cleanup::cascade && !alive(pair.target);
        report(
            pair_notice(source, pair, Kind::removed, cascaded ? Cause::target_despawned : cause));
        if (alive(pair.target)) {
            std::erase(state_.records.at(pair.target).sources[relation], source);
        }
    }
}

void Naive::move_pair(const Command& command) {
    if (const auto to = command.placement.in_targets) {
        std::vector<Part>& pairs = state_.records.at(command.entity).targets[command.type];
        move_within(pairs, std::ranges::find(pairs, command.target, &Part::target), *to);
    }
    if (const auto to = command.placement.in_sources; to && alive(command.target)) {
        Entities& sources = state_.records.at(command.target).sources[command.type];
        move_within(sources, std::ranges::find(sources, command.entity), *to);
    }
}

std::size_t Naive::edit(const Command& command) {
    Entities targets{command.target};
    if (command.op == Op::edit_payloads) {
        targets = ask(Question::targets, command.type, command.entity);
    }
    std::size_t edited = 0;
    for (const Entity target : targets) {
        Datum* row = state_.find(command.type, command.entity, target);
        Datum* datum =
            command.op == Op::edit_payloads ? row : visible(command.type, command.entity, target);
        if (datum == nullptr) continue;
        ++edited;
        if (command.op == Op::set_field) {
            datum->n = command.datum.n;
        } else {
            *datum = command.datum;
        }
        if (row != nullptr) tell_readers({command.type, command.entity, target, Kind::changed});
    }
    return edited;
}

std::function<void(int)> Naive::keep_reference(Type type, Entity entity, Entity target) {
    if (state_.find(type, entity, target) == nullptr) return nullptr;
    tell_readers({type, entity, target, Kind::changed});
    return [=, this](int n) { state_.find(type, entity, target)->n = n; };
}

void Naive::set_clock(const Datum& datum, bool by_name) {
    state_.clock.n = datum.n;
    if (!by_name) state_.clock.cache = datum.cache;
}

Cleanup Naive::policy(Type relation, Entity source) const {
    const Cleanup declared = setup_.options[relation].on_target_despawn;
    const bool spared = info[relation].transient() && !source.is_local();
    return declared == Cleanup::cascade && spared ? Cleanup::release : declared;
}

std::size_t Naive::despawn(const Entities& entities) {
    std::vector<Notice> victims;
    std::set<Entity> listed(entities.begin(), entities.end());
    for (const Entity entity : entities) victims.push_back({.entity = entity});
    for (std::size_t done = 0; done != victims.size(); ++done) {
        const Entity target = victims[done].entity;
        for (const Type relation : relations) {
            for (const Entity source : state_.record(target).sources[relation]) {
                if (policy(relation, source) == Cleanup::cascade && listed.insert(source).second) {
                    victims.push_back({relation, source, target});
                }
            }
        }
    }
    for (const Notice& victim : victims) {
        tell(Hook::despawn, victim);
        for (const Aspect aspect : aspects) {
            for (const Type type : components) {
                if (info[type].aspect != aspect || !state_.record(victim.entity).has(type)) {
                    continue;
                }
                tell(Hook::remove, {type, victim.entity});
            }
        }
    }
    for (const Notice& victim : victims) take_out(victim.entity);
    return static_cast<std::size_t>(std::ranges::count_if(
        victims, [](const Notice& victim) { return !victim.type || !victim.entity.is_local(); }));
}

void Naive::take_out(Entity victim) {
    for (const Type relation : relations) {
        drop_pairs(relation, victim, Cause::source_despawned);
        for (const Entity source : ask(Question::sources, relation, victim)) {
            if (policy(relation, source) != Cleanup::release) continue;
            unlink(relation, source, victim, Cause::target_despawned);
        }
    }
    state_.free_slot(victim);
}

} // namespace model
