// The order of the keys of a sorted query, which is the same on every platform.
#pragma once

#include <stele/entity.hpp>

#include <concepts>
#include <cstring>
#include <functional>
#include <tuple>

namespace stele::detail {

template <class Key>
concept NumberKey = (std::is_arithmetic_v<Key> && sizeof(Key) <= 8) || std::is_enum_v<Key> ||
                    std::is_same_v<Key, Entity>;

/// An unsigned number that sorts as the key does. Both zeros are equal, and every NaN comes last.
template <NumberKey Key> std::uint64_t rank_of(Key key) {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    if constexpr (std::is_same_v<Key, Entity>) {
        return key.bits();
    } else if constexpr (std::is_enum_v<Key>) {
        return rank_of(static_cast<std::underlying_type_t<Key>>(key));
    } else if constexpr (std::is_floating_point_v<Key>) {
        // By its bits, so that a game's -ffast-math changes nothing.
        constexpr std::uint64_t infinity = std::uint64_t{0x7FF} << 52;
        const auto wide = static_cast<double>(key);
        std::uint64_t bits = 0;
        std::memcpy(&bits, &wide, sizeof bits);
        const std::uint64_t magnitude = bits & ~sign;
        if (magnitude > infinity) return UINT64_MAX;
        return bits == magnitude ? sign + magnitude : sign - magnitude;
    } else if constexpr (std::is_same_v<Key, char>) {
        return static_cast<unsigned char>(key);
    } else if constexpr (std::is_signed_v<Key>) {
        return static_cast<std::uint64_t>(std::int64_t{key}) ^ sign;
    } else {
        return key;
    }
}

/// Negative if `a` comes first, positive if `b` does, and otherwise zero.
template <class Key> int compare_keys(const Key& a, const Key& b) {
    static_assert(!std::is_pointer_v<Key>,
                  "stele: addresses differ between runs, so a pointer is no key; for text, return "
                  "a std::string_view");
    if constexpr (NumberKey<Key>) {
        return int{rank_of(b) < rank_of(a)} - int{rank_of(a) < rank_of(b)};
    } else if constexpr (requires { std::get<0>(a), sizeof(std::tuple_size<Key>); }) {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            int order = 0;
            ((order = order != 0 ? order : compare_keys(std::get<I>(a), std::get<I>(b))), ...);
            return order;
        }(std::make_index_sequence<std::tuple_size_v<Key>>{});
    } else if constexpr (std::is_trivially_copyable_v<Key> && std::equality_comparable<Key>) {
        // A key with a NaN in it, such as a duration or an optional, is unequal to itself.
        const auto is_nan = [](const Key& key) { return !std::equal_to<>()(key, key); };
        return a < b ? -1 : b < a ? 1 : int{is_nan(a)} - int{is_nan(b)};
    } else {
        return int{b < a} - int{a < b};
    }
}

} // namespace stele::detail
