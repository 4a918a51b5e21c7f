#include "types/unsaved_state.hpp"

#include "types/support.hpp"

#include <stele/detail/memory.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

std::size_t aligned_up(std::size_t offset, std::size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

/// The listed members of a class by their offsets. A gap between two is a hole unless alignment, a
/// base's own padding or a pointer to virtual functions can account for it.
class HoleFinder {
  public:
    explicit HoleFinder(const Binding& binding) : binding_(binding), layout_(binding.layout) {
        // No constructor runs: only addresses are taken.
        const AlignedBytes memory = allocate(binding.size + binding.alignment, binding.alignment);
        const auto offset_of = [&](void* (*locate)(void*)) {
            return static_cast<std::size_t>(static_cast<std::byte*>(locate(memory.get())) -
                                            memory.get());
        };
        for (const Member& member : binding.members) {
            if (member.size != 0) placed_.push_back({&member, offset_of(member.address)});
            widest_ = std::max(widest_, member.alignment);
        }
        std::ranges::stable_sort(placed_, {}, &Placed::offset);
        if (layout_.data_end != nullptr) data_end_ = offset_of(layout_.data_end);
    }

    /// Where the first hole is, such as `after y`.
    [[nodiscard]] std::optional<std::string> find() const {
        if (was_counted()) return std::nullopt;
        std::size_t end = layout_.polymorphic ? sizeof(void*) : 0;
        const Member* last = nullptr;
        for (const auto& [member, offset] : placed_) {
            if (!is_padding(end, offset, last, *member)) return "before " + name_of(*member);
            if (offset + member->size < end) continue;
            end = offset + member->size;
            last = member;
        }
        // The padding of a plain base counts as its data.
        const bool ends_with_own = last != nullptr && last->owner == layout_.self;
        const std::size_t reach = layout_.dense ? end : aligned_up(end, binding_.alignment);
        if (reach >= binding_.size && (!ends_with_own || data_end_ <= end)) return std::nullopt;
        return last == nullptr ? "in it" : "after " + name_of(*last);
    }

  private:
    struct Placed {
        const Member* member;
        std::size_t offset;
    };

    static std::string name_of(const Member& member) {
        return member.name != nullptr ? member.name : cat("its base ", member.binding().name);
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

    [[nodiscard]] bool is_padding(std::size_t from, std::size_t to, const Member* before,
                                  const Member& after) const {
        if (to <= from) return true;
        if (layout_.dense) return false;
        if (before == nullptr || before->owner != after.owner) {
            // Another class starts here, which can have virtual functions of its own.
            const std::size_t pointer =
                layout_.polymorphic && before != nullptr ? sizeof(void*) : 0;
            if (to <= aligned_up(from, binding_.alignment) + pointer) return true;
        }
        // A class that is aligned more strictly than any of its fields' types has an `alignas`.
        for (std::size_t wider = binding_.alignment; wider > widest_; wider /= 2) {
            if (to == aligned_up(from, wider)) return true;
        }
        return to == aligned_up(from, after.alignment);
    }

    const Binding& binding_;
    const ClassLayout& layout_;
    std::vector<Placed> placed_;
    std::size_t widest_ = layout_.polymorphic ? alignof(void*) : 1;
    /// Zero when it is not known.
    std::size_t data_end_ = 0;
};

} // namespace

Result<void> check_no_unsaved_state(const Binding& binding) {
    if (binding.stateful_comparison) {
        return invalid("the comparison of this ", binding.element == nullptr ? "set" : "map",
                       " has state, which would not be saved; compare with an empty class, or give "
                       "the container a stele::Adapter");
    }
    if (const auto hole = binding.layout.checkable ? HoleFinder(binding).find() : std::nullopt) {
        return invalid("STELE_FIELDS leaves out a field of ", binding.name, ", ", *hole,
                       "; list it, or list it as transient(name). If it cannot be listed and need "
                       "not be saved, add skip_rest()");
    }
    for (const Member& member : binding.members) {
        if (member.binding == nullptr) continue;
        const Result<void> checked = check_no_unsaved_state(member.binding());
        if (!checked) return member.name == nullptr ? checked : checked.error().within(member.name);
    }
    for (const BindingOf part : {binding.key, binding.element}) {
        if (part != nullptr) STELE_TRY(check_no_unsaved_state(part()));
    }
    return {};
}

} // namespace stele::detail
