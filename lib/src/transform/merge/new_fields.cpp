#include "transform/merge/new_fields.hpp"

#include "schema/field_path.hpp"
#include "schema/recursion.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/merge/nested_lists.hpp"
#include "transform/merge/schemas.hpp"
#include "transform/retype/retyper.hpp"

#include <algorithm>
#include <list>

namespace stele::detail {
namespace {

/// Finds the fields of a merged type that a side's type lacks.
class LackFinder {
  public:
    static std::vector<NewFields::Place> find(const Type& own, const Type& merged) {
        LackFinder finder;
        finder.enter(own, merged, "");
        while (!finder.waiting_.empty()) {
            finder.look_inside(finder.waiting_.front());
            finder.waiting_.pop_front();
        }
        for (NewFields::Place& place : finder.found_) place.ways = finder.ways_to(place.owner);
        return std::move(finder.found_);
    }

  private:
    struct Meeting {
        const Type& own;
        const Type& merged;
        std::string path;
        std::size_t difference;
    };

    /// Returns the difference that the next struct, variant or map is, if it is one.
    std::optional<std::size_t> enter(const Type& outer_own, const Type& outer_merged,
                                     std::string path) {
        const Type* own = &outer_own;
        const Type* merged = &outer_merged;
        if (*own == *merged) return std::nullopt;
        for (std::size_t i = 0;; ++i, own = &own->element(), merged = &merged->element()) {
            if (i == Type::max_depth || !have_common_parts(*own, *merged)) return std::nullopt;
            if (!has_element(merged->kind()) || merged->kind() == TypeKind::map) break;
            if (is_sequence(*merged)) path += "[]";
        }
        const Meeting meeting{*own, *merged, std::move(path), differences_->size()};
        if (merged->is_recursive()) {
            const auto [known, fresh] =
                met_.try_emplace({identity_of(*own), identity_of(*merged)}, meeting.difference);
            if (!fresh) return known->second;
        }
        differences_->emplace_back();
        merged->is_recursive() ? waiting_.push_back(meeting) : look_inside(meeting);
        return meeting.difference;
    }

    void look_inside(const Meeting& at) {
        const bool map = at.merged.kind() == TypeKind::map;
        const Type& own = map ? at.own.element() : at.own;
        const Type& merged = map ? at.merged.element() : at.merged;
        for (const Field& field : merged.fields()) {
            const std::size_t position = position_of(merged, field);
            std::string path = at.path + (!map            ? field_step(field.name)
                                          : position == 0 ? "[key]"
                                                          : "[]");
            if (const Field* old = own.field(field.name)) {
                if (const auto inner = enter(old->type, field.type, std::move(path))) {
                    (*differences_)[at.difference].next[position] = *inner;
                    (*differences_)[*inner].previous.push_back(at.difference);
                }
            } else if (merged.kind() == TypeKind::structure && !field.type.is_tag()) {
                found_.push_back(
                    {differences_, at.difference, position, {}, std::move(path), &field.type});
            }
        }
    }

    [[nodiscard]] std::set<std::size_t> ways_to(std::size_t owner) const {
        std::set<std::size_t> ways{owner};
        for (std::vector<std::size_t> left{owner}; !left.empty();) {
            const std::size_t at = left.back();
            left.pop_back();
            for (const std::size_t previous : (*differences_)[at].previous) {
                if (ways.insert(previous).second) left.push_back(previous);
            }
        }
        return ways;
    }

    std::shared_ptr<std::vector<NewFields::Difference>> differences_ =
        std::make_shared<std::vector<NewFields::Difference>>();
    std::map<std::pair<const void*, const void*>, std::size_t> met_;
    std::list<Meeting> waiting_;
    std::vector<NewFields::Place> found_;
};

/// How far a walk of a value has come on its way to a field.
class FieldRoute {
  public:
    FieldRoute(const NewFields::Place& place) : place_(&place) {}

    [[nodiscard]] bool has_arrived() const { return !at_; }

    /// The positions in this struct, variant or map entry that lead on, each with what remains.
    [[nodiscard]] std::vector<std::pair<std::size_t, FieldRoute>> steps() const {
        std::vector<std::pair<std::size_t, FieldRoute>> found;
        if (at_ == place_->owner) found.emplace_back(place_->position, at(std::nullopt));
        for (const auto& [position, next] : (*place_->differences)[*at_].next) {
            if (place_->ways.contains(next)) found.emplace_back(position, at(next));
        }
        return found;
    }

  private:
    [[nodiscard]] FieldRoute at(std::optional<std::size_t> difference) const {
        FieldRoute moved = *this;
        moved.at_ = difference;
        return moved;
    }

    const NewFields::Place* place_;
    std::optional<std::size_t> at_ = 0;
};

/// Gives `change` the field wherever the value has it.
void each_field_at(const Type& type, FieldRoute route, Value& value,
                   FunctionRef<void(Value&)> change) {
    if (route.has_arrived()) return change(value);
    switch (type.kind()) {
    case TypeKind::structure:
    case TypeKind::variant:
        for (const auto& [position, rest] : route.steps()) {
            const Field& field = type.fields()[position];
            if (Value* held = value.find(field.name)) {
                each_field_at(field.type, rest, *held, change);
            }
        }
        break;
    case TypeKind::optional:
        if (value.is_null()) break;
        each_field_at(type.element(), route, can_be_null(type.element()) ? value[0] : value,
                      change);
        break;
    case TypeKind::map:
        for (const auto& [half, rest] : route.steps()) {
            for (Value& entry : value.edit_items()) {
                each_field_at(type.element().fields()[half].type, rest, entry[half], change);
            }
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
    if (route.has_arrived()) return false;
    switch (type.kind()) {
    case TypeKind::structure:
    case TypeKind::variant:
        return std::ranges::any_of(route.steps(), [&](const auto& step) {
            const Field& field = type.fields()[step.first];
            const Value* held = own.find(field.name);
            return held != nullptr &&
                   can_stay_unset(field.type, step.second, base->find(field.name),
                                  adder->find(field.name), *held);
        });
    case TypeKind::optional:
        if (can_be_null(type.element()) || own.is_null()) break;
        return can_stay_unset(type.element(), route, base->is_null() ? nullptr : base,
                              adder->is_null() ? nullptr : adder, own);
    case TypeKind::map: {
        const auto steps = route.steps();
        if (steps[0].first == 0) break;
        std::map<std::string, std::array<const Value*, 2>> others;
        for (const Value& entry : base->items()) others[to_json(entry[0])][0] = &entry[1];
        for (const Value& entry : adder->items()) others[to_json(entry[0])][1] = &entry[1];
        return std::ranges::any_of(own.items(), [&](const Value& entry) {
            const auto& held = others[to_json(entry[0])];
            return can_stay_unset(type.element().fields()[1].type, steps[0].second, held[0],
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
        const Declaration* own = world.schema().find(type.role, type.name);
        return own == nullptr ? std::vector<Place>() : LackFinder::find(own->type, type.type);
    });
    std::set<std::string_view> not_in_base;
    for (const Place& place : lacking.base) not_in_base.insert(place.path);
    for (const Side side : both_sides) {
        for (const Place& place : lacking[side]) {
            fields_.push_back({place, other_than(side), not_in_base.contains(place.path)});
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
        if (can_stay_unset(type_.type, field, has_say ? address_of(values.base) : nullptr,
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
    each_field_at(type_.type, field, value, [&](Value& unset) {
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
        each_field_at(type_.type, field, value, [&](const Value& one) {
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
