#include "transform/retype/conversion.hpp"

#include "base/support.hpp"
#include "schema/recursion.hpp"
#include "schema/value_text.hpp"

#include <list>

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

/// Plans a pair of recursive types once, however often they meet. Such a plan has the subject of
/// the first place that its new type has, whatever the old type is.
class ConversionPlanner {
  public:
    explicit ConversionPlanner(bool as_diff) : as_diff_(as_diff) {}

    Conversion whole(const Type* from, const Type& to, std::string subject) {
        Conversion plan = part(from, to, std::move(subject));
        while (!unfinished_.empty()) {
            add_parts(*unfinished_.front());
            unfinished_.pop_front();
        }
        if (shared_ != nullptr) {
            shared_->types = {from == nullptr ? Type() : *from, to};
            plan.shared = std::exchange(shared_, nullptr);
        }
        return plan;
    }

  private:
    struct Shared {
        std::map<std::pair<const void*, const void*>, Conversion> plans;
        /// The plans point into these.
        std::vector<Type> types;
    };

    Conversion part(const Type* from, const Type& to, std::string subject);
    void add_parts(Conversion& plan);

    void share_parts(Conversion& plan) {
        if (shared_ == nullptr) shared_ = std::make_shared<Shared>();
        const void* const to = identity_of(*plan.to);
        const std::string& subject = subjects_.try_emplace(to, plan.subject).first->second;
        const auto [found, fresh] = shared_->plans.try_emplace(
            {plan.from == nullptr ? nullptr : identity_of(*plan.from), to},
            Conversion{plan.from, plan.to, subject});
        plan.continued = &found->second;
        if (fresh) unfinished_.push_back(plan.continued);
    }

    bool as_diff_;
    std::shared_ptr<Shared> shared_;
    std::map<const void*, std::string> subjects_;
    std::list<Conversion*> unfinished_;
};

void ConversionPlanner::add_parts(Conversion& plan) {
    const Type* from = plan.from;
    const Type& to = *plan.to;
    const auto add = [&](const Type* saved, const Type& present, const std::string& step) {
        plan.parts.push_back(part(saved, present, plan.subject + step));
    };
    for (const Field& field : to.fields()) {
        const Field* saved = from == nullptr ? nullptr : counterpart(from->fields(), field);
        add(saved == nullptr ? nullptr : &saved->type, field.type, field_step(field.name));
        if (!as_diff_ && to.kind() == TypeKind::variant && saved != nullptr &&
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

Conversion ConversionPlanner::part(const Type* from, const Type& to, std::string subject) {
    Conversion plan{from, &to, std::move(subject)};
    if (from != nullptr && *from == to) {
        plan.identical = true;
    } else if (from != nullptr && as_diff_) {
        plan.incompatible = !have_common_parts(*from, to);
    } else if (from != nullptr && to.kind() != TypeKind::optional) {
        plan.unwraps = from->kind() == TypeKind::optional;
        plan.splits = to.kind() == TypeKind::set && listed_flags(to.element()) != nullptr &&
                      (is_integer(from->kind()) || from->kind() == TypeKind::enumeration);
        plan.incompatible =
            !plan.unwraps && !plan.splits && family_of(from->kind()) != family_of(to.kind());
    }
    if (plan.unwraps) {
        plan.parts.push_back(part(&from->element(), to, plan.subject));
    } else if (plan.splits) {
        plan.parts.push_back(part(from, to.element(), plan.subject + "[]"));
        plan.parts[0].conversion_noted = true;
    } else if (!plan.identical && !plan.incompatible) {
        can_have_label(to) ? share_parts(plan) : add_parts(plan);
    }
    return plan;
}

} // namespace

Conversion plan_conversion(const Type* from, const Type& to, std::string subject, bool as_diff) {
    ConversionPlanner planner(as_diff);
    // This settles the subjects, on which the passes of a load have to agree.
    if (to.is_recursive() && from != nullptr && !as_diff) planner.whole(nullptr, to, subject);
    return planner.whole(from, to, std::move(subject));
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
