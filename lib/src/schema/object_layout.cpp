#include "schema/object_layout.hpp"

#include <stele/detail/memory.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

class LayoutHasher {
  public:
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;

    void add_type(const Binding& binding) {
        const auto known = std::ranges::find(seen_, &binding);
        add_number(known - seen_.begin());
        if (known != seen_.end()) return;
        seen_.push_back(&binding);
        add_number(binding.form);
        add_number(binding.scalar);
        add_number(binding.size);
        add_number(binding.alignment);
        add_number(binding.extent);
        // These tell containers of one form and size apart.
        for (const bool trait : {binding.trivially_copyable, binding.contiguous, binding.sorted,
                                 binding.repeats_keys, binding.each != nullptr}) {
            add_number(trait);
        }
        for (const NamedNumber& named : binding.enumerators) {
            add_name(named.name);
            add_number(named.value);
        }
        add_members(binding);
        if (binding.key != nullptr) add_type(binding.key());
        if (binding.element != nullptr) add_type(binding.element());
    }

  private:
    template <class Number> void add_number(Number number) {
        hash = (hash ^ static_cast<std::uint64_t>(number)) * 0x9E37'79B9'7F4A'7C15;
        hash ^= hash >> 29;
    }

    void add_name(const char* name) {
        for (const char letter : std::string_view(name == nullptr ? "" : name)) {
            add_number(static_cast<unsigned char>(letter));
        }
        add_number(0);
    }

    void add_members(const Binding& binding) {
        // The fields of a class with a virtual base cannot be located in bare memory.
        const bool located = binding.form == Form::structure &&
                             (binding.layout.checkable || binding.trivially_copyable);
        const AlignedBytes sample = located ? allocate(binding.size, binding.alignment) : nullptr;
        for (const Member& member : binding.members) {
            add_name(member.name);
            add_number(member.size);
            add_number(member.number_type);
            if (located && member.address != nullptr) {
                add_number(static_cast<std::byte*>(member.address(sample.get())) - sample.get());
            }
            if (member.binding != nullptr) add_type(member.binding());
        }
    }

    /// A type that comes again, as one that holds itself does, counts as its place here.
    std::vector<const Binding*> seen_;
};

} // namespace

std::uint64_t layout_hash(const Binding& binding) {
    LayoutHasher hasher;
    hasher.add_type(binding);
    return hasher.hash;
}

} // namespace stele::detail
