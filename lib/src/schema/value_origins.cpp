#include "schema/value_origins.hpp"

#include "base/text.hpp"
#include "schema/list.hpp"
#include "schema/recursion.hpp"
#include "schema/schema_access.hpp"
#include "schema/suggest.hpp"

#include <stele/detail/times.hpp>

#include <atomic>

namespace stele::detail {
namespace {

thread_local ValueOrigins* checking_origins = nullptr;
std::atomic<std::uint32_t> last_origin_number = 0;

void add_field_names(const Type& whole, std::set<std::string_view>& names) {
    each_type(whole, [&](const Type& type) {
        names.insert(type.removed_fields().begin(), type.removed_fields().end());
        for (const Field& field : type.fields()) {
            names.insert(field.name);
            names.insert(field.was.begin(), field.was.end());
        }
    });
}

} // namespace

std::uint32_t ValueOrigins::number_of(const Type* saved, const Type* present,
                                      const std::string& misfit_at) {
    auto known = numbers_.find(std::tie(saved, present, misfit_at));
    if (known == numbers_.end()) {
        std::uint32_t number = 0;
        while (number == 0) number = ++last_origin_number;
        by_number_[number] = {saved, present, misfit_at};
        known = numbers_.emplace(std::tuple(saved, present, misfit_at), number).first;
    }
    return known->second;
}

void ValueOrigins::number_parts(const Type& saved, const Type* present, SavedNumbers& numbers) {
    std::vector<std::pair<const Type*, const Type*>> waiting{{&saved, present}};
    while (!waiting.empty()) {
        const auto [old, now] = waiting.back();
        waiting.pop_back();
        if (!numbers.emplace(old, number_of(old, now, {})).second) continue;
        for (const Field& field : old->fields()) {
            waiting.emplace_back(&field.type,
                                 now == nullptr ? nullptr : &now->field(field.name)->type);
        }
        if (!has_element(old->kind())) continue;
        waiting.emplace_back(&old->element(), now == nullptr ? nullptr : &now->element());
    }
}

void ValueOrigins::mark_saved(Value& value, const Type& saved, const Type* present) {
    if (is_scalar(saved.kind())) return;
    std::shared_ptr<SavedNumbers>& numbers = saved_numbers_[{&saved, present}];
    if (numbers == nullptr) {
        numbers = std::make_shared<SavedNumbers>();
        number_parts(saved, present, *numbers);
    }
    mark_with(value, saved, numbers);
}

void ValueOrigins::mark_with(Value& value, const Type& saved,
                             const std::shared_ptr<SavedNumbers>& numbers) {
    if (value.is_null() || is_scalar(saved.kind())) return;
    switch (saved.kind()) {
    case TypeKind::optional:
        return mark_with(can_be_null(saved.element()) ? value[0] : value, saved.element(), numbers);
    case TypeKind::structure:
    case TypeKind::variant:
        for (Value::Member& member : value.edit_members()) {
            mark_with(member.value, saved.field(member.name)->type, numbers);
        }
        [[fallthrough]];
    case TypeKind::enumeration: value.origin_ = numbers->at(&saved); return;
    case TypeKind::map:
        for (Value& entry : value.edit_items()) {
            for (const std::size_t i : {0U, 1U}) {
                mark_with(entry[i], saved.element().fields()[i].type, numbers);
            }
        }
        return;
    default:
        if (Packing* packing = Packing::of(value)) {
            packing->converts_to.clear();
            packing->mark = [saved, numbers](Value& item) {
                mark_with(item, saved.element(), numbers);
            };
            return;
        }
        for (Value& item : value.edit_items()) mark_with(item, saved.element(), numbers);
    }
}

void ValueOrigins::mark_present(Value& value, const Type& present) {
    const ValueOrigin* known = of(value);
    value.origin_ = number_of(known == nullptr ? nullptr : known->saved, &present, {});
}

void ValueOrigins::mark_misfit(Value& value, const Type& saved, const Type& present,
                               const std::string& place) {
    value.origin_ = number_of(&saved, &present, place);
}

const ValueOrigin* ValueOrigins::of(const Value& value) const {
    if (value.origin_ == 0) return nullptr;
    const auto found = by_number_.find(value.origin_);
    return found == by_number_.end() ? nullptr : &found->second;
}

ValueOrigins::Checking::Checking(ValueOrigins& origins) : outer_(checking_origins) {
    checking_origins = &origins;
}

ValueOrigins::Checking::~Checking() { checking_origins = outer_; }

ValueOrigins* ValueOrigins::checking() { return checking_origins; }

const ValueOrigin* ValueOrigins::checked_origin(const Value& value) {
    return value.origin_ == 0 || checking_origins == nullptr ? nullptr
                                                             : checking_origins->of(value);
}

const std::set<std::string_view>& ValueOrigins::all_names() const {
    if (all_names_) return *all_names_;
    std::set<std::string_view>& names = all_names_.emplace();
    for (const SchemaEntry& entry : SchemaAccess::entries(schema_)) {
        add_field_names(entry.declaration->type, names);
    }
    for (const auto& [type, fields] : SchemaAccess::removed(schema_)) {
        names.insert(fields.begin(), fields.end());
    }
    return names;
}

std::string_view ValueOrigins::new_name(const Value& value, std::string_view name) {
    const ValueOrigin* origin = checked_origin(value);
    if (origin == nullptr || origin->present == nullptr) return {};
    const auto name_in = [&](auto items) {
        const auto* found = renamed_from(items, name);
        return found == nullptr ? std::string_view() : found->name;
    };
    return value.kind() == Value::Kind::object ? name_in(origin->present->fields())
                                               : name_in(origin->present->enumerators());
}

void ValueOrigins::require_known(const Value& object, std::string_view name) {
    const ValueOrigin* origin = checked_origin(object);
    if (origin == nullptr) return;
    const auto has = [&](const Type* type) {
        return type != nullptr && (type->field(name) != nullptr || was_removed(*type, name));
    };
    if (has(origin->saved) || has(origin->present)) return;
    // Other saves may have a duration in any unit.
    if (origin->present != nullptr && is_duration(*origin->present) && unit_of_field(name)) return;
    // Any other object may be on its way to any part of the schema.
    const bool placed = origin->present != nullptr && origin->misfit_at.empty() &&
                        origin->present->kind() == TypeKind::structure;
    if (!placed && checking_origins->all_names().contains(name)) return;
    NearestName nearest(name);
    for (const Type* type : {origin->present, origin->saved}) {
        if (type == nullptr) continue;
        for (const Field& field : type->fields()) nearest.offer(field.name);
    }
    const std::string advice = nearest.advice();
    const bool variant =
        (origin->saved != nullptr ? origin->saved : origin->present)->kind() == TypeKind::variant;
    misuse(cat(variant ? "the alternative " : "the field ", quote(name),
               " is neither in the save nor in the schema", advice.empty() ? "." : advice,
               " If other saves have it, ",
               variant ? "compare members()[0].name with it instead" : "declare it as removed"));
}

} // namespace stele::detail
