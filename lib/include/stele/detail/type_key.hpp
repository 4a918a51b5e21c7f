// Tells C++ types apart within one process, without RTTI or a global counter. Keys never reach a
// file or a hash.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace stele::detail {

template <class T> constexpr std::string_view signature() {
#if defined(_MSC_VER) && !defined(__clang__)
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

/// The `T` in a `signature<T>()`, for error messages.
std::string type_name(std::string_view signature);

/// Zero for a type that cannot be named from another source file, where the name may mean another.
consteval std::uint64_t hash_signature(std::string_view text) {
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == 'a' && text.substr(i).starts_with("anonymous")) return 0;
        if (text[i] == ')' && text.substr(i).starts_with(")::")) return 0;
        hash = (hash ^ static_cast<unsigned char>(text[i])) * 0x100'0000'01B3;
    }
    return hash | 1;
}

template <class T> inline char type_anchor = 0;

/// Never zero. It comes from the type's name, so that it is the same in every shared library.
template <class T> std::uint64_t type_key() {
    constexpr std::uint64_t hash = hash_signature(signature<T>());
    if constexpr (hash != 0) {
        return hash;
    } else {
        return reinterpret_cast<std::uintptr_t>(&type_anchor<T>) * 0x9E37'79B9'7F4A'7C15;
    }
}

} // namespace stele::detail
