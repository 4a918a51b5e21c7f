#include "evolve/random_changes.hpp"

namespace test::releases {
namespace {

Value zero_of(const Type& type) {
    return boxed(Type::structure({{"it", type}}), {}).get(e1, "Box").value()["it"];
}

/// An optional that holds `value`.
Value holding(const Type& held, const Value& value) {
    return held.kind() == Kind::optional ? list({value}) : value;
}

bool keeps_its_place(Naming naming) { return naming <= Naming::renamed; }

/// A field or an alternative.
struct NamedChange {
    std::string name;
    Naming naming;
    TypeChange change;

    [[nodiscard]] std::string new_name() const {
        return naming == Naming::kept ? name : name + "2";
    }
    void add_to(std::vector<stele::Field>& before, std::vector<stele::Field>& after) const {
        before.push_back({name, change.before});
        if (naming >= Naming::removed) return;
        // At the front, so that the order changes too.
        after.insert(after.begin(),
                     {new_name(), change.after, naming == Naming::renamed ? Texts{name} : Texts{}});
    }
};

} // namespace

Naming RandomChanges::naming() {
    const std::size_t roll = below(24);
    return roll < 15   ? Naming::kept
           : roll < 19 ? Naming::renamed
           : roll < 22 ? Naming::removed
           : roll < 23 ? Naming::renamed_unsaid
                       : Naming::removed_unsaid;
}

TypeChange RandomChanges::any(int depth) {
    switch (below(depth == 0 ? 2 : 10)) {
    case 0: return scalar();
    case 1: return enumeration();
    case 2: return sequence(depth - 1);
    case 3: return map(depth - 1);
    case 4: return variant(depth - 1);
    case 5:
    case 6: return optional(depth - 1);
    case 7: return recursive(depth - 1);
    default: return structure(depth - 1);
    }
}

TypeChange RandomChanges::scalar() {
    if (below(30) == 0) {
        // Both have the same dynamic shape.
        const Value value = object({{"n", 1}});
        return {Type::structure({{"n", Kind::u8}}), Type::variant({{"n", Kind::u8}}), [=] {
                    return Fate{value, {}, true};
                }};
    }
    const std::size_t roll = below(16);
    const Kind to = roll < 6    ? Kind::i32
                    : roll < 9  ? Kind::i64
                    : roll < 12 ? Kind::f64
                    : roll < 15 ? Kind::u8
                                : Kind::string;
    return {Kind::i32, to, [this, to] {
                const int number = static_cast<int>(below(280)) + 1;
                return Fate{number, to == Kind::f64 ? Value(static_cast<double>(number)) : number,
                            to == Kind::string || (to == Kind::u8 && number > 255)};
            }};
}

TypeChange RandomChanges::enumeration() {
    const Naming second = naming();
    const bool shifted = below(3) == 0;
    const std::string name = second == Naming::kept ? "hot" : "warm";
    std::vector<stele::Enumerator> after{{"wet", shifted ? 4 : 1}};
    if (second < Naming::removed) {
        after.push_back({name, 2, second == Naming::renamed ? Texts{"hot"} : Texts{}});
    }
    return {Type::enumeration(Kind::u8, {{"wet", 1}, {"hot", 2}}),
            Type::enumeration(Kind::u16, after), [this, second, shifted, name] {
                switch (below(4)) {
                case 0: return Fate{3, 3, shifted || !keeps_its_place(second)};
                case 1: return Fate{"hot", name, !keeps_its_place(second)};
                default: return Fate{"wet", "wet"};
                }
            }};
}

TypeChange RandomChanges::sequence(int depth) {
    const TypeChange element = any(depth);
    const bool to_array = below(3) == 0;
    const Value zero = to_array ? zero_of(element.after) : Value();
    return {Type::list(element.before),
            to_array ? Type::array(element.after, 2) : Type::list(element.after),
            [this, element, to_array, zero] {
                Fate fate{list({}), list({})};
                for (std::size_t left = below(10) / 3; left != 0; --left) {
                    const Fate item = element.sample();
                    fate.stored.edit_items().push_back(item.stored);
                    fate.loaded.edit_items().push_back(item.loaded);
                    fate.absorb(item);
                }
                if (!to_array) return fate;
                fate.misfit = fate.misfit || fate.stored.items().size() > 2;
                fate.loaded.edit_items().resize(2, zero);
                return fate;
            }};
}

TypeChange RandomChanges::map(int depth) {
    const TypeChange key = any(depth);
    const TypeChange mapped = any(depth);
    return {Type::map(key.before, mapped.before), Type::map(key.after, mapped.after), [=] {
                Fate fate = key.sample();
                const Fate value = mapped.sample();
                fate.stored = list({list({fate.stored, value.stored})});
                fate.loaded = list({list({fate.loaded, value.loaded})});
                fate.absorb(value);
                return fate;
            }};
}

TypeChange RandomChanges::optional(int depth) {
    const TypeChange held = any(depth);
    // Of nested optionals, it is the innermost that come and go.
    const std::size_t roll = below(3);
    const bool was = roll != 0 || held.before.kind() == Kind::optional;
    const bool is = roll != 1 || held.after.kind() == Kind::optional;
    return {was ? Type::optional(held.before) : held.before,
            is ? Type::optional(held.after) : held.after, [this, held, was, is] {
                if (was && below(4) == 0) return Fate{{}, {}, !is};
                Fate fate = held.sample();
                if (was) fate.stored = holding(held.before, fate.stored);
                if (is) fate.loaded = holding(held.after, fate.loaded);
                return fate;
            }};
}

TypeChange RandomChanges::variant(int depth) {
    std::vector<NamedChange> alternatives;
    std::vector<stele::Field> before;
    std::vector<stele::Field> after{{"added", Kind::u8}};
    for (const char* name : {"left", "right"}) {
        alternatives.push_back({name, naming(), any(depth)});
        alternatives.back().add_to(before, after);
    }
    return {Type::variant(before), Type::variant(after), [this, alternatives] {
                const NamedChange& held = alternatives[below(alternatives.size())];
                Fate fate = held.change.sample();
                fate.stored = object({{held.name, fate.stored}});
                fate.loaded = object({{held.new_name(), fate.loaded}});
                fate.misfit = fate.misfit || !keeps_its_place(held.naming);
                return fate;
            }};
}

TypeChange RandomChanges::structure(int depth) {
    std::vector<NamedChange> fields;
    std::vector<stele::Field> before;
    std::vector<stele::Field> after;
    Texts removed;
    for (const char* name : {"a", "b", "c"}) {
        if (!fields.empty() && below(3) == 0) break;
        fields.push_back({name, naming(), any(depth)});
        fields.back().add_to(before, after);
        if (fields.back().naming == Naming::removed) removed.emplace_back(name);
    }
    if (below(3) == 0) after.push_back({"added", Kind::u8});
    const Type now = Type::structure(after, removed);
    return {Type::structure(before), now, [fields, zero = zero_of(now)] {
                Fate fate{object({}), zero};
                for (const NamedChange& field : fields) {
                    const Fate part = field.change.sample();
                    fate.stored.set(field.name, part.stored);
                    if (keeps_its_place(field.naming)) {
                        fate.loaded.set(field.new_name(), part.loaded);
                        fate.absorb(part);
                    } else {
                        (field.naming == Naming::removed ? fate.waived : fate.lost) = true;
                    }
                }
                return fate;
            }};
}

TypeChange RandomChanges::recursive(int depth) {
    const TypeChange own = structure(depth);
    const bool was_flat = below(5) == 0;
    const bool in_list = below(2) == 0;
    const std::string name = below(3) == 0 ? "rest" : "more";
    const auto with_self = [&](const Type& base, const std::string& as) {
        return Type::recursive([&](const Type& self) {
            std::vector<stele::Field> fields(base.fields().begin(), base.fields().end());
            fields.push_back({as, in_list ? Type::list(self) : Type::optional(self),
                              as == "more" ? Texts{} : Texts{"more"}});
            return Type::structure(fields,
                                   {base.removed_fields().begin(), base.removed_fields().end()});
        });
    };
    return {was_flat ? own.before : with_self(own.before, "more"), with_self(own.after, name),
            [this, own, was_flat, in_list, name] {
                Fate fate = own.sample();
                const Value none = in_list ? list({}) : Value();
                if (!was_flat) fate.stored.set("more", none);
                fate.loaded.set(name, none);
                for (std::size_t left = was_flat ? 0 : below(3); left != 0; --left) {
                    Fate outer = own.sample();
                    outer.stored.set("more", in_list ? list({fate.stored}) : fate.stored);
                    outer.loaded.set(name, in_list ? list({fate.loaded}) : fate.loaded);
                    outer.absorb(fate);
                    fate = outer;
                }
                return fate;
            }};
}

} // namespace test::releases
