#include "transform/retype/conversion.hpp"

#include "base/support.hpp"
#include "schema/layout.hpp"
#include "schema/value_text.hpp"

namespace stele::detail {
namespace {

/// An alternative's name without the position that tells it from others of that name.
std::string_view unnumbered(const Type& variant, const Field& alternative) {
    const std::string_view name = alternative.name;
    const std::string suffix = cat("_", position_of(variant, alternative));
    const std::string_view stem =
        name.substr(0, name.size() - std::min(name.size(), suffix.size()));
    return name.ends_with(suffix) && variant.field(stem) != nullptr ? stem : name;
}

/// Alternatives such as two lists are told apart only by their order, so a name can pass to
/// another.
bool has_lost_its_name(const Field& saved, const Type& variant, const Field& present) {
    return saved.type != present.type &&
           std::ranges::any_of(variant.fields(), [&](const Field& other) {
               return other.type == saved.type &&
                      unnumbered(variant, other) == unnumbered(variant, present);
           });
}

void add_parts(Conversion& plan, bool as_diff) {
    const Type* from = plan.from;
    const Type& to = *plan.to;
    const auto add = [&](const Type* saved, const Type& present, const std::string& step) {
        plan.parts.push_back(plan_conversion(saved, present, plan.subject + step, as_diff));
    };
    for (const Field& field : to.fields()) {
        const Field* saved = from == nullptr ? nullptr : counterpart(from->fields(), field);
        add(saved == nullptr ? nullptr : &saved->type, field.type, field_step(field.name));
        if (!as_diff && to.kind() == TypeKind::variant && saved != nullptr &&
            has_lost_its_name(*saved, to, field)) {
            plan.parts.back().incompatible = true;
        }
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

} // namespace

Conversion plan_conversion(const Type* from, const Type& to, std::string subject, bool as_diff) {
    Conversion plan{from, &to, std::move(subject)};
    if (from != nullptr && *from == to) {
        plan.identical = true;
    } else if (from != nullptr && as_diff) {
        plan.incompatible = !have_common_parts(*from, to);
    } else if (from != nullptr && to.kind() != TypeKind::optional) {
        plan.unwraps = from->kind() == TypeKind::optional;
        plan.splits = to.kind() == TypeKind::set && listed_flags(to.element()) != nullptr &&
                      (is_integer(from->kind()) || from->kind() == TypeKind::enumeration);
        plan.incompatible =
            !plan.unwraps && !plan.splits && family_of(from->kind()) != family_of(to.kind());
    }
    if (plan.unwraps) {
        plan.parts.push_back(plan_conversion(&from->element(), to, plan.subject, as_diff));
    } else if (plan.splits) {
        plan.parts.push_back(plan_conversion(from, to.element(), plan.subject + "[]", as_diff));
        plan.parts[0].conversion_noted = true;
    } else if (!plan.identical && !plan.incompatible) {
        add_parts(plan, as_diff);
    }
    return plan;
}

bool have_common_parts(const Type& from, const Type& to) {
    if (is_sequence(from)) return is_sequence(to);
    if (from.kind() != to.kind() || to.kind() <= TypeKind::enumeration) return false;
    return to.kind() != TypeKind::optional || have_common_parts(from.element(), to.element());
}

TypeKind family_of(TypeKind kind) {
    if (kind == TypeKind::array || kind == TypeKind::set) return TypeKind::list;
    return kind <= TypeKind::enumeration && kind != TypeKind::entity ? TypeKind::boolean : kind;
}

bool is_renumbered(const Type& from, const Type& to) {
    if (listed_flags(to) != nullptr) {
        return std::ranges::any_of(from.enumerators(), [&](const Enumerator& saved) {
            const std::uint64_t bit = bits_in(from, saved.value);
            const Enumerator* present = successor(to.enumerators(), saved.name);
            return std::has_single_bit(bit) &&
                   (present == nullptr || bits_in(to, present->value) != bit);
        });
    }
    const auto keeps_number = [&](const Enumerator& present) {
        const Enumerator* saved = counterpart(from.enumerators(), present);
        return saved != nullptr && saved->value == present.value;
    };
    const auto kept =
        static_cast<std::size_t>(std::ranges::count_if(to.enumerators(), keeps_number));
    return to.kind() == TypeKind::enumeration && kept != from.enumerators().size();
}

std::uint64_t bits_in(const Type& type, std::int64_t number) {
    return static_cast<std::uint64_t>(number) & UINT64_MAX >> (64 - row_size(type) * 8);
}

Value flags_in(const Type& type, std::uint64_t bits) {
    std::vector<Value> flags;
    for (; bits != 0; bits &= bits - 1) {
        const std::uint64_t bit = std::uint64_t{1} << std::countr_zero(bits);
        const std::span<const Enumerator> all = type.enumerators();
        const auto named = std::ranges::find(
            all, bit, [&](const Enumerator& each) { return bits_in(type, each.value); });
        flags.push_back(named == all.end() ? Value(bit) : Value::name(named->name));
    }
    return Value::list(std::move(flags));
}

} // namespace stele::detail
