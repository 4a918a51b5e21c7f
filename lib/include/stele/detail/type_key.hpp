// Tells C++ types apart within one process, without RTTI or a global counter. Keys never reach a
// file or a hash.
#pragma once

#include <cstdint>
#include <string_view>

namespace stele::detail {

template <class T> constexpr std::string_view signature() {
#if defined(_MSC_VER) && !defined(__clang__)
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

/// The `T` in a `signature<T>()`.
constexpr std::string_view type_name(std::string_view text) {
#if defined(_MSC_VER) && !defined(__clang__)
    text.remove_prefix(text.find("signature<") + 10);
    return text.substr(0, text.rfind(">("));
#else
    text.remove_prefix(text.find("T = ") + 4);
    return text.substr(0, text.find(';') < text.size() ? text.find(';') : text.rfind(']'));
#endif
}

constexpr std::uint64_t mix_key(std::uint64_t hash, std::uint64_t part) {
    return hash == 0 || part == 0 ? 0 : ((hash ^ part) * 0x100'0000'01B3) | 1;
}

/// Zero for a type that another source file cannot name, so that there the name means something
/// else.
consteval std::uint64_t hash_name(std::string_view name) {
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (name.substr(i).starts_with("anonymous") || name.substr(i).starts_with(")::")) return 0;
        if (name[i] != ' ') {
            hash = mix_key(hash, std::uint64_t{static_cast<unsigned char>(name[i])} * 2);
        }
    }
    return hash;
}

/// `a::B` from `a::B<int>`.
consteval std::string_view template_name(std::string_view name) {
    int depth = 0;
    for (std::size_t i = name.size(); i-- > 0;) {
        depth += name[i] == '>' ? 1 : name[i] == '<' ? -1 : 0;
        if (depth == 0) return name.substr(0, i);
    }
    return name;
}

template <class T> inline constexpr std::uint64_t name_key = hash_name(type_name(signature<T>()));

/// Whether a compiler spells out default arguments differs even from one source file to the next.
template <template <class...> class Template, class... Arguments>
inline constexpr std::uint64_t name_key<Template<Arguments...>> = [] {
    std::uint64_t hash = hash_name(template_name(type_name(signature<Template<Arguments...>>())));
    ((hash = mix_key(hash, name_key<Arguments>)), ...);
    return hash;
}();

template <class T> inline char type_anchor = 0;

/// All zero is no type.
struct TypeKey {
    /// Exact, but a shared library may have its own.
    std::uint64_t address = 0;
    /// Of the name and size: the same in every shared library. It may be zero.
    std::uint64_t name = 0;

    [[nodiscard]] bool matches(const TypeKey& other) const {
        return address == other.address || (name != 0 && name == other.name);
    }
};

template <class T> TypeKey type_key() {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    constexpr std::uint64_t name = mix_key(name_key<T>, sizeof(T) * 2);
    return {reinterpret_cast<std::uintptr_t>(&type_anchor<T>) * 0x9E37'79B9'7F4A'7C15, name};
}

} // namespace stele::detail
