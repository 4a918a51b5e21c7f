// The bindings of paths and of strings that are not of `char`. All are saved as UTF-8.
//
// What is no character is encoded by UTF-8's scheme all the same, so that it comes back: a lone
// surrogate in three bytes, as in WTF-8, and a number beyond Unicode in up to seven.
#pragma once

#include <stele/detail/converted.hpp>

namespace stele::detail {

// `Char` is `char16_t`, `char32_t` or `wchar_t`.
template <class Char> std::string to_utf8(const Char* text, std::size_t size);
/// Accepts only what `to_utf8` can give.
template <class Char> Result<std::basic_string<Char>> from_utf8(std::string_view bytes);

template <class Char, class Traits, class A>
    requires std::is_same_v<Char, char16_t> || std::is_same_v<Char, char32_t> ||
             std::is_same_v<Char, wchar_t>
struct Bind<std::basic_string<Char, Traits, A>> {
    using Parts = Pack<>;
    using Text = std::basic_string<Char, Traits, A>;

    static std::string save(const Text& text) { return to_utf8(text.data(), text.size()); }
    static Result<void> load(const std::string& saved, Text& text) {
        const Result<std::basic_string<Char>> decoded = from_utf8<Char>(saved);
        if (!decoded) return decoded.error();
        text.assign(decoded->data(), decoded->size());
        return {};
    }
    static constexpr Binding make() { return bind_converted<Text, std::string>(nullptr, false); }
};

/// A path of Windows as UTF-8, with forward slashes unless they would change its meaning.
std::string portable_path(std::wstring_view native);

/// The standard's `generic_u8string` would not do: it throws on a lone surrogate, and only some
/// libraries drop a repeated slash.
template <class Path>
    requires(standard_name<Path> == "path")
struct Bind<Path> {
    using Parts = Pack<>;
    using Char = typename Path::value_type;
    static constexpr bool wide = !std::is_same_v<Char, char>;

    static std::string save(const Path& path) {
        if constexpr (wide) {
            return portable_path(path.native());
        } else {
            return path.native();
        }
    }
    static auto load(const std::string& saved, Path& path) {
        if constexpr (wide) {
            Result<std::basic_string<Char>> decoded = from_utf8<Char>(saved);
            if (!decoded) return Result<void>(decoded.error());
            path = std::move(*decoded);
            return Result<void>();
        } else {
            path = saved;
        }
    }
    static constexpr Binding make() { return bind_converted<Path, std::string>("path", wide); }
};

} // namespace stele::detail
