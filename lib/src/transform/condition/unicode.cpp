#include "transform/condition/unicode.hpp"

#include "base/support.hpp"
#include "base/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace stele::detail::conditions {
namespace {

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
}

std::string bytes_spelled_out(std::string_view text) {
    std::string out;
    for (const char byte : text) {
        if (byte >= ' ' && byte <= '~') {
            out += byte;
        } else {
            out += "\\x" + to_hex(static_cast<unsigned char>(byte)).substr(14);
        }
    }
    return out;
}

/// `utf8proc_map`, but in memory of our own, so that running out of it is reported as elsewhere.
std::string mapped(std::string_view utf8, int flags) {
    const auto options = static_cast<utf8proc_option_t>(flags | UTF8PROC_STABLE);
    std::vector<utf8proc_int32_t> codes;
    const auto decompose = [&] {
        return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(utf8.data()),
                                  std::ssize(utf8), codes.data(), std::ssize(codes), options);
    };
    // The encoder works in place, and ends with a zero.
    codes.resize(static_cast<std::size_t>(decompose()) + 1);
    const utf8proc_ssize_t size = utf8proc_reencode(codes.data(), decompose(), options);
    return {reinterpret_cast<const char*>(codes.data()), static_cast<std::size_t>(size)};
}

} // namespace

std::string normalized(std::string_view text) {
    if (is_ascii(text)) return std::string(text);
    return is_utf8(text) ? mapped(text, UTF8PROC_COMPOSE) : bytes_spelled_out(text);
}

std::string caseless(std::string_view text) {
    if (is_ascii(text)) return folded(text);
    if (!is_utf8(text)) return folded(bytes_spelled_out(text));
    // Marks are put in order first, because one of them folds to a letter.
    return mapped(mapped(text, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT),
                  UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
}

std::string utf8_of(char32_t code) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
    return {bytes.begin(), bytes.begin() + size};
}

} // namespace stele::detail::conditions
