// Finds state of a C++ type that its description would leave out of a save.
#include "schema/schema_access.hpp"

#include "base/support.hpp"

#include <stele/detail/memory.hpp>

#include <algorithm>
#include <set>

namespace stele::detail {
namespace {

std::size_t aligned_up(std::size_t offset, std::size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

/// Whether a derived class puts its fields in the padding at the end of this one. That is so for
/// more classes than these, but compilers differ on the rest.
bool shares_end_padding([[maybe_unused]] const DeclaringClass& owner) {
#ifdef _MSC_VER
    return false;
#else
    return owner.polymorphic;
#endif
}

/// The listed members of a class by their offsets. A gap between two is a hole unless alignment, a
/// base's own padding or an empty base can account for it.
class HoleFinder {
  public:
    explicit HoleFinder(const Binding& binding) : binding_(binding), layout_(binding.layout) {
        // No constructor runs: only addresses are taken.
        const AlignedBytes memory = allocate(binding.size + binding.alignment, binding.alignment);
        place_members(binding, memory.get(), memory.get());
        std::ranges::stable_sort(placed_, {}, &Placed::offset);
        if (layout_.data_end != nullptr) {
            data_end_ = offset_in(memory.get(), layout_.data_end(memory.get()));
        }
    }

    /// Where the first hole is, such as `after y`.
    [[nodiscard]] std::optional<std::string> find() const {
        if (was_counted()) return std::nullopt;
        std::size_t end = layout_.self->polymorphic ? sizeof(void*) : 0;
        const Placed* last = nullptr;
        for (const Placed& next : placed_) {
            if (!is_padding(end, last, next)) return "before " + name_of(*next.member);
            if (next.offset + next.size <= end) continue;
            end = next.offset + next.size;
            last = &next;
        }
        // The padding of a plain base counts as its data.
        const bool end_is_known = last != nullptr && (last->member->owner == layout_.self ||
                                                      shares_end_padding(*last->member->owner));
        const std::size_t reach = layout_.dense ? end : aligned_up(end, binding_.alignment);
        if (reach >= binding_.size && (!end_is_known || data_end_ <= end)) return std::nullopt;
        return last == nullptr ? "in it" : "after " + name_of(*last->member);
    }

  private:
    /// A member, or the pointer to virtual functions that its owner starts with.
    struct Placed {
        const Member* member;
        std::size_t offset;
        std::size_t size;
        std::size_t alignment;
        std::size_t owner_offset;
    };

    static std::size_t offset_in(const std::byte* whole, const void* part) {
        return static_cast<std::size_t>(static_cast<const std::byte*>(part) - whole);
    }

    static std::string name_of(const Member& member) {
        return member.name != nullptr ? member.name : cat("its base ", member.binding().name);
    }

    void place_members(const Binding& binding, void* object, const std::byte* whole) {
        for (const Member& member : binding.members) {
            const DeclaringClass& owner = *member.owner;
            const std::size_t start = offset_in(whole, member.owner_address(object));
            widest_ = std::max(widest_, member.alignment);
            if (owner.polymorphic) {
                placed_.push_back({&member, start, sizeof(void*), alignof(void*), start});
            }
            if (member.name == nullptr && shares_end_padding(owner) &&
                member.binding().layout.checkable) {
                place_members(member.binding(), member.address(object), whole);
            } else if (member.size != 0) {
                // A packed class aligns its members less strictly than their types ask.
                placed_.push_back({&member, offset_in(whole, member.address(object)), member.size,
                                   std::min(member.alignment, owner.alignment), start});
            }
        }
    }

    /// The compiler has counted the fields of aggregates, but that is upset by listing two members
    /// of an anonymous union.
    [[nodiscard]] bool was_counted() const {
        const auto counted = [](const Placed& one) {
            return one.member->owner->aggregate || one.member->name == nullptr;
        };
        return layout_.self->aggregate && std::ranges::all_of(placed_, counted) &&
               std::ranges::adjacent_find(placed_, {}, &Placed::offset) == placed_.end();
    }

    [[nodiscard]] bool is_padding(std::size_t from, const Placed* before,
                                  const Placed& after) const {
        const std::size_t to = after.offset;
        if (to <= from) return true;
        if (layout_.dense) return false;
        if (after.member->repeats_empty_base && after.owner_offset >= from &&
            to == after.owner_offset + after.alignment) {
            return after.owner_offset <= aligned_up(from, binding_.alignment);
        }
        if (starts_after_padding(before, after) && to <= aligned_up(from, binding_.alignment)) {
            return true;
        }
        // A class that is aligned more strictly than any of its fields' types has an `alignas`.
        for (std::size_t wider = binding_.alignment; wider > widest_; wider /= 2) {
            if (to == aligned_up(from, wider)) return true;
        }
        return to == aligned_up(from, after.alignment);
    }

    /// Whether the two are of different classes, with the padding of either between them.
    static bool starts_after_padding(const Placed* before, const Placed& after) {
        if (before == nullptr) return true;
        const DeclaringClass& owner = *before->member->owner;
        const bool derived = after.owner_offset <= before->offset;
        return &owner != after.member->owner && !(derived && shares_end_padding(owner));
    }

    const Binding& binding_;
    const ClassLayout& layout_;
    std::vector<Placed> placed_;
    std::size_t widest_ = layout_.self->polymorphic ? alignof(void*) : 1;
    /// Zero when it is not known.
    std::size_t data_end_ = 0;
};

Result<void> check_once(const Binding& binding, std::set<const Binding*>& seen) {
    if (!seen.insert(&binding).second) return {};
    if (binding.stateful_comparison) {
        const char* container = binding.form != Form::keyed  ? "priority_queue"
                                : binding.element == nullptr ? "set"
                                                             : "map";
        return invalid("the comparison of this ", container,
                       " has state, which would not be saved; compare and hash with empty classes, "
                       "or give the container a stele::Adapter");
    }
    for (const Member& member : binding.members) {
        if (member.binding == nullptr) continue;
        const Result<void> checked = check_once(member.binding(), seen);
        if (!checked) return member.name == nullptr ? checked : checked.error().within(member.name);
    }
    if (const auto hole = binding.layout.checkable ? HoleFinder(binding).find() : std::nullopt) {
        return invalid("STELE_FIELDS leaves out a field of ", binding.name, ", ", *hole,
                       "; list it, or list it as transient(name). If it cannot be listed and need "
                       "not be saved, add skip_rest()");
    }
    for (const BindingOf part : {binding.key, binding.element}) {
        if (part != nullptr) STELE_TRY(check_once(part(), seen));
    }
    return {};
}

} // namespace

Result<void> check_no_unsaved_state(const Binding& binding) {
    std::set<const Binding*> seen;
    return check_once(binding, seen);
}

} // namespace stele::detail
