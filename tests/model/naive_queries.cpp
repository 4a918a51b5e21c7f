// Reads, loops, and changes to all that a query matches.
#include "model/naive.hpp"

#include <algorithm>
#include <set>

namespace model {

using stele::IfAbsent;
using stele::IfPresent;

std::size_t Naive::size() const { return state_.count(false); }
bool Naive::alive(Entity entity) const { return state_.alive(entity); }
Entities Naive::select(const Filter& filter) { return state_.select(filter); }

std::optional<Datum> Naive::get(Type type, Entity entity, Entity target) const {
    const Datum* datum = visible(type, entity, target);
    return datum == nullptr ? std::nullopt : std::optional(*datum);
}

Entities Naive::look_up(const Key& key) const {
    Entities found;
    for (const auto& [entity, record] : state_.records) {
        const Datum* datum = visible(key.type, entity, {});
        if (datum != nullptr && key.of(*datum) == key.number) found.push_back(entity);
    }
    return found;
}

std::vector<Type> Naive::types(Entity entity) const {
    std::vector<Type> found;
    for (std::size_t i = 0; i < type_count; ++i) {
        if (state_.record(entity).has(Type(i))) found.push_back(Type(i));
    }
    return found;
}

Entities Naive::ask(Question question, Type relation, Entity entity) const {
    const Record& asked = state_.record(entity);
    Entities found;
    switch (question) {
    case Question::sources: return asked.sources[relation];
    case Question::descendants: return state_.descendants(relation, entity);
    case Question::ancestors:
        if (!setup_.options[relation].exclusive) throw stele::UsageError("not exclusive");
        return state_.ancestors(relation, entity);
    case Question::targets:
        for (const Part& pair : asked.targets[relation]) found.push_back(pair.target);
        break;
    case Question::any_sources:
        std::set<Entity> seen;
        for (const bool transient : {false, true}) {
            for (const Type type : relations) {
                if (info[type].transient() != transient) continue;
                std::ranges::copy_if(asked.sources[type], std::back_inserter(found),
                                     [&](Entity source) { return seen.insert(source).second; });
            }
        }
    }
    return found;
}

int* Naive::number(Type type, Entity entity) {
    Datum* datum = state_.find(type, entity);
    return datum == nullptr ? nullptr : &datum->n;
}

Row Naive::row_of(const Filter& filter, Entity entity) {
    if (!filter.typed) return {entity};
    return {entity, number(std::array{armor, sprite, burning}[filter.aspect], entity),
            number(filter.aspect == status ? armor : bag, entity)};
}

void Naive::visit_all(const Filter& filter, Loop loop, const std::function<Entities()>& rows,
                      const Visit& visit) {
    const auto run_loop = [&] {
        for (const Entity entity : rows()) {
            if (!state_.matches(filter, entity)) continue;
            visit(loop == Loop::each_immediate ? Row{entity} : row_of(filter, entity));
        }
    };
    if (loop != Loop::each_immediate) return locked(run_loop);
    if (locks_ != 0) throw stele::UsageError("locked");
    run_loop();
}

void Naive::each(const Filter& filter, Loop loop, const Visit& visit) {
    visit_all(
        filter, loop, [&] { return select(filter); }, visit);
}

void Naive::each_sorted(const Filter& filter, Sort sort, Loop loop, const Visit& visit) {
    const auto rank = [&](Entity entity) {
        const int n = *row_of(filter, entity).first;
        const std::size_t depth =
            filter.parents_first ? state_.ancestors(child_of, entity).size() : 0;
        return std::tuple(depth, sort == Sort::by_key ? n % 5 : -n, entity);
    };
    const auto sorted = [&] {
        std::map<std::tuple<std::size_t, int, Entity>, Entity> ranked;
        for (const Entity entity : select(filter)) ranked.emplace(rank(entity), entity);
        Entities rows;
        for (const auto& [place, entity] : ranked) rows.push_back(entity);
        return rows;
    };
    visit_all(filter, loop, sorted, visit);
}

void Naive::each_pair(const Filter& filter, Type relation, const Visit& visit) {
    const bool writing = relation == likes || relation == follows;
    Entities given;
    for (const Term& term : filter.terms) {
        if (term.type == relation && term.wanted && term.target &&
            std::ranges::count(given, *term.target) == 0) {
            given.push_back(*term.target);
        }
    }
    Filter sources = filter;
    sources.terms.push_back({relation, true, false});
    locked([&] {
        for (const Entity source : select(sources)) {
            for (const Entity target :
                 given.empty() ? ask(Question::targets, relation, source) : given) {
                int* theirs = number(armor, target);
                if (!writing && theirs == nullptr) continue;
                if (writing) tell_readers({relation, source, target, Kind::changed});
                int& payload = state_.find(relation, source, target)->n;
                int copy = payload;
                visit({source, writing ? &payload : &copy, theirs, target});
            }
        }
    });
}

void Naive::par_each(const Filter& filter, const std::function<Job(const Row&)>& visit) {
    each(filter, Loop::each, [&](const Row& row) {
        const Job job = visit(row);
        if (const auto* command = std::get_if<Command>(&job)) record(*command, queue_);
        if (const auto* request = std::get_if<Spawn>(&job)) {
            queue_.push_back({[this, parts = without_dead(request->parts), local = request->local] {
                if (has_room(1, local) && !orphaned(parts, local)) bear(reserve(parts, local));
            }});
        }
    });
}

void Naive::each_end(Type relation, Entity entity, bool of_targets, const Visit& visit) {
    const Question side = of_targets ? Question::targets : Question::sources;
    Entities list = ask(side, relation, entity);
    for (std::size_t at = 0; at < list.size();) {
        const Entity other = list[at];
        visit({.entity = of_targets ? entity : other, .target = of_targets ? other : entity});
        const Entities now = ask(side, relation, entity);
        if (now == list) {
            ++at;
            continue;
        }
        std::erase(list, other);
        if (!std::ranges::is_permutation(now, list)) throw stele::UsageError("the list changed");
        list = now;
    }
}

std::size_t Naive::truncate(const Filter& filter, std::size_t kept) {
    const auto work = [this, filter, kept] {
        const Entities all = select(filter);
        const auto spared = static_cast<std::ptrdiff_t>(std::min(kept, all.size()));
        return despawn({all.begin() + spared, all.end()});
    };
    std::size_t count = 0;
    if (locks_ != 0) {
        queue_.push_back({work});
        catch_up();
        for (const Entity victim : kept == 0 ? future_matches(filter, future()) : Entities()) {
            despawns_[victim] = queue_.size() - 1;
        }
    } else {
        operate([&] { count = work(); });
    }
    return count;
}

std::size_t Naive::despawn_all(Type component) {
    return truncate({.aspect = info[component].aspect, .terms = {{component, true, false}}}, 0);
}

std::size_t Naive::apply(const Batch& batch) {
    std::size_t count = 0;
    if (locks_ == 0) {
        operate([&] { count = run(batch, {}); });
        return count;
    }
    const auto values = std::make_shared<BatchValues>();
    Waiting& waiting = queue_.emplace_back(Waiting{[this, batch, values] { run(batch, *values); }});
    for (const auto& [part, rule] : batch.additions) waiting.batch_types.insert(part.type);
    for (const auto& [type, rule] : batch.removals) waiting.batch_types.insert(type);
    catch_up();
    foresee(batch, *values);
    return count;
}

bool Naive::is_present(const Part& part, Entity entity, const State& state) const {
    return setup_.options[part.type].exclusive
               ? state.record(entity).has(part.type)
               : state.find(part.type, entity, part.target) != nullptr;
}

bool Naive::breaks_a_rule(const Batch& batch, const Entities& matches, const State& state) const {
    for (const Entity entity : matches) {
        for (const auto& [part, rule] : batch.additions) {
            if (rule == IfPresent::fail && is_present(part, entity, state)) return true;
        }
        for (const auto& [type, rule] : batch.removals) {
            if (rule == IfAbsent::fail && !state.record(entity).has(type)) return true;
        }
    }
    return false;
}

std::size_t Naive::run(const Batch& batch, const BatchValues& edited) {
    const Entities matches = select(batch.filter);
    if (breaks_a_rule(batch, matches, state_)) throw stele::UsageError("a rule is broken");
    const auto given = [&](Part part, Entity entity) {
        if (edited.contains({part.type, entity})) part.datum = *edited.at({part.type, entity});
        return part;
    };
    for (const Entity entity : matches) {
        for (const auto& [type, rule] : batch.removals) {
            if (!info[type].relation) leaving_.emplace(type, entity);
        }
    }
    for (const Entity entity : matches) {
        for (const auto& [type, rule] : batch.removals) {
            if (state_.record(entity).values[type]) tell(Hook::remove, {type, entity});
        }
    }
    leaving_.clear();
    for (const Entity entity : matches) {
        auto& values = state_.records.at(entity).values;
        for (const auto& [part, rule] : batch.additions) {
            if (info[part.type].relation) continue;
            if (!values[part.type]) post(Hook::add, {part.type, entity});
            if (!values[part.type] || rule == IfPresent::replace) {
                values[part.type] = given(part, entity).datum;
            }
        }
        for (const auto& [type, rule] : batch.removals) values[type].reset();
        state_.seat(entity, batch.filter.aspect);
    }
    for (const Entity entity : matches) {
        for (const auto& [type, rule] : batch.removals) {
            if (info[type].relation) run(Command{{type}, Op::remove_targets, entity});
        }
        for (const auto& [part, rule] : batch.additions) {
            const bool preserved = rule == IfPresent::preserve && is_present(part, entity, state_);
            const Command set{given(part, entity), Op::set, entity};
            if (info[part.type].relation && !preserved && !postpone(waiting_for(set))) run(set);
        }
    }
    return matches.size();
}

} // namespace model
