// Unicode libraries refuse or replace what is no character, and a save has to keep it.
#include <stele/detail/unicode.hpp>

#include "base/support.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

constexpr bool is_high_surrogate(std::uint64_t code) { return code >> 10 == 0xD800 >> 10; }
constexpr bool is_low_surrogate(std::uint64_t code) { return code >> 10 == 0xDC00 >> 10; }

/// How many bytes follow the first in the shortest form. Each makes room for five more bits.
int continuation_bytes(std::uint64_t code) {
    return code < 0x80 ? 0 : (static_cast<int>(std::bit_width(code)) - 2) / 5;
}

void append_code(std::string& out, std::uint64_t code) {
    int more = continuation_bytes(code);
    const std::uint64_t lead = more == 0 ? 0 : 0xFF80U >> more;
    out += static_cast<char>(lead | code >> (6 * more));
    while (more-- > 0) out += static_cast<char>(0x80 | (code >> (6 * more) & 0x3F));
}

/// Removes one number from the start of `bytes`. Nothing unless that is in its shortest form.
std::optional<std::uint64_t> take_code(std::string_view& bytes) {
    const auto first = static_cast<unsigned char>(bytes[0]);
    const int ones = std::countl_one(first);
    const auto size = static_cast<std::size_t>(std::max(ones, 1));
    if (ones == 1 || size > bytes.size()) return std::nullopt;
    std::uint64_t code = first & 0x7FU >> ones;
    for (const char byte : bytes.substr(1, size - 1)) {
        if ((byte & 0xC0) != 0x80) return std::nullopt;
        code = code << 6 | static_cast<std::uint64_t>(byte & 0x3F);
    }
    bytes.remove_prefix(size);
    if (static_cast<std::size_t>(continuation_bytes(code)) + 1 != size) return std::nullopt;
    return code;
}

template <class Char> std::uint64_t code_unit(Char unit) {
    return static_cast<std::make_unsigned_t<Char>>(unit);
}

/// False if the text cannot take the code and give it back.
template <class Char> bool append_units(std::basic_string<Char>& text, std::uint64_t code) {
    if constexpr (sizeof(Char) == 2) {
        if (code > 0x10FFFF) return false;
        if (is_low_surrogate(code) && !text.empty() && is_high_surrogate(code_unit(text.back()))) {
            return false;
        }
        if (code > 0xFFFF) {
            text += static_cast<Char>(0xD800 | (code - 0x10000) >> 10);
            code = 0xDC00 | (code & 0x3FF);
        }
    }
    text += static_cast<Char>(code);
    return code <= UINT32_MAX;
}

} // namespace

template <class Char> std::string to_utf8(const Char* text, std::size_t size) {
    std::string out;
    out.reserve(size);
    for (std::size_t i = 0; i < size; ++i) {
        std::uint64_t code = code_unit(text[i]);
        if (sizeof(Char) == 2 && is_high_surrogate(code) && i + 1 < size &&
            is_low_surrogate(code_unit(text[i + 1]))) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (code_unit(text[++i]) & 0x3FF));
        }
        append_code(out, code);
    }
    return out;
}

template <class Char> Result<std::basic_string<Char>> from_utf8(std::string_view bytes) {
    std::basic_string<Char> text;
    for (std::string_view rest = bytes; !rest.empty();) {
        const std::size_t offset = bytes.size() - rest.size();
        const std::optional<std::uint64_t> code = take_code(rest);
        if (!code || !append_units(text, *code)) {
            return invalid("the text is not UTF-8 at byte ", offset, ", so it has no form in UTF-",
                           sizeof(Char) * 8);
        }
    }
    return text;
}

template std::string to_utf8(const char16_t*, std::size_t);
template std::string to_utf8(const char32_t*, std::size_t);
template std::string to_utf8(const wchar_t*, std::size_t);
template Result<std::u16string> from_utf8<char16_t>(std::string_view);
template Result<std::u32string> from_utf8<char32_t>(std::string_view);
template Result<std::wstring> from_utf8<wchar_t>(std::string_view);

std::string portable_path(std::wstring_view native) {
    std::string path = to_utf8(native.data(), native.size());
    // After this prefix, Windows takes only a backslash for a separator.
    if (!path.starts_with(R"(\\?\)")) std::ranges::replace(path, '\\', '/');
    return path;
}

} // namespace stele::detail
