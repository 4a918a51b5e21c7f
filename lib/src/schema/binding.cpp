// From a C++ type's binding to its description.
#include <stele/detail/binding.hpp>

#include "base/support.hpp"
#include "schema/layout.hpp"
#include "schema/recursion.hpp"

#include <algorithm>
#include <map>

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

/// Makes an outline, in which the label of a binding is its place among those that were met.
class Describer {
  public:
    /// An alternative may be named after its kind, which a reference cannot know while its target
    /// is unfinished. So a recursive type is described twice.
    Type outline(const Binding& binding) {
        Type type = describe(binding);
        if (!has_references(type)) return type;
        for (auto& [address, met] : met_) met.is_referred_to = false;
        return describe(binding);
    }

  private:
    struct Met {
        std::uint32_t label = 0;
        TypeKind kind = TypeKind::structure;
        /// It is being described, or it is recursive and has been.
        bool is_referred_to = false;
    };

    /// `adapters` is how many have just led to one another.
    Type describe(const Binding& binding, std::size_t adapters = 0) {
        if (adapters == Type::max_depth) misuse("an Adapter saves its type as that same type");
        Type type = binding.form == Form::adapted ? describe(binding.element(), adapters + 1)
                                                  : describe_once(binding);
        if (binding.meaning == Meaning::duration) type = TypeAccess::as_duration(type);
        if (binding.meaning == Meaning::flags) type = TypeAccess::flag_set(type.element());
        return type;
    }

    Type describe_once(const Binding& binding) {
        const Met first{static_cast<std::uint32_t>(met_.size() + 1)};
        Met& met = met_.try_emplace(&binding, first).first->second;
        if (std::exchange(met.is_referred_to, true)) return reference_to(met.label, met.kind);
        Type type = describe_form(binding);
        met.kind = type.kind();
        met.is_referred_to = has_references(type);
        return met.is_referred_to ? with_label(type, met.label) : type;
    }

    Type describe_form(const Binding& binding) {
        switch (binding.form) {
        case Form::string: return TypeKind::string;
        case Form::enumeration: return enumeration(binding);
        case Form::structure: return structure(binding);
        case Form::array: return Type::array(describe(binding.element()), binding.extent);
        case Form::sequence:
            // The one sequence that normalises is a heap.
            return TypeAccess::list(describe(binding.element()),
                                    binding.normalises ? Multi::set : Multi::none);
        case Form::bits:
            return binding.count != nullptr ? Type::list(TypeKind::boolean)
                                            : Type::array(TypeKind::boolean, binding.extent);
        case Form::optional: return Type::optional(describe(binding.element()));
        case Form::variant: return variant(binding);
        case Form::keyed: return keyed(binding);
        default: return binding.scalar;
        }
    }

    /// Where keys repeat, it is a list of the entries.
    Type keyed(const Binding& binding) {
        const Type key = describe(binding.key());
        Type unique = binding.element == nullptr ? Type::set(key)
                                                 : Type::map(key, describe(binding.element()));
        if (!binding.repeats_keys) return unique;
        return TypeAccess::list(unique.element(),
                                binding.element == nullptr ? Multi::set : Multi::map);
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
            // The fields of a base are written out, even while the base is being described.
            const Type type = member.name != nullptr ? describe(member.binding())
                                                     : describe_form(member.binding());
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
            std::string name = member.name != nullptr ? short_name(member.name)
                               : held.name != nullptr ? short_name(held.name)
                                                      : std::string(to_string(type.kind()));
            const bool taken =
                std::ranges::find(alternatives, name, &Field::name) != alternatives.end();
            if (taken && member.name == nullptr) name += cat("_", alternatives.size());
            alternatives.push_back({std::move(name), std::move(type), names_in(member.was)});
        }
        return Type::variant(std::move(alternatives));
    }

    std::map<const Binding*, Met> met_;
};

} // namespace

Type describe(const Binding& binding) {
    Result<Type> type = resolve_references(Describer().outline(binding));
    if (!type) {
        misuse(cat("the type ", binding.name == nullptr ? "given" : binding.name,
                   " cannot be saved: ", type.error().message()));
    }
    return std::move(*type);
}

} // namespace stele::detail
