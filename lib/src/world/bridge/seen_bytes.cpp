#include "world/bridge/seen_bytes.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

bool is_plain_vector(const Plan& plan) {
    return plan.binding.form == Form::string ||
           (plan.binding.form == Form::sequence && plan.binding.contiguous &&
            plan.binding.capacity == nullptr && is_saved_from_bytes(plan.parts[0]));
}

bool has_only_plain_vectors(const Plan& plan) {
    return is_saved_from_bytes(plan) || is_plain_vector(plan) ||
           (plan.binding.form == Form::structure && !plan.type.is_recursive() &&
            std::ranges::all_of(plan.parts, has_only_plain_vectors));
}

bool is_only_copied(const Plan& plan) {
    return !plan.runs.empty() || plan.verbatim_elements() ||
           (plan.binding.form == Form::structure &&
            std::ranges::all_of(plan.parts, is_only_copied));
}

} // namespace

bool is_saved_from_bytes(const Plan& plan) {
    if (!plan.binding.trivially_copyable || plan.indirect || plan.type.is_recursive()) return false;
    switch (plan.binding.form) {
    // An adapter can follow a pointer, so the only ones that count are those of ids.
    case Form::adapted: return plan.type.kind() == TypeKind::entity;
    // So can a container, even one that is trivially copyable.
    case Form::sequence: return plan.binding.meaning == Meaning::flags;
    case Form::string:
    case Form::keyed: return false;
    default: return std::ranges::all_of(plan.parts, is_saved_from_bytes);
    }
}

std::optional<ListedBytes> ListedBytes::of(const Plan& plan) {
    if (is_saved_from_bytes(plan) || !has_only_plain_vectors(plan) || is_only_copied(plan)) {
        return std::nullopt;
    }
    return ListedBytes();
}

STELE_DETAIL_INLINE std::byte* ListedBytes::take(std::size_t size) {
    if (bytes_.size() - size_ < size) [[unlikely]] {
        bytes_.resize(size_ + size + bytes_.size() / 2);
    }
    return bytes_.data() + std::exchange(size_, size_ + size);
}

void ListedBytes::add(const Plan& plan, std::size_t offset, std::span<std::byte* const> objects) {
    const Binding& binding = plan.binding;
    if (is_saved_from_bytes(plan)) {
        for (std::byte* object : objects) {
            copy_small(take(binding.size), object + offset, binding.size);
        }
    } else if (binding.form == Form::structure) {
        for (const Plan& field : plan.parts) {
            const auto* first = static_cast<std::byte*>(field.address(objects[0] + offset));
            add(field, static_cast<std::size_t>(first - objects[0]), objects);
        }
    } else {
        add_vectors(plan, offset, objects);
    }
}

void ListedBytes::add_vectors(const Plan& plan, std::size_t offset,
                              std::span<std::byte* const> objects) {
    const Binding& binding = plan.binding;
    const std::size_t stride = binding.form == Form::string ? 1 : plan.parts[0].binding.size;
    // The elements are scattered over the heap, so all are asked for before any is copied.
    vectors_.resize(objects.size());
    std::size_t total = 0;
    for (std::size_t i = 0; i < objects.size(); ++i) {
        void* const vector = objects[i] + offset;
        const std::size_t count = binding.count(vector);
        const void* const first = count == 0 ? vector : binding.at(vector, 0);
        STELE_DETAIL_PREFETCH(first);
        vectors_[i] = {static_cast<const std::byte*>(first), count * stride};
        total += sizeof(std::uint32_t) + count * stride;
    }
    std::byte* to = take(total);
    for (const ByteView elements : vectors_) {
        store_as(to, static_cast<std::uint32_t>(elements.size()));
        to += sizeof(std::uint32_t);
        copy_small(to, elements.data(), elements.size());
        to += elements.size();
    }
}

ByteView ListedBytes::read(const Plan& plan, std::span<std::byte* const> objects) {
    size_ = 0;
    add(plan, 0, objects);
    return {bytes_.data(), size_};
}

RangeRef SeenBytes::range(std::size_t index, ByteView bytes, const RangeRef& previous,
                          FunctionRef<RangeRef()> make) {
    if (index >= seen_.size()) seen_.resize(index + 1);
    Seen& seen = seen_[index];
    if (seen.range == nullptr || seen.bytes.size() != bytes.size() ||
        !same_bytes(seen.bytes.data(), bytes.data(), bytes.size())) {
        seen.range = nullptr;
        seen.bytes.assign(bytes.begin(), bytes.end());
        seen.range = make();
    } else if (previous != nullptr && previous != seen.range &&
               previous->hash == seen.range->hash) {
        seen.range = previous;
    }
    return seen.range;
}

void SeenBytes::keep_first(std::size_t ranges) {
    if (ranges < seen_.size()) seen_.resize(ranges);
}

} // namespace stele::detail
