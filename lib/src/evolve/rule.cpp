#include "evolve/rule.hpp"

#include "types/layout.hpp"
#include "types/support.hpp"
#include "types/text.hpp"

namespace stele::detail {
namespace {

/// An alternative's name without the position that tells it from others of that name.
std::string_view unnumbered(const Type& variant, const Field& alternative) {
    const std::string_view name = alternative.name;
    const std::string suffix = cat("_", &alternative - variant.fields().data());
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

void add_parts(Rule& rule, bool skip_same) {
    const Type* from = rule.from;
    const Type& to = *rule.to;
    const auto add = [&](const Type* saved, const Type& present, const std::string& step) {
        rule.parts.push_back(make_rule(saved, present, rule.subject + step, skip_same));
    };
    for (const Field& field : to.fields()) {
        const Field* saved = from == nullptr ? nullptr : counterpart(from->fields(), field);
        add(saved == nullptr ? nullptr : &saved->type, field.type, field_step(field.name));
        if (to.kind() == TypeKind::variant && saved != nullptr &&
            has_lost_its_name(*saved, to, field)) {
            rule.parts.back().alien = true;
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

Rule make_rule(const Type* from, const Type& to, std::string subject, bool skip_same) {
    Rule rule{from, &to, std::move(subject)};
    if (from != nullptr) {
        const bool into_optional = to.kind() == TypeKind::optional;
        rule.same = (skip_same || is_scalar(to.kind())) && *from == to;
        rule.unwraps = from->kind() == TypeKind::optional && !into_optional;
        rule.alien =
            !rule.unwraps && !into_optional && family_of(from->kind()) != family_of(to.kind());
    }
    if (rule.unwraps) {
        rule.parts.push_back(make_rule(&from->element(), to, rule.subject, skip_same));
    } else if (!rule.same && !rule.alien) {
        add_parts(rule, skip_same);
    }
    return rule;
}

TypeKind family_of(TypeKind kind) {
    if (kind == TypeKind::array || kind == TypeKind::set) return TypeKind::list;
    return kind <= TypeKind::enumeration && kind != TypeKind::entity ? TypeKind::boolean : kind;
}

bool is_renumbered(const Type& from, const Type& to) {
    const auto keeps_number = [&](const Enumerator& present) {
        const Enumerator* saved = counterpart(from.enumerators(), present);
        return saved != nullptr && saved->value == present.value;
    };
    const auto kept =
        static_cast<std::size_t>(std::ranges::count_if(to.enumerators(), keeps_number));
    return to.kind() == TypeKind::enumeration && kept != from.enumerators().size();
}

} // namespace stele::detail
