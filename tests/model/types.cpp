#include "model/types.hpp"

#include <functional>
#include <stdexcept>

namespace model {

stele::Value value_of(Type type, const Datum& datum) {
    if (info[type].tag) return stele::Value::object({});
    if (type != bag) return stele::Value::object({{"n", datum.n}});
    return stele::Value::object({{"n", datum.n}, {"text", std::string(datum.length, 'x')}});
}

Datum datum_of(const stele::Value& value) {
    Datum datum;
    if (const stele::Value* n = value.find("n")) datum.n = static_cast<int>(n->as_int());
    if (const stele::Value* text = value.find("text")) datum.length = text->as_string().size();
    return datum;
}

Type type_of(const stele::Declaration& declaration) {
    const bool relation = declaration.role == stele::Role::relation;
    for (std::size_t i = 0; i < type_count; ++i) {
        if (info[i].relation == relation && info[i].name == declaration.name) return Type(i);
    }
    throw std::runtime_error("the model has no " + declaration.name);
}

Setup::Setup(std::uint32_t from) : seed(from), big(from % 100 == 7), roomy(from % 10 == 7) {
    Random random(~seed);
    threaded = random.one_in(8);
    if (!roomy && random.one_in(4)) max_entities = 6 + random.below(12);
    for (const Type type : relations) {
        options[type] = {.exclusive = random.one_in(3) || type == child_of,
                         .ordered = random.one_in(2),
                         .allow_self = random.one_in(2),
                         .on_target_despawn = static_cast<stele::Cleanup>(random.below(3)),
                         .aspect = info[type].aspect == status ? aspect_names[status] : ""};
    }
    // Only such a relation has long lists that must close up after a despawn.
    if (roomy && !random.one_in(3)) options[likes] = {.ordered = true};
    // A type with no index takes other paths through the world.
    for (const Type type : keyed_components) indexed[type] = seed % 4 != 0 && !random.one_in(4);
}

stele::Schema Setup::schema(bool extended, std::uint32_t order) const {
    stele::Schema made;
    const stele::Type number = stele::Type::structure({{"n", stele::TypeKind::i32}});
    std::vector<std::function<void()>> steps{
        [&] { made.component<Armor>("Armor"); },
        [&] { made.component<Bag>("Bag"); },
        [&] { made.component<Frozen>("Frozen"); },
        [&] { made.component<Burning>("Burning", {.aspect = "status"}); },
        [&] { made.component<Dazed>("Dazed", {.aspect = "status"}); },
        [&] { made.transient("render").component<Sprite>("Sprite"); },
        [&] { made.transient("render").relation<Follows>("Follows", options[follows]); },
        [&] { made.relation<Burning>("Burning", options[burning_pair]); },
        [&] { made.relation<ChildOf>("ChildOf", options[child_of]); },
        [&] { made.relation<Likes>("Likes", options[likes]); },
        [&] { made.relation<Needs>("Needs", options[needs]); },
        [&] { made.resource<Clock>("Clock"); },
    };
    if (extended) {
        steps.emplace_back([&] { made.component("Mana", number); });
        steps.emplace_back([&] { made.relation("Knows", number, options[knows]); });
    }
    for (Random random(order); !steps.empty(); steps.pop_back()) {
        std::swap(steps[random.below(steps.size())], steps.back());
        steps.back()();
    }
    for (const ReaderInfo& reader : readers) {
        if (extended || !reader.late) made.reader(reader.name, info[reader.relation].name);
    }
    if (indexed[armor]) made.index<Armor>();
    if (indexed[bag]) made.index<&Bag::n>().index<&Bag::text>();
    if (indexed[burning]) made.index<&Burning::n>();
    if (indexed[mana] && extended) made.index("Mana", "n");
    if (indexed[sprite]) made.index<&Sprite::n>();
    return made;
}

} // namespace model
