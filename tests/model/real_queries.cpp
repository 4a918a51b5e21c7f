// Reads, loops and batches, passed on to the world.
#include "model/real.hpp"

#include <stdexcept>

namespace model {

using stele::Lookup;
using stele::Optional;

namespace {

template <class Query> Query narrowed(Query query, const Filter& filter) {
    for (const Term& term : filter.terms) {
        stele::TypeName name = info[term.type].name;
        if (term.looked_up) name = stele::lookup(name);
        if (term.target) {
            query = term.wanted ? query.with_relation(name, *term.target)
                                : query.without_relation(name, *term.target);
        } else if (info[term.type].relation) {
            query = term.wanted ? query.with_relation(name) : query.without_relation(name);
        } else {
            query = term.wanted ? query.with(name) : query.without(name);
        }
    }
    std::vector<std::string_view> names;
    names.reserve(filter.any_of.size());
    for (const Type type : filter.any_of) names.emplace_back(info[type].name);
    if (!names.empty()) query = query.any_of(names);
    return filter.parents_first ? query.template parents_first<ChildOf>() : query;
}

stele::Query<> untyped(stele::World& world, const Filter& filter) {
    return narrowed(world.aspect(aspect_names[filter.aspect]), filter);
}

template <class Use>
auto with_typed_query(stele::World& world, const Filter& filter, const Use& use) {
    switch (filter.aspect) {
    case primary: return use(narrowed(world.query<Armor, Optional<Bag>>(), filter));
    case render: return use(narrowed(world.query<Sprite, Lookup<Bag>>(), filter));
    default: return use(narrowed(world.query<Burning, Optional<Lookup<Armor>>>(), filter));
    }
}

template <class Use> auto with_query(stele::World& world, const Filter& filter, const Use& use) {
    return filter.typed ? with_typed_query(world, filter, use) : use(untyped(world, filter));
}

template <class T> int* number_in(T& object) { return &object.n; }
template <class T> int* number_in(T* object) { return object == nullptr ? nullptr : &object->n; }

template <class T> std::optional<int> number_of(const T* object) {
    return object == nullptr ? std::nullopt : std::optional(object->n);
}

template <class T> std::optional<Datum> datum_at(const T& pointer) {
    return pointer ? std::optional(datum_of(*pointer)) : std::nullopt;
}

void expect(bool holds, const char* problem) {
    if (!holds) throw std::runtime_error(problem);
}

template <class Query> void run_loop(const Query& query, Loop loop, const Visit& visit) {
    const auto visit_row = [&](Entity entity, auto&&... values) {
        visit({entity, number_in(values)...});
    };
    if (loop == Loop::each) return query.each(visit_row);
    if (loop == Loop::each_immediate) {
        return query.each_immediate([&](Entity entity) { visit({entity}); });
    }
    for (const auto row : query) std::apply(visit_row, row);
}

template <class Index, class Wanted> Entities all_with(const Index& index, const Wanted& key) {
    const stele::Found found = index.all(key);
    expect(index.count(key) == found.size(), "count and all disagree");
    expect(index.find(key) == (found.empty() ? Entity() : found[0]), "find and all disagree");
    return {found.begin(), found.end()};
}

} // namespace

std::size_t Real::size() const { return world_.size(); }
bool Real::alive(Entity entity) const { return world_.alive(entity); }

std::optional<Datum> Real::get(Type type, Entity entity, Entity target) const {
    if (type == mana) return datum_at(world_.get(entity, "Mana"));
    if (type == knows) return datum_at(world_.relation("Knows").get(entity, target));
    if (!info[type].relation) {
        return with_component(type,
                              [&]<class T>(const T&) { return datum_at(world_.get<T>(entity)); });
    }
    return with_relation(type, [&]<class R>(const R&) {
        if constexpr (std::is_empty_v<R>) {
            return world_.relation<R>().has(entity, target) ? std::optional(Datum{}) : std::nullopt;
        } else {
            return datum_at(world_.relation<R>().get(entity, target));
        }
    });
}

std::vector<Type> Real::types(Entity entity) const {
    std::vector<Type> found;
    for (const stele::Declaration* type : world_.types(entity)) found.push_back(type_of(*type));
    return found;
}

Entities Real::ask(Question question, Type relation, Entity entity) const {
    const auto pairs = world_.relation(info[relation].name);
    switch (question) {
    case Question::targets: return {pairs.targets(entity).begin(), pairs.targets(entity).end()};
    case Question::sources: return {pairs.sources(entity).begin(), pairs.sources(entity).end()};
    case Question::descendants: return pairs.descendants(entity);
    case Question::any_sources: return world_.sources(entity);
    default:
        Entities found = pairs.ancestors(entity);
        expect(found.size() == pairs.depth(entity), "depth and ancestors disagree");
        return found;
    }
}

Entities Real::select(const Filter& filter) {
    return with_query(world_, filter, [](const auto& query) {
        Entities found = query.entities();
        expect(query.count() == found.size(), "count and entities disagree");
        expect(query.first() == (found.empty() ? Entity() : found[0]),
               "first and entities disagree");
        expect(found.empty() || query.contains(found.back()), "contains and entities disagree");
        return found;
    });
}

Entities Real::look_up(const Key& key) const {
    if (key.of_text) {
        return all_with(world_.index<&Bag::text>(),
                        std::string(static_cast<std::size_t>(key.number), 'x'));
    }
    switch (key.type) {
    case armor: return all_with(world_.index<Armor>(), Armor{key.number});
    case bag: return all_with(world_.index<&Bag::n>(), key.number);
    case sprite: return all_with(world_.index<&Sprite::n>(), key.number);
    default: return all_with(world_.index(info[key.type].name, "n"), key.number);
    }
}

void Real::each(const Filter& filter, Loop loop, const Visit& visit) {
    if (loop == Loop::each_span) {
        return narrowed(world_.query<Armor, Optional<Bag>>(), filter)
            .each_span(
                [&](std::span<const Entity> rows, std::span<Armor> own, std::span<Bag> bags) {
                    for (std::size_t i = 0; i < rows.size(); ++i) {
                        visit({rows[i], &own[i].n, bags.empty() ? nullptr : &bags[i].n});
                    }
                });
    }
    with_query(world_, filter, [&](const auto& query) { run_loop(query, loop, visit); });
}

void Real::each_sorted(const Filter& filter, Sort sort, Loop loop, const Visit& visit) {
    with_typed_query(
        world_, filter, [&]<class T, class U>(const stele::BasicQuery<true, T, U>& query) {
            if (sort == Sort::by_key) {
                run_loop(query.sorted_by([](const T& value) { return value.n % 5; }), loop, visit);
            } else {
                run_loop(query.sorted([](const T& a, const T& b) { return a.n > b.n; }), loop,
                         visit);
            }
        });
}

void Real::each_pair(const Filter& filter, Type relation, const Visit& visit) {
    const stele::Query<> query = untyped(world_, filter);
    const auto write = [&](Entity source, Entity target, auto& payload, Armor* theirs) {
        visit({source, &payload.n, number_in(theirs), target});
    };
    const auto read = [&](Entity source, Entity target, Burning copy, Armor& theirs) {
        visit({source, &copy.n, &theirs.n, target});
    };
    switch (relation) {
    case likes: return query.each_pair<Likes, Optional<Armor>>(write);
    case follows: return query.each_pair<Follows, Optional<Armor>>(write);
    case burning_pair: return query.each_pair<const Burning, Armor>(read);
    default:
        query.each_pair<ChildOf, Armor>(
            [&](Entity source, Entity target, Armor& theirs) { read(source, target, {}, theirs); });
    }
}

void Real::par_each(const Filter& filter, const std::function<Job(const Row&)>& visit) {
    const auto run_row = [&](stele::JobCommands& commands, const Row& row) {
        const Job job = visit(row);
        if (const auto* command = std::get_if<Command>(&job)) record(commands, *command);
        if (const auto* request = std::get_if<Spawn>(&job)) record(commands, *request);
    };
    with_query(world_, filter, [&]<class... Ts>(const stele::BasicQuery<true, Ts...>& query) {
        if constexpr (sizeof...(Ts) == 0) {
            query.par_each(
                [&](stele::JobCommands& commands, Entity entity) { run_row(commands, {entity}); });
        } else {
            query.par_each([&](stele::JobCommands& commands, Entity entity, auto& a, auto&& b) {
                run_row(commands, {entity, number_in(a), number_in(b)});
            });
        }
    });
}

void Real::each_end(Type relation, Entity entity, bool of_targets, const Visit& visit) {
    const auto pairs = world_.relation(info[relation].name);
    if (of_targets) {
        pairs.each_target(entity,
                          [&](Entity other) { visit({.entity = entity, .target = other}); });
    } else {
        pairs.each_source(entity,
                          [&](Entity other) { visit({.entity = other, .target = entity}); });
    }
}

std::vector<Change> Real::changes(const Filter& filter, std::size_t slot) {
    std::vector<Change> found;
    const auto note = [&](Entity entity, stele::Delta<Armor> own, stele::Delta<Bag> held) {
        found.push_back({entity,
                         {number_of(own.before), number_of(held.before), number_of(own.after),
                          number_of(held.after)}});
    };
    narrowed(world_.query<const Armor, Optional<const Bag>>(), filter)
        .each_change(saved_[slot], note)
        .value();
    return found;
}

std::size_t Real::truncate(const Filter& filter, std::size_t kept) {
    return with_query(world_, filter, [&](const auto& query) { return query.truncate(kept); });
}

std::size_t Real::despawn_all(Type component) { return world_.despawn_all(info[component].name); }

std::size_t Real::apply(const Batch& batch) {
    stele::Batch made =
        with_query(world_, batch.filter, [](const auto& query) { return query.batch(); });
    for (const auto& addition : batch.additions) {
        const Part& part = addition.first;
        const stele::IfPresent rule = addition.second;
        if (part.type == mana) {
            made = made.add_value("Mana", value_of(mana, part.datum), rule);
        } else if (part.type == knows) {
            made = made.add_pair("Knows", part.target, value_of(knows, part.datum), rule);
        } else if (info[part.type].relation) {
            with_relation(part.type,
                          [&]<class R>(const R&) { made = made.add(pair_to<R>(part), rule); });
        } else {
            with_component(part.type, [&]<class T>(const T&) {
                made = made.add(object_of<T>(part.datum), rule);
            });
        }
    }
    for (const auto& [type, rule] : batch.removals) {
        if (info[type].relation) {
            made = made.remove_targets(info[type].name, rule);
        } else {
            made = made.remove(info[type].name, rule);
        }
    }
    return made.apply();
}

} // namespace model
