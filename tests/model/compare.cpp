#include "model/compare.hpp"

#include <algorithm>
#include <stdexcept>

namespace model {
namespace {

[[noreturn]] void differ(const std::string& what, const std::string& real,
                         const std::string& naive) {
    throw std::runtime_error(what + ": the world has " + real + ", the model " + naive);
}

void same_count(const char* what, std::size_t real, std::size_t naive) {
    if (real != naive) differ(what, std::to_string(real), std::to_string(naive));
}

std::string text_of(const std::optional<Datum>& datum) {
    if (!datum) return "none";
    return "{n " + std::to_string(datum->n) + ", length " + std::to_string(datum->length) +
           ", cache " + std::to_string(datum->cache) + "}";
}

std::string place(Type type, Entity entity) {
    return std::string(info[type].name) + " of " + to_string(entity);
}

[[noreturn]] void lists_differ(const std::string& what, const Entities& real,
                               const Entities& naive) {
    const auto [ours, theirs] = std::ranges::mismatch(real, naive);
    differ(what + ", at " + std::to_string(ours - real.begin()),
           ours == real.end() ? "the end" : to_string(*ours),
           theirs == naive.end() ? "the end" : to_string(*theirs));
}

void compare_relation(const Real& real, const Naive& naive, Type type,
                      const stele::RelationView& pairs) {
    std::size_t count = 0;
    for (const auto& [entity, record] : naive.state().records) {
        const std::span<const Entity> targets = pairs.targets(entity);
        if (!std::ranges::equal(targets, record.targets[type], {}, {}, &Part::target)) {
            lists_differ("the targets in " + place(type, entity), {targets.begin(), targets.end()},
                         naive.ask(Question::targets, type, entity));
        }
        const stele::Sources sources = pairs.sources(entity);
        if (!std::ranges::equal(sources, record.sources[type])) {
            lists_differ("the sources in " + place(type, entity), {sources.begin(), sources.end()},
                         record.sources[type]);
        }
        for (const Part& pair : record.targets[type]) {
            const std::optional<Datum> payload = real.get(type, entity, pair.target);
            if (payload == pair.datum) continue;
            differ(place(type, entity) + " to " + to_string(pair.target), text_of(payload),
                   text_of(pair.datum));
        }
        count += targets.size();
    }
    same_count(info[type].name, pairs.size(), count);
}

void compare_index(const Real& real, const State& state, Key key) {
    std::map<int, Entities> holders;
    for (const auto& [entity, record] : state.records) {
        if (const std::optional<Datum>& datum = record.values[key.type]) {
            holders[key.of(*datum)].push_back(entity);
        }
    }
    for (const auto& [number, expected] : holders) {
        key.number = number;
        if (const Entities found = real.look_up(key); found != expected) {
            lists_differ(std::string("those with the key ") + std::to_string(number) + " in " +
                             info[key.type].name,
                         found, expected);
        }
    }
}

} // namespace

void compare_indexes(const Setup& setup, const Real& real, const Naive& naive) {
    for (const Type type : keyed_components) {
        if (setup.indexed[type]) compare_index(real, naive.state(), {type});
    }
    if (setup.indexed[bag]) compare_index(real, naive.state(), {bag, true});
}

void compare(Real& real, const Naive& naive) {
    stele::World& world = real.world();
    const State& state = naive.state();
    if (world.locked()) throw std::runtime_error("the world is still locked");
    if (const auto checked = world.check(); !checked) {
        throw std::runtime_error("check: " + checked.error().message());
    }
    same_count("size", world.size(), state.count(false));
    same_count("local_size", world.local_size(), state.count(true));
    for (const Aspect aspect : aspects) {
        const Entities rows = world.aspect(aspect_names[aspect]).entities();
        Entities expected;
        for (const auto& [types, table] : state.tables[aspect]) {
            expected.insert(expected.end(), table.begin(), table.end());
        }
        if (rows == expected) continue;
        lists_differ(std::string("the rows of ") + aspect_names[aspect], rows, expected);
    }
    for (const auto& [entity, record] : state.records) {
        if (!world.alive(entity)) differ(to_string(entity), "it dead", "alive");
        for (const Type type : components) {
            if (info[type].late && !naive.extended()) continue;
            const std::optional<Datum> value = real.get(type, entity, {});
            if (value == record.values[type]) continue;
            differ(place(type, entity), text_of(value), text_of(record.values[type]));
        }
    }
    for (const Type type : relations) {
        if (info[type].late && !naive.extended()) continue;
        compare_relation(real, naive, type, world.relation(info[type].name));
    }
    for (std::size_t i = 0; i < readers.size(); ++i) {
        if (readers[i].late && !naive.extended()) continue;
        same_count(readers[i].name, world.reader(readers[i].name).size(), state.unread[i].size());
    }
    if (const Datum clock = datum_of(world.resource<Clock>()); clock != state.clock) {
        differ("Clock", text_of(clock), text_of(state.clock));
    }
}

} // namespace model
