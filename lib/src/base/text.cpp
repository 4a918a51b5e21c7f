#include "base/text.hpp"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>

namespace stele {
namespace {

struct Character {
    char32_t code = 0;
    /// Zero for a byte that starts no UTF-8 character.
    std::size_t size = 0;
};

Character first_character(std::string_view text) {
    rapidjson::MemoryStream bytes(text.data(), text.size());
    unsigned code = 0;
    return rapidjson::UTF8<>::Decode(bytes, &code) ? Character{code, bytes.Tell()} : Character{};
}

/// Also what breaks a line or reverses the direction of the text after it.
bool is_control(char32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

void append_escaped(std::string& out, std::string_view text, bool in_quotes) {
    while (!text.empty()) {
        const Character next = first_character(text);
        if (next.size == 0) {
            out += "\\x" + to_hex(static_cast<unsigned char>(text[0])).substr(14);
        } else if (next.code == '\n' || next.code == '\t' || next.code == '\r') {
            out += next.code == '\n' ? "\\n" : next.code == '\t' ? "\\t" : "\\r";
        } else if (is_control(next.code)) {
            out += "\\u" + to_hex(next.code).substr(12);
        } else {
            if (in_quotes && (next.code == '"' || next.code == '\\')) out += '\\';
            out += text.substr(0, next.size);
        }
        text.remove_prefix(next.size == 0 ? 1 : next.size);
    }
}

} // namespace

std::string printable(std::string_view text) {
    std::string out;
    append_escaped(out, text, false);
    return out;
}

std::string to_hex(std::uint64_t hash) {
    std::string out(16, '0');
    for (std::size_t i = 16; i-- > 0; hash >>= 4) out[i] = "0123456789abcdef"[hash & 15];
    return out;
}

namespace detail {

bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        const std::size_t size = first_character(text).size;
        if (size == 0) return false;
        text.remove_prefix(size);
    }
    return true;
}

bool is_valid_name(std::string_view name) { return !name.empty() && printable(name) == name; }

void append_quoted(std::string& out, std::string_view text) {
    out += '"';
    append_escaped(out, text, true);
    out += '"';
}

std::string folded(std::string_view name) {
    std::string out(name);
    for (char& letter : out) {
        if (letter >= 'A' && letter <= 'Z') letter |= 0x20;
    }
    return out;
}

std::size_t characters_in(std::string_view utf8) {
    return static_cast<std::size_t>(
        std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string cut_short(std::string text, std::size_t width) {
    if (text.size() <= width) return text;
    while (width > 0 && (text[width] & 0xC0) == 0x80) --width;
    text.resize(width);
    return text + "...";
}

std::string excerpt(const std::string& text, std::string_view other, std::size_t width,
                    std::size_t most_shared, std::size_t context) {
    const auto same =
        static_cast<std::size_t>(std::ranges::mismatch(text, other).in1 - text.begin());
    if (same <= most_shared) return cut_short(text, width);
    std::size_t start = same - context;
    while ((text[start] & 0xC0) == 0x80) --start;
    return "..." + cut_short(text.substr(start), width);
}

std::string quote(std::string_view text) {
    std::string out;
    append_quoted(out, cut_short(std::string(text.substr(0, 100)), 80));
    return out;
}

} // namespace detail
} // namespace stele
