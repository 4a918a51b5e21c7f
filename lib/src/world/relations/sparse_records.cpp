#include <stele/detail/sparse_records.hpp>

#include "base/support.hpp"

#include <algorithm>
#include <bit>

namespace stele::detail {

/// The offsets of its slots follow it, ascending, and then their records.
struct SparseRecords::ShortList {
    static constexpr std::uint32_t shortest = 4;
    static constexpr std::uint32_t longest = 64;

    std::uint32_t count;
    std::uint32_t capacity;

    std::uint16_t* offsets() { return reinterpret_cast<std::uint16_t*>(this + 1); }
    std::byte* records() { return reinterpret_cast<std::byte*>(offsets() + capacity); }
};

namespace {

/// How many of the offsets come before the slot's.
std::size_t rank_among(const std::uint16_t* offsets, std::size_t count, std::uint32_t index) {
    const auto offset = static_cast<std::uint16_t>(index % page_rows);
    // Slots are often filled in their order.
    if (count == 0 || offsets[count - 1] < offset) return count;
    // Entities that were spawned together are often alike.
    const auto guess = static_cast<std::uint16_t>(offset - offsets[0]);
    if (guess < count && offsets[guess] == offset) return guess;
    std::size_t first = 0;
    for (; count > 1; count -= count / 2) {
        first += offsets[first + count / 2 - 1] < offset ? count / 2 : 0;
    }
    return first;
}

bool in_use(const std::byte* record, std::size_t size) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < size; i += sizeof bits) bits |= load_as<std::uint32_t>(record + i);
    return bits != 0;
}

} // namespace

SparseRecords::Records SparseRecords::records_of(std::size_t range) const noexcept {
    const bool local = range >= first_local_range;
    const std::size_t at = local ? range - first_local_range : range;
    std::byte* held = at < ranges_[local].size() ? ranges_[local][at] : nullptr;
    if (held == nullptr) return {};
    if (is_array(held)) return {held - 1, page_rows};
    auto* list = reinterpret_cast<ShortList*>(held);
    return {list->records(), list->count, list->offsets()};
}

STELE_DETAIL_NOINLINE std::byte* SparseRecords::search(std::uint32_t index) const noexcept {
    const auto [first, count, offsets] = records_of(index / page_rows);
    if (count == 0) return nullptr;
    if (offsets == nullptr) return first + index % page_rows * size_;
    const std::size_t at = rank_among(offsets, count, index);
    return at != count && offsets[at] == index % page_rows ? first + at * size_ : nullptr;
}

STELE_DETAIL_NOINLINE std::byte* SparseRecords::insert(std::uint32_t index) {
    if (std::byte* found = search(index)) return found;
    const bool local = index >= Entity::first_local_index;
    const std::size_t place = index / page_rows - (local ? first_local_range : 0);
    if (place >= ranges_[local].size()) ranges_[local].grow_to(place + 1);
    std::byte*& range = ranges_[local][place];
    const auto list = [&] { return reinterpret_cast<ShortList*>(range); };
    if (range == nullptr && place != 0 && is_crowded(ranges_[local][place - 1])) {
        range = make_array() + 1;
    } else if (range == nullptr || list()->count == list()->capacity) {
        range = with_room(range);
    }
    if (is_array(range)) return element<std::byte, false>(range, index);

    std::uint16_t* offsets = list()->offsets();
    const std::size_t at = rank_among(offsets, list()->count, index);
    std::byte* record = list()->records() + at * size_;
    if (const std::size_t after = list()->count++ - at; after != 0) {
        std::memmove(offsets + at + 1, offsets + at, after * sizeof *offsets);
        std::memmove(record + size_, record, after * size_);
    }
    offsets[at] = static_cast<std::uint16_t>(index % page_rows);
    std::memset(record, 0, size_);
    return record;
}

std::uint32_t SparseRecords::longest_list() const {
    // An array then takes a few hundred bytes for each record.
    return std::min(static_cast<std::uint32_t>(size_ * 4), ShortList::longest);
}

bool SparseRecords::is_crowded(const std::byte* range) const {
    std::uint32_t count = 0;
    for (std::size_t i = 0; is_array(range) && i < page_rows; ++i) {
        count += in_use(range - 1 + i * size_, size_) ? 1U : 0U;
        if (count > longest_list()) return true;
    }
    return false;
}

std::byte* SparseRecords::make_array() {
    std::byte* array = arena_.take(size_ * page_rows);
    std::memset(array, 0, size_ * page_rows);
    return array;
}

std::byte* SparseRecords::with_room(std::byte* range) {
    const auto make_list = [&](std::uint32_t capacity) {
        const std::size_t bytes = sizeof(ShortList) + capacity * (sizeof(std::uint16_t) + size_);
        FreeList& spare = spare_[static_cast<std::size_t>(std::countr_zero(capacity))];
        return ::new (spare.take(arena_, bytes)) ShortList{0, capacity};
    };
    if (range == nullptr) return reinterpret_cast<std::byte*>(make_list(ShortList::shortest));

    auto& old = *reinterpret_cast<ShortList*>(range);
    const auto each_in_use = [&](const auto& visit) {
        for (std::size_t i = 0; i < old.count; ++i) {
            const std::byte* record = old.records() + i * size_;
            if (in_use(record, size_)) visit(old.offsets()[i], record);
        }
    };
    std::uint32_t used = 0;
    each_in_use([&](std::uint16_t, const std::byte*) { ++used; });
    const bool grows = used * 2 > old.capacity;
    std::byte* fresh = nullptr;
    if (grows && old.capacity == longest_list()) {
        std::byte* array = make_array();
        each_in_use([&](std::uint16_t offset, const std::byte* record) {
            std::memcpy(array + offset * size_, record, size_);
        });
        fresh = array + 1;
    } else {
        ShortList* list = make_list(std::min(old.capacity * (grows ? 4 : 1), longest_list()));
        each_in_use([&](std::uint16_t offset, const std::byte* record) {
            std::memcpy(list->records() + list->count * size_, record, size_);
            list->offsets()[list->count++] = offset;
        });
        fresh = reinterpret_cast<std::byte*>(list);
    }
    spare_[static_cast<std::size_t>(std::countr_zero(old.capacity))].give(&old);
    return fresh;
}

} // namespace stele::detail
