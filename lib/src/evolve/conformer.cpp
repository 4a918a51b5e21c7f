#include "evolve/conformer.hpp"

#include "snapshot/values.hpp"

#include <algorithm>
#include <utility>

namespace stele::detail {
namespace {

using Kind = Value::Kind;

/// Values can pass only between the kinds of one family.
TypeKind family_of(TypeKind kind) {
    if (kind == TypeKind::array || kind == TypeKind::set) return TypeKind::list;
    return kind <= TypeKind::enumeration ? TypeKind::boolean : kind;
}

template <class Item> bool was_called(const Item& item, std::string_view name) {
    return std::ranges::find(item.was, name) != item.was.end();
}

/// What a saved type has for `present`, under its name or an old one.
template <class Item> const Item* counterpart(std::span<const Item> saved, const Item& present) {
    auto found = std::ranges::find(saved, present.name, &Item::name);
    if (found == saved.end()) {
        found = std::ranges::find_if(
            saved, [&](const Item& old) { return was_called(present, old.name); });
    }
    return found == saved.end() ? nullptr : &*found;
}

/// Whether a name has lost its number.
bool is_renumbered(const Type& from, const Type& to) {
    const auto keeps_number = [&](const Enumerator& present) {
        const Enumerator* saved = counterpart(from.enumerators(), present);
        return saved != nullptr && saved->value == present.value;
    };
    const auto kept =
        static_cast<std::size_t>(std::ranges::count_if(to.enumerators(), keeps_number));
    return to.kind() == TypeKind::enumeration && kept != from.enumerators().size();
}

/// Without the parts, which have notes of their own.
std::string outline(const Type& type) {
    if (type.kind() == TypeKind::array) return cat("array of ", type.size());
    if (type.kind() == TypeKind::enumeration) return "enum " + to_string(type.element());
    return std::string(to_string(type.kind()));
}

} // namespace

Conformer::Conformer(const Declaration& to, const Storable* storable, const Type* from, Mode mode,
                     const Defaults& defaults, Notes& notes)
    : storable_(storable), mode_(mode), defaults_(defaults), notes_(notes),
      root_(make_rule(from, to.type, to.name, {})) {}

Conformer::Rule Conformer::make_rule(const Type* from, const Type& to, std::string subject,
                                     std::vector<std::size_t> route) {
    Rule rule{from, &to, std::move(subject), std::move(route)};
    if (from != nullptr) {
        const bool into_optional = to.kind() == TypeKind::optional;
        rule.same = *from == to;
        rule.unwraps = from->kind() == TypeKind::optional && !into_optional;
        rule.alien =
            !rule.unwraps && !into_optional && family_of(from->kind()) != family_of(to.kind());
        rule.renumbered = is_renumbered(*from, to);
    }
    if (rule.unwraps) {
        rule.parts.push_back(make_rule(&from->element(), to, rule.subject, rule.route));
    } else if (!rule.same && !rule.alien) {
        add_parts(rule);
    }
    return rule;
}

void Conformer::add_parts(Rule& rule) {
    const Type* from = rule.from;
    const Type& to = *rule.to;
    const auto add = [&](const Type* saved, const Type& present, const std::string& step) {
        std::vector<std::size_t> route = rule.route;
        route.push_back(rule.parts.size());
        rule.parts.push_back(make_rule(saved, present, rule.subject + step, std::move(route)));
    };
    for (const Field& field : to.fields()) {
        const Field* saved = from == nullptr ? nullptr : counterpart(from->fields(), field);
        add(saved == nullptr ? nullptr : &saved->type, field.type, field_step(field.name));
    }
    if (to.kind() == TypeKind::optional) {
        const bool was_optional = from != nullptr && from->kind() == TypeKind::optional;
        add(was_optional ? &from->element() : from, to.element(), "");
    } else if (to.kind() == TypeKind::map) {
        for (const std::size_t i : {0U, 1U}) {
            add(from == nullptr ? nullptr : &from->element().fields()[i].type,
                to.element().fields()[i].type, i == 0 ? "[key]" : "[]");
        }
    } else if (family_of(to.kind()) == TypeKind::list) {
        add(from == nullptr ? nullptr : &from->element(), to.element(), "[]");
    }
}

std::optional<Fault> Conformer::conform(Value& value) {
    apply(root_, value);
    return std::exchange(fault_, std::nullopt);
}

const Value& Conformer::fallback(Rule& rule) {
    if (rule.fallback) return *rule.fallback;
    if (storable_ != nullptr) return rule.fallback.emplace(defaults_(*storable_, rule.route));
    Packed zero;
    (void)pack_value(*rule.to, {}, zero);
    return rule.fallback.emplace(read_value(*rule.to, zero.cell(*rule.to)));
}

void Conformer::note_conversion(Rule& rule) {
    if (rule.from == nullptr || std::exchange(rule.noted, true)) return;
    if (outline(*rule.from) != outline(*rule.to)) {
        notes_.insert({What::converted, rule.subject,
                       cat("from ", outline(*rule.from), " to ", outline(*rule.to))});
    } else if (rule.renumbered) {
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

bool Conformer::misfit(const Rule& rule, const Value& value) {
    if (mode_ == Mode::lenient) return true;
    fault_ = Fault{cat("is ", abbreviate(value), ", which does not fit its new type ",
                       cut_short(to_string(*rule.to), 200))};
    return false;
}

bool Conformer::part(Rule& rule, Value& value, FunctionRef<std::string()> step) {
    if (apply(rule, value)) return true;
    fault_->path.insert(0, step());
    return false;
}

bool Conformer::apply(Rule& rule, Value& value) {
    if (rule.same) return true;
    if (rule.alien) return misfit(rule, value);
    note_conversion(rule);
    if (rule.unwraps) return unwrap(rule, value);
    const TypeKind family = family_of(rule.to->kind());
    if (family == TypeKind::optional) return optional(rule, value);
    if (value.is_null()) {
        if (!rule.route.empty()) return empty(rule, value);
        value = fallback(rule);
        return true;
    }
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
        if (rename(to.enumerators(), name, rule) != nullptr) value = Value::name(std::move(name));
    }
    if (mode_ == Mode::lenient) return true;
    // A value without a name, such as a set of flags, has only its number to go by.
    if (rule.renumbered && is_number(value)) return misfit(rule, value);
    if (is_integer(to.kind()) && value.kind() == Kind::integer && fits(value, to.kind())) {
        return true;
    }
    Packed packed;
    if (pack_value(to, value, packed)) return misfit(rule, value);
    const bool to_real = to.kind() == TypeKind::f32 || to.kind() == TypeKind::f64;
    const bool from_integer = value.kind() == Kind::integer || value.kind() == Kind::big_integer;
    if (to_real && from_integer && whole_number(read_value(to, packed.cell(to))) != value) {
        return misfit(rule, value);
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
    if (rule.to->kind() != TypeKind::entity) return misfit(rule, value);
    value = Entity();
    return true;
}

bool Conformer::unwrap(Rule& rule, Value& value) {
    if (value.is_null()) return empty(rule, value);
    if (can_be_null(rule.from->element())) value = Value(std::move(value[0]));
    return apply(rule.parts[0], value);
}

bool Conformer::structure(Rule& rule, Value& value) {
    if (value.kind() != Kind::object) return misfit(rule, value);
    const std::span<const Field> fields = rule.to->fields();
    std::vector<Value::Member>& members = value.edit_members();
    members.reserve(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const Field& field = fields[i];
        Rule& inner = rule.parts[i];
        auto given = std::ranges::find(members, field.name, &Value::Member::name);
        const auto old = std::ranges::find_if(
            members, [&](const Value::Member& member) { return was_called(field, member.name); });
        if (given != members.end() && old != members.end() && rule.from == nullptr) {
            fault_ = Fault{cat("has both ", field.name, " and its old name ", old->name)};
            return false;
        }
        if (given == members.end() && old != members.end()) {
            given = old;
            rename(fields, given->name, rule);
        }
        if (given != members.end()) {
            if (!part(inner, given->value, [&] { return field_step(field.name); })) return false;
            continue;
        }
        if (mode_ == Mode::lenient) continue;
        members.push_back({field.name, fallback(inner)});
        if (!std::exchange(inner.noted, true)) {
            notes_.insert(
                {What::defaulted, inner.subject, "to " + abbreviate(members.back().value)});
        }
    }
    if (mode_ == Mode::lenient || members.size() == fields.size()) return true;
    std::erase_if(members, [&](const Value::Member& member) {
        if (rule.to->field(member.name) != nullptr) return false;
        notes_.insert({What::dropped, rule.subject + field_step(member.name)});
        return true;
    });
    return true;
}

bool Conformer::variant(Rule& rule, Value& value) {
    if (value.kind() != Kind::object || value.members().size() != 1) return misfit(rule, value);
    Value::Member& held = value.edit_members()[0];
    const std::span<const Field> alternatives = rule.to->fields();
    const bool both_saved = rule.from != nullptr && rule.to->field(held.name) == nullptr &&
                            std::ranges::any_of(alternatives, [&](const Field& one) {
                                return was_called(one, held.name) &&
                                       counterpart(rule.from->fields(), one)->name != held.name;
                            });
    const Field* found = both_saved ? nullptr : rename(alternatives, held.name, rule);
    if (found == nullptr) return misfit(rule, value);
    return part(rule.parts[static_cast<std::size_t>(found - alternatives.data())], held.value,
                [&] { return field_step(held.name); });
}

bool Conformer::sequence(Rule& rule, Value& value) {
    if (value.kind() != Kind::list) return misfit(rule, value);
    std::vector<Value>& items = value.edit_items();
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (!part(rule.parts[0], items[i], [&] { return cat("[", i, "]"); })) return false;
    }
    if (rule.to->kind() != TypeKind::array || mode_ == Mode::lenient) return true;
    if (items.size() > rule.to->size()) return misfit(rule, value);
    while (items.size() < rule.to->size()) items.push_back(fallback(rule)[items.size()]);
    return true;
}

bool Conformer::map(Rule& rule, Value& value) {
    if (value.kind() != Kind::list) return misfit(rule, value);
    for (Value& entry : value.edit_items()) {
        if (entry.kind() != Kind::list || entry.items().size() != 2) return misfit(rule, value);
        const auto step = [&] { return cat("[", to_json(entry[0]), "]"); };
        if (!part(rule.parts[0], entry[0], step) || !part(rule.parts[1], entry[1], step)) {
            return false;
        }
    }
    return true;
}

} // namespace stele::detail
