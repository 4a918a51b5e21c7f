#include "transform/retype/retyper.hpp"

#include "base/float_modes.hpp"
#include "schema/suggest.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/retype/durations.hpp"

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

std::string unit_text(const Value& duration) {
    return duration.members().size() == 1 ? duration.members()[0].name : "seconds and nanoseconds";
}

bool rounds_to_zero(const Value& value, const Type& to) {
    return to.kind() == TypeKind::f32 && value.kind() == Kind::f64 && !is_zero(value.as_double()) &&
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
/// and can get none, such as a tuple, a time, the entry of a multimap, or a value that is wrapped
/// to make a struct of it.
bool lacks_macro(const Type& to, const Storable& storable) {
    if (storable.binding == nullptr || to.fields().empty()) return false;
    std::vector<const Binding*> bindings{&storable.binding()};
    const auto add = [&](BindingOf part) {
        if (part != nullptr && std::ranges::find(bindings, &part()) == bindings.end()) {
            bindings.push_back(&part());
        }
    };
    for (std::size_t done = 0; done < bindings.size();) {
        const Binding& binding = *bindings[done++];
        const bool listed = std::ranges::any_of(
            binding.members, [](const Member& member) { return member.owner != nullptr; });
        if (listed && describe(binding) == to) return false;
        add(binding.key);
        add(binding.element);
        for (const Member& member : binding.members) add(member.binding);
    }
    return true;
}

/// The problem of a saved field that `to` lacks, where only a migration can mend it.
std::string misplaced_field(const Type& to, const Value& owner, const Field& field) {
    const std::span<const Field> fields = to.fields();
    const auto vacant = std::ranges::find_if(
        fields, [&](const Field& present) { return owner.find(present.name) == nullptr; });
    const Field& target = vacant == fields.end() ? fields[0] : *vacant;
    const bool fits_as_it_is = family_of(target.type.kind()) == family_of(field.type.kind());
    return cat("is in the save, but the new type is ", cut_short(to_string(to), 200),
               fits_as_it_is ? cat(". Move the value with set(", quote(target.name), ", take(",
                                   quote(field.name), ")), or drop it with take")
                             : cat(". Remove the value with take(", quote(field.name),
                                   "), and give what it becomes to set"));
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

std::optional<Value> normal(const Type& type, const Value& value) {
    Packed packed;
    if (pack_value(type, value, packed)) return std::nullopt;
    return read_value(type, packed.cell(type));
}

Retyper::Retyper(const Type* from, const Declaration& to, Mode mode, const LoadContext& load)
    : mode_(mode), origins_(&load.origins), load_(load),
      root_(plan_conversion(from, to.type, to.name, false)) {}

std::optional<Misfit> Retyper::retype(Value& value) {
    gap_ = {};
    if ((value.is_null() || (convert(root_, value) && gap_.plan != nullptr)) &&
        mode_ == Mode::strict) {
        fill_defaults(value);
    }
    return std::exchange(misfit_, std::nullopt);
}

const Type* Retyper::saved_type(const Conversion& plan, const Value& value) const {
    if (plan.from != nullptr || origins_ == nullptr) return plan.from;
    const ValueOrigin* origin = origins_->of(value);
    return origin == nullptr ? nullptr : origin->saved;
}

const ValueOrigin* Retyper::unmended(const Conversion& plan, const Value& value) const {
    const ValueOrigin* origin = origins_ == nullptr ? nullptr : origins_->of(value);
    if (origin == nullptr || origin->misfit_at.empty() || origin->misfit_at != plan.subject) {
        return nullptr;
    }
    // A migration that converts each element in place leaves an empty list as it was.
    if (value.kind() == Kind::list && value.size() == 0) return nullptr;
    return normal(*origin->saved, value) == value ? origin : nullptr;
}

void Retyper::note_conversion(Conversion& plan) {
    if (!load_ || plan.from == nullptr || std::exchange(plan.conversion_noted, true)) return;
    if (outline(*plan.from) != outline(*plan.to)) {
        load_->notes.insert({What::converted, plan.subject,
                             cat("from ", outline(*plan.from), " to ", outline(*plan.to))});
    } else if (is_renumbered(*plan.from, *plan.to)) {
        load_->notes.insert({What::converted, plan.subject, "to the enum's new numbers"});
    }
}

template <class Item>
const Item* Retyper::rename(std::span<const Item> items, std::string& name,
                            const Conversion& owner) {
    const auto same = std::ranges::find(items, name, &Item::name);
    if (same != items.end()) return &*same;
    const Item* found = mode_ == Mode::lossy ? nullptr : renamed_from(items, name);
    if (found == nullptr) return nullptr;
    if (load_) {
        load_->notes.insert(
            {What::renamed, owner.subject + field_step(found->name), "from " + name});
    }
    name = found->name;
    return found;
}

bool Retyper::misfit(const Type& to, const Value& value) {
    if (mode_ != Mode::strict) return true;
    misfit_ = Misfit{cat("is ", abbreviate(value), ", which does not fit its new type ",
                         cut_short(to_string(to), 200))};
    return false;
}

bool Retyper::lasting_misfit(const Conversion& plan, Value& value) {
    if (marks_origins() && plan.from != nullptr) {
        origins_->mark_misfit(value, *plan.from, *plan.to, plan.subject);
    }
    return misfit(*plan.to, value);
}

bool Retyper::part(Conversion& owner, std::size_t position, Value& value,
                   FunctionRef<std::string()> step) {
    const std::size_t earlier_losses = losses_.size();
    Gap outer = std::exchange(gap_, {.position = position});
    // The elements of a list share one plan, and the entries of a map two.
    const bool fit = convert(owner.parts[position % owner.parts.size()], value);
    if (gap_.plan != nullptr) {
        outer.plan = &owner;
        outer.parts.push_back(std::move(gap_));
    }
    gap_ = std::move(outer);
    for (Loss& loss : std::span(losses_).subspan(earlier_losses)) loss.path.insert(0, step());
    if (!fit) misfit_->path.insert(0, step());
    return fit;
}

bool Retyper::convert(Conversion& plan, Value& value) {
    if (plan.identical) {
        if (marks_origins()) origins_->mark_saved(value, *plan.from, plan.to);
        return true;
    }
    if (mode_ == Mode::lossy) return convert_lossy(plan, value);
    if (plan.incompatible) return lasting_misfit(plan, value);
    if (const ValueOrigin* origin = unmended(plan, value)) return misfit(*origin->present, value);
    note_conversion(plan);
    if (value.is_null()) {
        if (plan.to->kind() == TypeKind::entity) value = Entity();
        return can_be_null(*plan.to) || lasting_misfit(plan, value);
    }
    if (plan.splits) return flags(plan, value);
    if (!plan.unwraps) return by_kind(plan, value);
    if (can_be_null(plan.from->element())) value = Value(std::move(value[0]));
    return convert(plan.parts[0], value);
}

bool Retyper::by_kind(Conversion& plan, Value& value) {
    if (plan.continued != nullptr) return by_kind(*plan.continued, value);
    const bool lossy = mode_ == Mode::lossy;
    switch (family_of(plan.to->kind())) {
    case TypeKind::optional: return optional(plan, value);
    case TypeKind::structure: return lossy ? structure_lossy(plan, value) : structure(plan, value);
    case TypeKind::variant: return variant(plan, value);
    case TypeKind::list: return sequence(plan, value);
    case TypeKind::map: return lossy ? map_lossy(plan, value) : map(plan, value);
    default: return leaf(plan, value);
    }
}

bool Retyper::leaf(Conversion& plan, Value& value) {
    const Type& to = *plan.to;
    if (value.kind() == Kind::boolean && is_integer(to.kind())) value = value.as_bool() ? 1 : 0;
    if (value.kind() == Kind::name || value.kind() == Kind::string) {
        std::string name = value.as_string();
        if (rename(to.enumerators(), name, plan) != nullptr) {
            value = Value::name(std::move(name));
            if (marks_origins()) origins_->mark_present(value, to);
        }
    }
    if (plan.from != nullptr && rounds_to_zero(value, to)) return lasting_misfit(plan, value);
    if (mode_ == Mode::lenient) return true;
    // A value without a name, such as a set of flags, has only its number to go by.
    if (const Type* saved = saved_type(plan, value);
        saved != nullptr && to.kind() == TypeKind::enumeration && is_number(value)) {
        const auto [verdict, fresh] = plan.renumbered.try_emplace(saved);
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

bool Retyper::optional(Conversion& plan, Value& value) {
    const bool wrapped =
        plan.from == nullptr
            ? can_be_null(plan.to->element()) && value.kind() == Kind::list && value.size() == 1
            : plan.from->kind() == TypeKind::optional && can_be_null(plan.from->element());
    if (!wrapped && value == Value(Entity())) {
        value = {};
        return true;
    }
    Value held = std::move(wrapped ? value[0] : value);
    if (mode_ == Mode::lossy) {
        // If what it holds does not fit, the optional is lost: it does not come to hold a zero.
        if (!held.is_null()) by_kind(plan.parts[0], held);
    } else if (!part(plan, 0, held, [] { return std::string(); })) {
        return false;
    }
    value = can_be_null(plan.to->element()) ? Value::list({std::move(held)}) : std::move(held);
    return true;
}

bool Retyper::structure(Conversion& plan, Value& value) {
    if (value.kind() != Kind::object) return misfit(*plan.to, value);
    if (has_other_unit(value, *plan.to)) return duration(plan, value);
    const std::span<const Field> fields = plan.to->fields();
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
            rename(fields, given->name, plan);
        }
        ++matched;
        if (!part(plan, i, given->value, [&] { return field_step(field.name); })) return false;
    }
    if (marks_origins()) origins_->mark_present(value, *plan.to);
    if (mode_ == Mode::lenient) return true;
    if (matched != fields.size()) gap_.plan = &plan;
    if (matched == members.size()) return true;
    const auto lacks_place = [&](const Value::Member& member) {
        return plan.to->field(member.name) == nullptr;
    };
    for (const Value::Member& member : members) {
        if (!lacks_place(member)) continue;
        if (!may_drop(plan, value, member.name)) return false;
        load_->notes.insert({What::dropped, plan.subject + field_step(member.name)});
    }
    std::erase_if(members, lacks_place);
    return true;
}

bool Retyper::duration(Conversion& plan, Value& value) {
    std::optional<Value> converted = in_unit_of(*plan.to, value);
    if (converted && load_) {
        load_->notes.insert({What::converted, plan.subject,
                             cat("from ", unit_text(value), " to ", unit_text(*converted))});
    }
    if (converted) value = std::move(*converted);
    if (marks_origins()) origins_->mark_present(value, *plan.to);
    return converted || misfit(*plan.to, value);
}

/// A name is looked up whole. Its old number may be that of a plain enum, whose bits mean nothing.
bool Retyper::flags(Conversion& plan, Value& value) {
    const Type& from = *plan.from;
    const Type& flag = plan.to->element();
    if (is_number(value)) {
        const Value number = value;
        value = flags_in(from, bits_in(from, integer_bits(value)));
        for (Value& bit : value.edit_items()) {
            if (marks_origins()) origins_->mark_saved(bit, from);
        }
        if (sequence(plan, value)) return true;
        // The save has one number, and no list of its bits.
        misfit_->path.clear();
        if (value.size() > 1) {
            misfit_->problem.insert(0, cat("is ", abbreviate(number), ", one of whose bits "));
        }
        return false;
    }
    const Enumerator* present = successor(listed_flags(flag)->enumerators(), value.as_string());
    if (present == nullptr && from.enumerator(value.as_string())->value != 0) {
        return lasting_misfit(plan, value);
    }
    value = flags_in(flag, present == nullptr ? 0 : bits_in(flag, present->value));
    for (Value& bit : value.edit_items()) {
        if (marks_origins()) origins_->mark_present(bit, flag);
    }
    return true;
}

bool Retyper::may_drop(const Conversion& plan, const Value& owner, const std::string& field) {
    const Type& to = *plan.to;
    const Type* saved = saved_type(plan, owner);
    const bool stored = saved != nullptr && saved->field(field) != nullptr;
    if (was_removed(to, field) || (stored && load_->accepts_drops)) return true;
    if (const Field* renamed = renamed_from(to.fields(), field)) {
        misfit_ = Misfit{cat("has both ", renamed->name, " and its old name ", field)};
    } else if (stored && load_->storable != nullptr && lacks_macro(to, *load_->storable)) {
        misfit_ = Misfit{misplaced_field(to, owner, *saved->field(field)), field_step(field)};
    } else if (stored) {
        misfit_ = Misfit{lost_field(to, owner, *saved->field(field), load_->storable != nullptr),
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

bool Retyper::variant(Conversion& plan, Value& value) {
    if (value.kind() != Kind::object || value.members().size() != 1) return misfit(*plan.to, value);
    Value::Member& held = value.edit_members()[0];
    const std::span<const Field> alternatives = plan.to->fields();
    const Type* saved = saved_type(plan, value);
    if (marks_origins()) origins_->mark_present(value, *plan.to);
    const bool both_saved = saved != nullptr && saved->field(held.name) != nullptr &&
                            plan.to->field(held.name) == nullptr &&
                            std::ranges::any_of(alternatives, [&](const Field& one) {
                                return was_called(one, held.name) &&
                                       counterpart(saved->fields(), one)->name != held.name;
                            });
    const Field* found = both_saved ? nullptr : rename(alternatives, held.name, plan);
    if (found == nullptr) return misfit(*plan.to, value);
    return part(plan, position_of(*plan.to, *found), held.value,
                [&] { return field_step(held.name); });
}

bool Retyper::sequence(Conversion& plan, Value& value) {
    if (value.kind() != Kind::list) return misfit(*plan.to, value);
    // Each conversion of a packed list is done again at every read, so they must not pile up.
    constexpr std::size_t most_conversions = 4;
    const Packing* packing = Packing::of(value);
    if (packing != nullptr && packing->converts_to.size() < most_conversions) {
        if (!packed_list(plan, value)) return false;
    } else {
        std::vector<Value>& items = value.edit_items();
        for (std::size_t i = 0; i < items.size(); ++i) {
            if (!part(plan, i, items[i], [&] { return cat("[", i, "]"); })) return false;
        }
    }
    if (plan.to->kind() != TypeKind::array || mode_ != Mode::strict) return true;
    if (value.size() < plan.to->size()) gap_.plan = &plan;
    return value.size() <= plan.to->size() || misfit(*plan.to, value);
}

bool Retyper::packed_list(Conversion& plan, Value& value) {
    const Type& element = plan.to->element();
    const bool lenient = mode_ == Mode::lenient;
    const ListView items(value);
    const bool unchanged = column_of(items, element) != nullptr;
    if (unchanged && (!lenient || is_scalar(element.kind()))) return true;
    const std::vector<const Type*>& done = Packing::of(value)->converts_to;
    if (lenient && !done.empty() && done.back() == &element) return true;
    // A lenient pass walks only to make its notes and to number its origins, so that reading the
    // list later changes nothing of the load. A list inside one that is being read has had that
    // walk.
    ListBuilder converted(element);
    for (std::size_t i = 0; i < items.size() && (!lenient || load_); ++i) {
        Value item = items[i];
        if (!part(plan, i, item, [&] { return cat("[", i, "]"); })) return false;
        gap_.parts.clear();
        if (!lenient && gap_.plan == nullptr) converted.push(std::move(item));
    }
    gap_.deferred = gap_.plan != nullptr;
    if (lenient) {
        convert_when_read(plan, *Packing::of(value));
    } else if (!gap_.deferred) {
        value = converted.finish();
    }
    return true;
}

/// Lenient elements have no one type to be packed as. The list may outlive the load, so it keeps
/// the types and the shared plans that its plan points into.
void Retyper::convert_when_read(const Conversion& plan, Packing& packing) {
    packing.converts_to.push_back(&plan.to->element());
    packing.mark = [earlier = packing.mark, element = plan.parts[0], shared = root_.shared,
                    types = std::pair(plan.from == nullptr ? Type() : *plan.from, *plan.to),
                    origins = origins_ == nullptr ? std::weak_ptr<ValueOrigins>()
                                                  : origins_->weak()](Value& item) mutable {
        if (earlier) earlier(item);
        const std::shared_ptr<ValueOrigins> living = origins.lock();
        Retyper reader(Mode::lenient, living.get());
        reader.root_.shared = shared;
        reader.convert(element, item);
    };
}

bool Retyper::map(Conversion& plan, Value& value) {
    if (value.kind() != Kind::list) return misfit(*plan.to, value);
    std::size_t position = 0;
    for (Value& entry : value.edit_items()) {
        if (entry.kind() != Kind::list || entry.size() != 2) return misfit(*plan.to, value);
        for (Value& half : entry.edit_items()) {
            if (!part(plan, position++, half, [&] { return key_step(entry[0]); })) return false;
        }
    }
    return true;
}

} // namespace stele::detail
