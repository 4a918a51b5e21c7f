// A snapshot of the model is a copy of its state, less what is transient.
#include "model/naive.hpp"

#include <stele/builder.hpp>

#include <algorithm>

namespace model {
namespace {

State saved_part(State state) {
    const Entity first_local(Entity::first_local_index, 0);
    state.records.erase(state.records.lower_bound(first_local), state.records.end());
    state.free.erase(state.free.lower_bound(first_local.index()), state.free.end());
    state.tables[render].clear();
    state.clock.cache = 0;
    for (auto& [entity, record] : state.records) {
        record.values[sprite].reset();
        record.targets[follows].clear();
        record.sources[follows].clear();
        record.seats[render].reset();
        if (record.values[bag]) record.values[bag]->cache = 0;
        for (Part& pair : record.targets[likes]) pair.datum.cache = 0;
    }
    for (std::size_t i = 0; i < readers.size(); ++i) {
        if (info[readers[i].relation].transient()) state.unread[i].clear();
    }
    return state;
}

stele::Value event_value(const Notice& event) {
    constexpr std::array removals{"removed", "replaced", "source_despawned", "target_despawned"};
    const char* name = event.kind == Kind::added ? "added"
                       : event.kind == Kind::changed
                           ? "changed"
                           : removals[static_cast<std::size_t>(event.cause)];
    std::vector<stele::Value::Member> members{
        {"source", event.entity}, {"target", event.target}, {"event", name}};
    if (event.n) members.push_back({"value", value_of(*event.type, {*event.n})});
    return stele::Value::object(std::move(members));
}

stele::Snapshot build(const stele::Schema& schema, const State& state) {
    stele::SnapshotBuilder builder(schema);
    for (const auto& [entity, record] : state.records) {
        builder.spawn(entity).value();
        for (const Type type : components) {
            if (!record.values[type]) continue;
            builder.add(entity, info[type].name, value_of(type, *record.values[type])).value();
        }
        for (const Type type : relations) {
            for (const Part& pair : record.targets[type]) {
                builder.link(entity, info[type].name, pair.target, value_of(type, pair.datum))
                    .value();
            }
            if (record.sources[type].empty()) continue;
            builder.order_sources(info[type].name, entity, record.sources[type]).value();
        }
    }
    for (const Aspect aspect : aspects) {
        for (const auto& [types, rows] : state.tables[aspect]) {
            builder.order_rows(rows, aspect_names[aspect]);
        }
    }
    for (const auto& [index, generation] : state.free) builder.set_free_slot({index, generation});
    for (std::size_t i = 0; i < readers.size(); ++i) {
        for (const Notice& event : state.unread[i]) {
            builder.add_unread(readers[i].name, event_value(event)).value();
        }
    }
    builder.set_resource("Clock", stele::Value::object({{"n", state.clock.n}})).value();
    return builder.build().value();
}

} // namespace

void Naive::extend() {
    if (locks_ != 0) throw stele::UsageError("locked");
    extended_ = true;
    schema_ = setup_.schema(true, 0);
}

std::uint64_t Naive::snapshot(std::size_t slot, Trip /*trip*/) {
    const bool saved_unborn = !unborn_.empty() && !unborn_.begin()->first.is_local();
    if (locks_ != 0 || saved_unborn) throw stele::UsageError("not settled");
    saved_[slot] = saved_part(state_);
    return build(schema_, saved_[slot]).hash();
}

void Naive::renew(std::uint32_t /*order*/) {
    state_ = {};
    observers_.clear();
    last_observer_ = 0;
}

void Naive::restore(std::size_t slot, bool keep_transient) {
    State past = saved_[slot];
    if (keep_transient) {
        evict(past);
        carry_transient(past);
    }
    for (const auto& [entity, unused] : state_.records) {
        if (entity.is_local() && !keep_transient) {
            past.free[entity.index()] = entity.generation() + 1;
        }
    }
    past.free.insert(state_.free.lower_bound(Entity::first_local_index), state_.free.end());
    state_ = std::move(past);
    drop_untimely_pairs();
    posted_.clear();

    std::exception_ptr first;
    for (const std::uint64_t id : observers_of(Hook::restore, {})) {
        try {
            if (observers_.contains(id)) Listener(observers_.at(id).listener)({});
        } catch (...) {
            if (!first) first = std::current_exception();
        }
    }
    if (first) std::rethrow_exception(first);
}

/// Takes the entities that `past` lacks out of the transient aspect, and despawns the local ones
/// that cascade from them.
void Naive::evict(const State& past) {
    Entities gone;
    for (const auto& [entity, unused] : state_.records) {
        if (!entity.is_local() && !past.alive(entity)) gone.push_back(entity);
    }
    for (std::size_t done = 0; done != gone.size(); ++done) {
        const Entity victim = gone[done];
        if (!alive(victim)) continue;
        drop_pairs(follows, victim, Cause::source_despawned);
        for (const Entity source : ask(Question::sources, follows, victim)) {
            if (policy(follows, source) == stele::Cleanup::cascade) gone.push_back(source);
            unlink(follows, source, victim, Cause::target_despawned);
        }
        state_.unseat(victim, render);
        if (victim.is_local()) state_.free_slot(victim);
    }
}

void Naive::carry_transient(State& past) const {
    past.tables[render] = state_.tables[render];
    past.clock.cache = state_.clock.cache;
    for (std::size_t i = 0; i < readers.size(); ++i) {
        if (info[readers[i].relation].transient()) past.unread[i] = state_.unread[i];
    }
    for (const auto& [entity, now] : state_.records) {
        if (!entity.is_local() && !past.alive(entity)) continue;
        Record& then = past.records[entity];
        then.values[sprite] = now.values[sprite];
        then.targets[follows] = now.targets[follows];
        then.sources[follows] = now.sources[follows];
        then.seats[render] = now.seats[render];
        if (then.values[bag] && now.values[bag]) then.values[bag]->cache = now.values[bag]->cache;
        for (Part& pair : then.targets[likes]) {
            if (const Datum* kept = state_.find(likes, entity, pair.target)) {
                pair.datum.cache = kept->cache;
            }
        }
    }
}

/// Those whose dead target lives again, or has yet to live.
void Naive::drop_untimely_pairs() {
    const auto untimely = [&](Entity source, Entity target) {
        if (target.is_local()) return false;
        if (alive(target)) {
            return std::ranges::count(state_.record(target).sources[follows], source) == 0;
        }
        const auto tenant = state_.records.lower_bound({target.index(), 0});
        if (tenant != state_.records.end() && tenant->first.index() == target.index()) {
            return target > tenant->first;
        }
        const auto slot = state_.free.find(target.index());
        return slot == state_.free.end() || target.generation() >= slot->second;
    };
    for (const auto& [source, unused] : state_.records) {
        for (const Entity target : ask(Question::targets, follows, source)) {
            if (untimely(source, target)) unlink(follows, source, target, Cause::target_despawned);
        }
    }
}

std::vector<Change> Naive::changes(const Filter& filter, std::size_t slot) {
    const State& past = saved_[slot];
    const auto value = [&](const State& state, Type type, Entity entity) {
        std::optional<Datum> datum;
        if (state.matches(filter, entity)) datum = state.record(entity).values[type];
        if (datum) datum->cache = 0;
        return datum;
    };
    std::vector<Change> found;
    const auto compare = [&](Entity entity) {
        const std::array data{value(past, armor, entity), value(past, bag, entity),
                              value(state_, armor, entity), value(state_, bag, entity)};
        if (data[0] == data[2] && data[1] == data[3]) return;
        Change& change = found.emplace_back(Change{entity, {}});
        for (std::size_t i = 0; i < data.size(); ++i) {
            if (data[i]) change.values[i] = data[i]->n;
        }
    };
    for (const auto& [entity, unused] : past.records) {
        if (!state_.matches(filter, entity)) compare(entity);
    }
    for (const auto& [entity, unused] : state_.records) {
        if (state_.matches(filter, entity)) compare(entity);
    }
    return found;
}

} // namespace model
