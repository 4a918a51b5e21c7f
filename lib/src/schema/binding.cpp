// From a C++ type's binding to its description.
#include <stele/detail/binding.hpp>

#include "base/support.hpp"
#include "schema/layout.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// `Box` from `(game::Box<T, U>)`: moving a type to another namespace must not change its saves.
std::string short_name(std::string_view written) {
    written = written.substr(0, written.find_first_of("<)"));
    while (written.ends_with(' ')) written.remove_suffix(1);
    return std::string(written.substr(written.find_last_of(":( ") + 1));
}

std::vector<std::string> names_in(const OldNames& was) {
    return {was.begin(), std::ranges::find(was, nullptr)};
}

class Describer {
  public:
    Type describe(const Binding& binding) {
        if (std::ranges::find(open_, &binding) != open_.end()) {
            misuse(cat("the type ", binding.name == nullptr ? "given" : binding.name,
                       " holds itself, which no file can describe; use entities and a relation, "
                       "or a stele::Adapter to a flat list"));
        }
        if (binding.form == Form::structure || binding.form == Form::adapted) {
            open_.push_back(&binding);
        }
        Type type = describe_form(binding);
        if (binding.meaning == Meaning::duration) type = TypeAccess::as_duration(type);
        if (binding.meaning == Meaning::flags) type = TypeAccess::flag_set(type.element());
        std::erase(open_, &binding);
        return type;
    }

  private:
    Type describe_form(const Binding& binding) {
        switch (binding.form) {
        case Form::string: return TypeKind::string;
        case Form::enumeration: return enumeration(binding);
        case Form::structure: return structure(binding);
        case Form::array: return Type::array(describe(binding.element()), binding.extent);
        case Form::sequence: return Type::list(describe(binding.element()));
        case Form::bits:
            return binding.count != nullptr ? Type::list(TypeKind::boolean)
                                            : Type::array(TypeKind::boolean, binding.extent);
        case Form::optional: return Type::optional(describe(binding.element()));
        case Form::variant: return variant(binding);
        case Form::keyed: return keyed(binding);
        case Form::adapted: return describe(binding.element());
        default: return binding.scalar;
        }
    }

    /// Where keys repeat, it is a list of the entries.
    Type keyed(const Binding& binding) {
        const Type key = describe(binding.key());
        const Type unique = binding.element == nullptr
                                ? Type::set(key)
                                : Type::map(key, describe(binding.element()));
        return binding.repeats_keys ? Type::list(unique.element()) : unique;
    }

    static Type enumeration(const Binding& binding) {
        // The compiler may have given the enum another signedness than it has in files.
        const std::size_t spare = 64 - binding.size * 8;
        std::vector<Enumerator> enumerators;
        for (const NamedNumber& named : binding.enumerators) {
            const std::uint64_t high = static_cast<std::uint64_t>(named.value) << spare;
            enumerators.push_back({named.name,
                                   is_signed(binding.scalar)
                                       ? static_cast<std::int64_t>(high) >> spare
                                       : static_cast<std::int64_t>(high >> spare),
                                   names_in(named.was)});
        }
        return Type::enumeration(binding.scalar, std::move(enumerators));
    }

    Type structure(const Binding& binding) {
        std::vector<Field> fields;
        std::vector<std::string> removed;
        for (const Member& entry : binding.removed) {
            std::ranges::move(names_in(entry.was), std::back_inserter(removed));
        }
        for (const Member& member : binding.members) {
            if (member.binding == nullptr) continue;
            const Type type = describe(member.binding());
            if (member.name != nullptr) {
                fields.push_back({member.name, type, names_in(member.was)});
            } else {
                fields.insert(fields.end(), type.fields().begin(), type.fields().end());
                std::ranges::copy(type.removed_fields(), std::back_inserter(removed));
            }
        }
        return Type::structure(std::move(fields), std::move(removed));
    }

    Type variant(const Binding& binding) {
        std::vector<Field> alternatives;
        for (const Member& member : binding.members) {
            const Binding& held = member.binding();
            Type type = describe(held);
            std::string name = member.name != nullptr ? member.name
                               : held.name != nullptr ? short_name(held.name)
                                                      : std::string(to_string(type.kind()));
            const bool taken =
                std::ranges::find(alternatives, name, &Field::name) != alternatives.end();
            if (taken && member.name == nullptr) name += cat("_", alternatives.size());
            alternatives.push_back({std::move(name), std::move(type), names_in(member.was)});
        }
        return Type::variant(std::move(alternatives));
    }

    std::vector<const Binding*> open_;
};

} // namespace

Type describe(const Binding& binding) { return Describer().describe(binding); }

} // namespace stele::detail
