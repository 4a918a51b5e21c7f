#pragma once

#include <vector>

namespace stele::detail {

/// Walks two lists that ascend by `key`, with null for the side that lacks a key.
template <class T, class Key, class Visit>
void join(const std::vector<T>& before, const std::vector<T>& after, const Key& key,
          const Visit& visit) {
    auto a = before.begin();
    auto b = after.begin();
    while (a != before.end() || b != after.end()) {
        const bool only_a = b == after.end() || (a != before.end() && key(*a) < key(*b));
        const bool only_b = !only_a && (a == before.end() || key(*b) < key(*a));
        const T* left = only_b ? nullptr : &*a++;
        const T* right = only_a ? nullptr : &*b++;
        visit(left, right);
    }
}

} // namespace stele::detail
