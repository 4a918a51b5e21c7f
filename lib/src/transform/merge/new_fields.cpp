#include "transform/merge/new_fields.hpp"

#include "schema/field_path.hpp"
#include "schema/layout.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/merge/nested_lists.hpp"
#include "transform/merge/schemas.hpp"
#include "transform/retype/retyper.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

using FieldRoute = std::span<const std::size_t>;

/// Adds the fields of `merged`, which is at `place`, that `own` lacks.
void find_lacking(const Type& own, const Type& merged, const NewFields::Place& place,
                  std::vector<NewFields::Place>& found) {
    if (own == merged || !have_common_parts(own, merged)) return;
    const auto below = [&](std::size_t position, const std::string& step) {
        NewFields::Place inner = place;
        inner.route.push_back(position);
        inner.path += step;
        return inner;
    };
    if (merged.kind() == TypeKind::map) {
        for (const std::size_t i : {0U, 1U}) {
            find_lacking(own.element().fields()[i].type, merged.element().fields()[i].type,
                         below(i, i == 0 ? "[key]" : "[]"), found);
        }
    } else if (merged.kind() == TypeKind::structure || merged.kind() == TypeKind::variant) {
        for (const Field& field : merged.fields()) {
            NewFields::Place inner = below(position_of(merged, field), field_step(field.name));
            inner.type = &field.type;
            if (const Field* old = own.field(field.name)) {
                find_lacking(old->type, field.type, inner, found);
            } else if (merged.kind() == TypeKind::structure && !field.type.is_tag()) {
                found.push_back(std::move(inner));
            }
        }
    } else {
        find_lacking(own.element(), merged.element(),
                     {place.route, place.path + (is_sequence(merged) ? "[]" : "")}, found);
    }
}

/// Gives `change` the field wherever the value has it.
void each_field_at(const Type& type, FieldRoute route, Value& value,
                   FunctionRef<void(Value&)> change) {
    if (route.empty()) return change(value);
    switch (type.kind()) {
    case TypeKind::structure:
    case TypeKind::variant:
        if (Value* held = value.find(type.fields()[route[0]].name)) {
            each_field_at(type.fields()[route[0]].type, route.subspan(1), *held, change);
        }
        break;
    case TypeKind::optional:
        if (value.is_null()) break;
        each_field_at(type.element(), route, can_be_null(type.element()) ? value[0] : value,
                      change);
        break;
    case TypeKind::map:
        for (Value& entry : value.edit_items()) {
            each_field_at(type.element().fields()[route[0]].type, route.subspan(1), entry[route[0]],
                          change);
        }
        break;
    default:
        ListBuilder items(type.element());
        for (Value item : ListView(value)) {
            each_field_at(type.element(), route, item, change);
            items.push(std::move(item));
        }
        value = items.finish();
    }
}

bool has_field_at(const Type& type, FieldRoute route, Value value) {
    bool found = false;
    each_field_at(type, route, value, [&](Value&) { found = true; });
    return found;
}

/// Whether a merge can take from `own` a struct that has the field, with no struct of `adder` to
/// take the field from. This follows values.cpp, and says yes wherever that does not go part by
/// part.
bool can_stay_unset(const Type& type, FieldRoute route, const Value* base, const Value* adder,
                    const Value& own) {
    if ((base != nullptr && *base == own) || (adder != nullptr && *adder == own)) return false;
    if (base == nullptr || adder == nullptr) return has_field_at(type, route, own);
    if (route.empty()) return false;
    switch (type.kind()) {
    case TypeKind::structure:
    case TypeKind::variant: {
        const Field& field = type.fields()[route[0]];
        const Value* held = own.find(field.name);
        return held != nullptr &&
               can_stay_unset(field.type, route.subspan(1), base->find(field.name),
                              adder->find(field.name), *held);
    }
    case TypeKind::optional:
        if (can_be_null(type.element()) || own.is_null()) break;
        return can_stay_unset(type.element(), route, base->is_null() ? nullptr : base,
                              adder->is_null() ? nullptr : adder, own);
    case TypeKind::map: {
        if (route[0] == 0) break;
        std::map<std::string, std::array<const Value*, 2>> others;
        for (const Value& entry : base->items()) others[to_json(entry[0])][0] = &entry[1];
        for (const Value& entry : adder->items()) others[to_json(entry[0])][1] = &entry[1];
        return std::ranges::any_of(own.items(), [&](const Value& entry) {
            const auto& held = others[to_json(entry[0])];
            return can_stay_unset(type.element().fields()[1].type, route.subspan(1), held[0],
                                  held[1], entry[1]);
        });
    }
    case TypeKind::array:
    case TypeKind::list: {
        const ListView old_items(*base);
        const ListView with_field(*adder);
        const ListView items(own);
        if (items.size() != old_items.size() || with_field.size() != old_items.size() ||
            has_moves(old_items, items) || has_moves(old_items, with_field)) {
            break;
        }
        for (std::size_t i = 0; (i = items.mismatch(old_items, i)) < items.size(); ++i) {
            if (can_stay_unset(type.element(), route, &old_items[i], &with_field[i], items[i])) {
                return true;
            }
        }
        return false;
    }
    default: break;
    }
    return has_field_at(type, route, own);
}

} // namespace

NewFields::NewFields(const Three<Snapshot>& worlds, const Declaration& type, ConflictLog& conflicts)
    : worlds_(worlds), type_(type), conflicts_(conflicts) {
    const auto lacking = worlds.map([&](const Snapshot& world) {
        std::vector<Place> found;
        if (const Declaration* own = world.schema().find(type.role, type.name)) {
            find_lacking(own->type, type.type, {}, found);
        }
        return found;
    });
    std::set<std::vector<std::size_t>> not_in_base;
    for (const Place& place : lacking.base) not_in_base.insert(place.route);
    for (const Side side : both_sides) {
        for (const Place& place : lacking[side]) {
            fields_.push_back({place, other_than(side), not_in_base.contains(place.route)});
        }
    }
}

bool NewFields::are_lacked_by(Side side) const {
    return std::ranges::any_of(fields_, [&](const NewField& field) { return field.adder != side; });
}

bool NewFields::lacks(const Snapshot* world, const NewField& field) const {
    return world == &worlds_.base ? field.base_lacks : world != &worlds_[field.adder];
}

void NewFields::fill_for_merge(Values& values, const Three<const Snapshot*>& origins,
                               Entity owner) {
    const auto address_of = [](const std::optional<Value>& one) { return one ? &*one : nullptr; };
    // All are judged before any is filled in, so that one answer cannot bring up another question.
    std::vector<const NewField*> needed;
    for (const NewField& field : fields_) {
        const Side side = other_than(field.adder);
        if (!values[side] || !lacks(origins[side], field)) continue;
        const bool has_say = !lacks(origins[field.adder], field);
        if (can_stay_unset(type_.type, field.route, has_say ? address_of(values.base) : nullptr,
                           has_say ? address_of(values[field.adder]) : nullptr, *values[side])) {
            needed.push_back(&field);
        }
    }
    for (const NewField* field : needed) {
        if (values.base && field->base_lacks) fill(*values.base, *field, owner);
        for (const Side side : both_sides) {
            if (values[side] && lacks(origins[side], *field)) fill(*values[side], *field, owner);
        }
    }
}

void NewFields::fill(Value& value, const Snapshot& origin, Entity owner) {
    for (const NewField& field : fields_) {
        if (lacks(&origin, field)) fill(value, field, owner);
    }
}

void NewFields::fill(Value& value, const NewField& field, Entity owner) {
    const std::string name = cat(to_string(type_.role), " ", type_.name, "\n", field.path);
    each_field_at(type_.type, field.route, value, [&](Value& unset) {
        std::optional<Value> chosen = conflicts_.decide_new_field(
            name, *field.type, [&] { return conflict_over(field, owner); });
        if (chosen) unset = std::move(*chosen);
    });
}

/// A game that loads and saves a world gives each value the field's default, so this is often that.
Value NewFields::most_common(const NewField& field) const {
    Value best = *normal(*field.type, {});
    std::size_t best_count = 0;
    std::unordered_map<std::uint64_t, std::size_t> counts;
    const auto count_in = [&](Value value) {
        each_field_at(type_.type, field.route, value, [&](const Value& one) {
            if (++counts[fingerprint(one)] <= best_count) return;
            ++best_count;
            best = one;
        });
    };
    const Snapshot& world = worlds_[field.adder];
    for (const Entity entity : holders_of(world, *world.schema().find(type_.role, type_.name))) {
        if (type_.role != Role::relation) {
            count_in(*value_as(world, type_, entity));
            continue;
        }
        for (Pair& pair : pairs_as(world, type_, entity)) count_in(std::move(pair.payload));
    }
    return best;
}

Conflict NewFields::conflict_over(const NewField& field, Entity owner) const {
    const Side side = other_than(field.adder);
    const std::string path = field.path.substr(field.path.starts_with('.') ? 1 : 0);
    Values values;
    values[field.adder] = most_common(field);
    values[side] = normal(*field.type, {});
    Three<std::string> effects;
    for (const Side one : both_sides) effects[one] = "they get " + abbreviate(*values[one], 120);
    if (values.ours != values.theirs) {
        effects[field.adder] += cat(", which is the most common in ", to_string(field.adder));
    }
    return between(
        {.kind = Conflict::Kind::new_field,
         .role = type_.role,
         .type = type_.name,
         .field = path,
         .problem = cat("schema: only ", to_string(field.adder), " has the field ",
                        join_path(type_.name, path), ", and values of ", to_string(side),
                        " need one", owner ? ", as in " + conflicts_.address(owner, side) : "",
                        R"(; choose a side, or give {"value": ...})"),
         .if_ours = effects.ours,
         .if_theirs = effects.theirs},
        std::move(values));
}

} // namespace stele::detail
