// A sort that is quick on a list which is nearly in order. Unlike those of the standard library, it
// allocates nothing once its buffer is large enough, and is safe and does the same on every
// platform whatever the comparison answers.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace stele::detail {

/// Merges two sorted lists: `items` but for a gap at its end, and `more`, which just fits the gap.
template <class T, class Before>
void merge_from_end(std::span<T> items, std::span<const T> more, const Before& before) {
    std::size_t kept = items.size() - more.size();
    for (std::size_t left = more.size(); left != 0;) {
        T& to = items[kept + left - 1];
        to = kept != 0 && before(more[left - 1], items[kept - 1]) ? items[--kept] : more[--left];
    }
}

/// `room` is at least half as long as `items`, rounded up.
template <class T, class Before>
void merge_sort(std::span<T> items, std::span<T> room, const Before& before) {
    if (items.size() < 2) return;
    const std::size_t half = items.size() / 2;
    merge_sort(items.first(half), room, before);
    merge_sort(items.subspan(half), room, before);
    std::size_t end = half;
    while (end < items.size() && before(items[end], items[half - 1])) ++end;
    std::ranges::copy(items.subspan(half, end - half), room.begin());
    merge_from_end<T>(items.first(end), room.first(end - half), before);
}

/// Takes out each two neighbours that are in the wrong order, sorts only those, and merges them
/// back.
template <class T, class Before>
void adaptive_sort(std::span<T> items, std::vector<T>& strays, const Before& before) {
    strays.clear();
    strays.reserve(items.size());
    std::size_t kept = 0;
    for (const T& item : items) {
        if (kept != 0 && before(item, items[kept - 1])) {
            strays.push_back(items[--kept]);
            strays.push_back(item);
        } else {
            items[kept++] = item;
        }
    }
    merge_sort<T>(strays, items.subspan(kept), before);
    merge_from_end<T>(items, strays, before);
}

} // namespace stele::detail
