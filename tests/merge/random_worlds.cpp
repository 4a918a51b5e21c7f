#include "merge/random_worlds.hpp"

#include <algorithm>
#include <bit>

namespace test {

using stele::Role;
using stele::Type;
using stele::TypeKind;

std::vector<stele::Field> RandomWorlds::fields(int depth) {
    std::vector<stele::Field> found;
    for (const char* name : {"a", "b.c", "d"}) {
        if (below(3) != 0) found.push_back({name, type(depth)});
    }
    std::ranges::shuffle(found, random_);
    return found;
}

Type RandomWorlds::type(int depth) {
    constexpr std::array scalars{TypeKind::boolean, TypeKind::u8,    TypeKind::i64,
                                 TypeKind::u64,     TypeKind::f32,   TypeKind::f64,
                                 TypeKind::string,  TypeKind::entity};
    switch (depth == 0 ? 0 : below(13)) {
    case 1:
        return below(2) == 0 ? Type::enumeration({"x", "y"}) : Type::enumeration({"y", "z", "x"});
    case 2: return Type::list(type(depth - 1));
    case 3: return Type::set(type(0));
    case 4: return Type::array(type(depth - 1), 1 + below(2));
    case 5: return Type::optional(type(depth - 1));
    case 6: return Type::structure(fields(depth - 1));
    case 7: return Type::variant({{"a", type(depth - 1)}, {below(2) == 0 ? "d" : "e", type(0)}});
    case 8: return Type::map(type(0), type(depth - 1));
    case 9: return recursive(depth - 1);
    default: return scalars.at(below(scalars.size()));
    }
}

Type RandomWorlds::recursive(int depth) {
    return Type::recursive([&](const Type& self) {
        const auto around = [&](const Type& inner) {
            switch (below(4)) {
            case 0: return Type::optional(inner);
            case 1: return Type::map(type(0), inner);
            case 2: return Type::optional(Type::variant({{"a", inner}, {"d", type(0)}}));
            default: return Type::list(inner);
            }
        };
        std::vector<stele::Field> found = fields(depth);
        found.push_back({"more", around(self)});
        if (below(3) == 0) {
            std::vector<stele::Field> other = fields(0);
            other.push_back({"back", self});
            found.push_back({"other", around(Type::structure(other))});
        }
        return Type::structure(found);
    });
}

Type RandomWorlds::changed(const Type& old) {
    if (below(4) == 0) return type(2);
    if (!old.is_recursive() || old.kind() != TypeKind::structure) return changed_parts(old);
    for (const auto& [outer, self] : changing_) {
        if (outer == old) return self;
    }
    return Type::recursive([&](const Type& self) {
        changing_.emplace_back(old, self);
        Type made = changed_parts(old);
        changing_.pop_back();
        return made;
    });
}

Type RandomWorlds::changed_parts(const Type& old) {
    std::vector<stele::Field> parts;
    for (const stele::Field& field : old.fields()) {
        if (old.kind() == TypeKind::variant || below(5) != 0) {
            parts.push_back({field.name, changed(field.type)});
        }
    }
    switch (old.kind()) {
    case TypeKind::structure:
        if (old.field("e") == nullptr && below(3) == 0) parts.push_back({"e", type(1)});
        return Type::structure(parts);
    case TypeKind::variant: return Type::variant(parts);
    case TypeKind::optional: return Type::optional(changed(old.element()));
    case TypeKind::array:
    case TypeKind::set:
    case TypeKind::list: return Type::list(changed(old.element()));
    case TypeKind::map: return Type::map(type(0), changed(old.element().fields()[1].type));
    default: return old;
    }
}

stele::Entity RandomWorlds::handle() {
    return {static_cast<std::uint32_t>(below(7)),
            static_cast<std::uint32_t>(below(5) / 3 + below(9) / 8)};
}

stele::Value RandomWorlds::value(const Type& of) {
    if (!of.is_recursive()) return value_by_kind(of, false);
    stele::Value made = value_by_kind(of, ++levels_ > 5);
    --levels_;
    return made;
}

stele::Value RandomWorlds::value_by_kind(const Type& of, bool is_last) {
    using stele::Value;
    const auto one_of = [&](std::initializer_list<Value> values) {
        return std::data(values)[below(values.size())];
    };
    std::vector<Value> items;
    switch (of.kind()) {
    case TypeKind::boolean: return below(2) == 0;
    case TypeKind::i64: return one_of({0, 1, -1, INT64_MIN});
    case TypeKind::u64: return one_of({0, 1, UINT64_MAX});
    // The last rounds wrongly if its text is read as a double first.
    case TypeKind::f32:
        return one_of({0.0F, -0.0F, 1.0F, 0.1F, std::bit_cast<float>(0x7F80'0001U), 7.038531e-26F});
    case TypeKind::f64: return one_of({0.0, -0.0, 1.0, 0.1, double{0.1F}, 1e300, -HUGE_VAL});
    case TypeKind::string: return one_of({"", "x", "nan", "\xFF]\""});
    case TypeKind::entity: return handle();
    case TypeKind::optional:
        if (is_last || below(3) == 0) return {};
        items.push_back(value(of.element()));
        return of.element().kind() == TypeKind::entity || of.element().kind() == TypeKind::optional
                   ? Value::list(items)
                   : items[0];
    case TypeKind::variant: {
        const stele::Field& held = of.fields()[below(of.fields().size())];
        return Value::object({{held.name, value(held.type)}});
    }
    case TypeKind::structure: {
        Value object = Value::object({});
        for (const stele::Field& field : of.fields()) object.set(field.name, value(field.type));
        return object;
    }
    case TypeKind::array:
    case TypeKind::list:
        items.resize(of.kind() == TypeKind::array ? of.size() : is_last ? 0 : below(4));
        for (Value& item : items) item = value(of.element());
        return Value::list(items);
    case TypeKind::set:
    case TypeKind::map: {
        std::set<std::string> keys;
        for (std::size_t count = is_last ? 0 : below(3); count != 0; --count) {
            const Value item = value(of.element());
            const bool is_set = of.kind() == TypeKind::set;
            if (keys.insert(to_json(is_set ? item : item["key"])).second) {
                items.push_back(is_set ? item : Value::list({item["key"], item["value"]}));
            }
        }
        return Value::list(items);
    }
    default: return below(3);
    }
}

stele::Declaration RandomWorlds::declaration(Role role, const std::string& name) {
    stele::Declaration made{role, name, Type::structure(fields(role == Role::relation ? 0 : 3))};
    if (below(6) == 0) made.type = recursive(0);
    if (role == Role::relation) {
        made.options = {below(2) == 0, below(2) == 0, below(2) == 0,
                        static_cast<stele::Cleanup>(below(3))};
    }
    if (below(4) == 0) made.options.aspect = "far";
    return made;
}

stele::Schema RandomWorlds::schema() { return later(later({})); }

stele::Schema RandomWorlds::later(const stele::Schema& earlier) {
    stele::Schema made;
    made.set_version(static_cast<std::uint32_t>(below(2)));
    if (below(2) == 0) {
        made.extend(stele::Schema::for_module("mod", static_cast<std::uint32_t>(below(2)))).value();
    }
    for (const Role role : {Role::component, Role::relation, Role::resource}) {
        for (const char* name : {"P", "Q"}) {
            const stele::Declaration* old = earlier.find(role, name);
            if (below(8) == 0) continue;
            stele::Declaration one =
                old == nullptr || below(6) == 0 ? declaration(role, name) : *old;
            if (below(3) == 0) one.type = changed(one.type);
            made.declare(one).value();
        }
    }
    if (made.find(Role::relation, "P") != nullptr && below(4) != 0) made.reader("watch", "P");
    return made;
}

void RandomWorlds::link(stele::SnapshotBuilder& builder, const stele::Declaration& relation,
                        std::vector<stele::Entity> living) {
    for (const stele::Entity source : living) {
        std::set<stele::Entity> taken;
        for (std::size_t count = below(relation.options.exclusive ? 2 : 4); count != 0; --count) {
            stele::Entity target = living[below(living.size())];
            if (relation.options.on_target_despawn == stele::Cleanup::ignore &&
                target.generation() != 0 && below(2) == 0) {
                target = {target.index(), 0};
            }
            if ((target != source || relation.options.allow_self) && taken.insert(target).second) {
                builder.link(source, relation.name, target, value(relation.type)).value();
            }
        }
    }
    for (const stele::Entity target : std::vector(living)) {
        std::ranges::shuffle(living, random_);
        builder
            .order_sources(relation.name, target, living, stele::SnapshotBuilder::Strangers::skip)
            .value();
    }
}

stele::Snapshot RandomWorlds::world(const stele::Schema& schema) {
    stele::SnapshotBuilder builder(schema);
    std::vector<stele::Entity> living;
    for (std::uint32_t index = 1; index < 7; ++index) {
        const stele::Entity entity(index, handle().generation());
        below(4) == 0 ? builder.set_free_slot(entity)
                      : builder.spawn(living.emplace_back(entity)).value();
    }
    for (const stele::Declaration* type : schema.declarations(Role::component)) {
        for (const stele::Entity entity : living) {
            if (below(4) != 0) builder.add(entity, type->name, value(type->type)).value();
        }
    }
    for (const stele::Declaration* type : schema.declarations(Role::relation)) {
        link(builder, *type, living);
    }
    for (const stele::Declaration* type : schema.declarations(Role::resource)) {
        builder.set_resource(type->name, value(type->type)).value();
    }
    for (const stele::Declaration* type : schema.declarations(Role::reader)) {
        // Most of these break a rule of events, and are refused.
        for (int tries = 0; tries < 3; ++tries) {
            (void)builder.add_unread(type->name, value(type->type));
        }
    }
    for (const char* aspect : {"", "far"}) {
        std::ranges::shuffle(living, random_);
        if (below(2) == 0) builder.order_rows(living, aspect);
    }
    return *builder.build();
}

} // namespace test
