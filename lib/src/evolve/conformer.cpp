#include "evolve/conformer.hpp"

#include "evolve/fill_defaults.hpp"
#include "snapshot/values.hpp"
#include "types/suggest.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stele::detail {
namespace {

using Kind = Value::Kind;

/// Without the parts, which have notes of their own.
std::string outline(const Type& type) {
    if (type.kind() == TypeKind::array) return cat("array of ", type.size());
    if (type.kind() == TypeKind::enumeration) return "enum " + to_string(type.element());
    return std::string(to_string(type.kind()));
}

bool is_value_of(const Type& type, const Value& value) {
    Packed packed;
    return !pack_value(type, value, packed) && read_value(type, packed.cell(type)) == value;
}

bool rounds_to_zero(const Value& value, const Type& to) {
    return to.kind() == TypeKind::f32 && value.kind() == Kind::f64 && value.as_double() != 0 &&
           std::abs(value.as_double()) <= 0x1p-150;
}

/// The name that `to` has for a number which had none in the enum `saved`; otherwise null.
const Enumerator* newly_named(const Type& saved, const Type& to, const Value& number) {
    if (saved.kind() != TypeKind::enumeration || !fits(number, to.element().kind())) return nullptr;
    const auto found =
        std::ranges::find(to.enumerators(), integer_bits(number), &Enumerator::value);
    return found == to.enumerators().end() ? nullptr : &*found;
}

/// Whether `to`, the whole or a part of a C++ type, stands for something that has no `STELE_FIELDS`
/// and can get none: a `std::pair`, or a value that is wrapped to make a struct of it.
bool lacks_macro(const Type& to, const Storable& storable, bool whole) {
    const std::span<const Field> fields = to.fields();
    if (fields.size() == 2 && fields[0].name == "first" && fields[1].name == "second") return true;
    if (!whole || storable.binding == nullptr) return false;
    const Binding* binding = &storable.binding();
    while (binding->form == Form::adapted) binding = &binding->element();
    return binding->form != Form::structure;
}

/// The problem of a saved field that `to` lacks, with both ways to mend it.
std::string lost_field(const Type& to, const Value& owner, const Field& field, bool cpp) {
    std::vector<Field> added;
    for (const Field& present : to.fields()) {
        if (owner.find(present.name) == nullptr) added.push_back(present);
    }
    const std::string likely = likely_new_name(field, added);
    const std::string old = quote(field.name);
    return cat(
        "is in the save, but not in the schema",
        likely.empty() ? "." : cat("; is it ", quote(likely), " now?"),
        cpp ? cat(" If it was renamed, write was(", likely.empty() ? "new_name" : likely, ", ", old,
                  ") in STELE_FIELDS; if it was removed on purpose, write removed(", old, ") there")
            : cat(" If it was renamed, add ", old,
                  " to the new field's was; if it was removed on purpose, add it to the "
                  "removed names of Type::structure"));
}

} // namespace

Conformer::Conformer(const Declaration& to, const Storable* storable, const Type* from, Mode mode,
                     const Evolution& how, Origins& origins, Notes& notes)
    : storable_(storable), mode_(mode), how_(how), origins_(origins), notes_(notes),
      accepts_drops_(how.accepts_drops(to.module)),
      root_(make_rule(from, to.type, to.name, mode == Mode::strict)) {}

std::optional<Misfit> Conformer::conform(Value& value) {
    needs_defaults_ = value.is_null();
    if ((value.is_null() || apply(root_, value)) && needs_defaults_ && mode_ == Mode::strict) {
        fill_defaults(root_, value, storable_, how_.defaults, notes_);
    }
    return std::exchange(misfit_, std::nullopt);
}

const Type* Conformer::saved_type(const Rule& rule, const Value& value) const {
    if (rule.from != nullptr) return rule.from;
    const Origin* origin = origins_.of(value);
    return origin == nullptr ? nullptr : origin->saved;
}

const Origin* Conformer::unmended(const Rule& rule, const Value& value) const {
    const Origin* origin = origins_.of(value);
    if (origin == nullptr || origin->misfit_at.empty() || origin->misfit_at != rule.subject) {
        return nullptr;
    }
    // A migration that converts each element in place leaves an empty list as it was.
    if (value.kind() == Kind::list && value.items().empty()) return nullptr;
    return is_value_of(*origin->saved, value) ? origin : nullptr;
}

void Conformer::note_conversion(Rule& rule) {
    if (rule.from == nullptr || std::exchange(rule.conversion_noted, true)) return;
    if (outline(*rule.from) != outline(*rule.to)) {
        notes_.insert({What::converted, rule.subject,
                       cat("from ", outline(*rule.from), " to ", outline(*rule.to))});
    } else if (is_renumbered(*rule.from, *rule.to)) {
        notes_.insert({What::converted, rule.subject, "to the enum's new numbers"});
    }
}

template <class Item>
const Item* Conformer::rename(std::span<const Item> items, std::string& name, const Rule& owner) {
    auto found = std::ranges::find(items, name, &Item::name);
    if (found != items.end()) return &*found;
    found = std::ranges::find_if(items, [&](const Item& item) { return was_called(item, name); });
    if (found == items.end()) return nullptr;
    notes_.insert({What::renamed, owner.subject + field_step(found->name), "from " + name});
    name = found->name;
    return &*found;
}

bool Conformer::misfit(const Type& to, const Value& value) {
    if (mode_ == Mode::lenient) return true;
    misfit_ = Misfit{cat("is ", abbreviate(value), ", which does not fit its new type ",
                         cut_short(to_string(to), 200))};
    return false;
}

bool Conformer::lasting_misfit(const Rule& rule, Value& value) {
    if (mode_ == Mode::lenient && rule.from != nullptr) {
        origins_.mark_misfit(value, *rule.from, *rule.to, rule.subject);
    }
    return misfit(*rule.to, value);
}

bool Conformer::part(Rule& rule, Value& value, FunctionRef<std::string()> step) {
    if (apply(rule, value)) return true;
    misfit_->path.insert(0, step());
    return false;
}

bool Conformer::apply(Rule& rule, Value& value) {
    if (rule.same) return true;
    if (rule.alien) return lasting_misfit(rule, value);
    if (const Origin* origin = unmended(rule, value)) return misfit(*origin->present, value);
    note_conversion(rule);
    if (rule.unwraps) return unwrap(rule, value);
    const TypeKind family = family_of(rule.to->kind());
    if (family == TypeKind::optional) return optional(rule, value);
    if (value.is_null()) return empty(rule, value);
    switch (family) {
    case TypeKind::structure: return structure(rule, value);
    case TypeKind::variant: return variant(rule, value);
    case TypeKind::list: return sequence(rule, value);
    case TypeKind::map: return map(rule, value);
    default: return leaf(rule, value);
    }
}

bool Conformer::leaf(Rule& rule, Value& value) {
    const Type& to = *rule.to;
    if (value.kind() == Kind::boolean && is_integer(to.kind())) value = value.as_bool() ? 1 : 0;
    if (value.kind() == Kind::name || value.kind() == Kind::string) {
        std::string name = value.as_string();
        if (rename(to.enumerators(), name, rule) != nullptr) {
            value = Value::name(std::move(name));
            if (mode_ == Mode::lenient) origins_.mark_present(value, to);
        }
    }
    if (rule.from != nullptr && rounds_to_zero(value, to)) return lasting_misfit(rule, value);
    if (mode_ == Mode::lenient) return true;
    // A value without a name, such as a set of flags, has only its number to go by.
    if (const Type* saved = saved_type(rule, value);
        saved != nullptr && to.kind() == TypeKind::enumeration && is_number(value)) {
        const auto [verdict, fresh] = rule.renumbered.try_emplace(saved);
        if (fresh) verdict->second = is_renumbered(*saved, to);
        if (verdict->second) return misfit(to, value);
        if (const Enumerator* named = newly_named(*saved, to, value)) {
            misfit_ = Misfit{cat("is ", abbreviate(value),
                                 ", which had no name when it was saved and would now mean ",
                                 named->name)};
            return false;
        }
    }
    if (is_integer(to.kind()) && value.kind() == Kind::integer && fits(value, to.kind())) {
        return true;
    }
    Packed packed;
    if (pack_value(to, value, packed)) return misfit(to, value);
    const bool to_real = to.kind() == TypeKind::f32 || to.kind() == TypeKind::f64;
    const bool from_integer = value.kind() == Kind::integer || value.kind() == Kind::big_integer;
    if (to_real && from_integer && whole_number(read_value(to, packed.cell(to))) != value) {
        return misfit(to, value);
    }
    return true;
}

bool Conformer::optional(Rule& rule, Value& value) {
    const bool wrapped =
        rule.from == nullptr
            ? can_be_null(rule.to->element()) && value.kind() == Kind::list &&
                  value.items().size() == 1
            : rule.from->kind() == TypeKind::optional && can_be_null(rule.from->element());
    if (value.is_null()) return true;
    if (!wrapped && value == Value(Entity())) {
        value = {};
        return true;
    }
    Value held = std::move(wrapped ? value[0] : value);
    if (!apply(rule.parts[0], held)) return false;
    value = can_be_null(rule.to->element()) ? Value::list({std::move(held)}) : std::move(held);
    return true;
}

bool Conformer::empty(const Rule& rule, Value& value) {
    if (rule.to->kind() != TypeKind::entity) return lasting_misfit(rule, value);
    value = Entity();
    return true;
}

bool Conformer::unwrap(Rule& rule, Value& value) {
    if (value.is_null()) return empty(rule, value);
    if (can_be_null(rule.from->element())) value = Value(std::move(value[0]));
    return apply(rule.parts[0], value);
}

bool Conformer::structure(Rule& rule, Value& value) {
    if (value.kind() != Kind::object) return misfit(*rule.to, value);
    const std::span<const Field> fields = rule.to->fields();
    std::vector<Value::Member>& members = value.edit_members();
    std::size_t matched = 0;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const Field& field = fields[i];
        auto given = std::ranges::find(members, field.name, &Value::Member::name);
        if (given == members.end()) {
            given = std::ranges::find_if(members, [&](const Value::Member& member) {
                return was_called(field, member.name);
            });
            if (given == members.end()) continue;
            rename(fields, given->name, rule);
        }
        ++matched;
        if (!part(rule.parts[i], given->value, [&] { return field_step(field.name); })) {
            return false;
        }
    }
    if (mode_ == Mode::lenient) {
        origins_.mark_present(value, *rule.to);
        return true;
    }
    needs_defaults_ = needs_defaults_ || matched != fields.size();
    if (matched == members.size()) return true;
    const auto lacks_place = [&](const Value::Member& member) {
        return rule.to->field(member.name) == nullptr;
    };
    for (const Value::Member& member : members) {
        if (!lacks_place(member)) continue;
        if (!may_drop(rule, value, member.name)) return false;
        notes_.insert({What::dropped, rule.subject + field_step(member.name)});
    }
    std::erase_if(members, lacks_place);
    return true;
}

bool Conformer::may_drop(const Rule& rule, const Value& owner, const std::string& field) {
    const Type& to = *rule.to;
    const Type* saved = saved_type(rule, owner);
    const bool stored = saved != nullptr && saved->field(field) != nullptr;
    if (was_removed(to, field) || (stored && accepts_drops_)) return true;
    const auto renamed = std::ranges::find_if(
        to.fields(), [&](const Field& present) { return was_called(present, field); });
    if (renamed != to.fields().end()) {
        misfit_ = Misfit{cat("has both ", renamed->name, " and its old name ", field)};
    } else if (stored && storable_ != nullptr && lacks_macro(to, *storable_, &rule == &root_)) {
        misfit_ = Misfit{cat("is in the save, but the new type is ", cut_short(to_string(to), 200),
                             ". Move the value with set(", quote(to.fields()[0].name), ", take(",
                             quote(field), ")), or drop it with take"),
                         field_step(field)};
    } else if (stored) {
        misfit_ = Misfit{lost_field(to, owner, *saved->field(field), storable_ != nullptr),
                         field_step(field), true};
    } else {
        const std::string advice = suggest(field, to.fields(), &Field::name);
        misfit_ = Misfit{cat("was written by a migration, but is not in the schema",
                             advice.empty() ? "." : advice,
                             " If it has gone since, declare it as removed"),
                         field_step(field), true};
    }
    return false;
}

bool Conformer::variant(Rule& rule, Value& value) {
    if (value.kind() != Kind::object || value.members().size() != 1) return misfit(*rule.to, value);
    Value::Member& held = value.edit_members()[0];
    const std::span<const Field> alternatives = rule.to->fields();
    const Type* saved = saved_type(rule, value);
    if (mode_ == Mode::lenient) origins_.mark_present(value, *rule.to);
    const bool both_saved = saved != nullptr && saved->field(held.name) != nullptr &&
                            rule.to->field(held.name) == nullptr &&
                            std::ranges::any_of(alternatives, [&](const Field& one) {
                                return was_called(one, held.name) &&
                                       counterpart(saved->fields(), one)->name != held.name;
                            });
    const Field* found = both_saved ? nullptr : rename(alternatives, held.name, rule);
    if (found == nullptr) return misfit(*rule.to, value);
    return part(rule.parts[static_cast<std::size_t>(found - alternatives.data())], held.value,
                [&] { return field_step(held.name); });
}

bool Conformer::sequence(Rule& rule, Value& value) {
    if (value.kind() != Kind::list) return misfit(*rule.to, value);
    std::vector<Value>& items = value.edit_items();
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (!part(rule.parts[0], items[i], [&] { return cat("[", i, "]"); })) return false;
    }
    if (rule.to->kind() != TypeKind::array) return true;
    needs_defaults_ = needs_defaults_ || items.size() < rule.to->size();
    return items.size() <= rule.to->size() || misfit(*rule.to, value);
}

bool Conformer::map(Rule& rule, Value& value) {
    if (value.kind() != Kind::list) return misfit(*rule.to, value);
    for (Value& entry : value.edit_items()) {
        if (entry.kind() != Kind::list || entry.items().size() != 2) return misfit(*rule.to, value);
        const auto step = [&] { return cat("[", to_json(entry[0]), "]"); };
        if (!part(rule.parts[0], entry[0], step) || !part(rule.parts[1], entry[1], step)) {
            return false;
        }
    }
    return true;
}

} // namespace stele::detail
