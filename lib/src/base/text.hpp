// Users' text: reading it, and making it safe to show.
#pragma once

#include <stele/text.hpp>

#include <charconv>
#include <optional>

namespace stele::detail {

bool is_utf8(std::string_view text);
std::size_t characters_in(std::string_view utf8);

/// Nothing unless all of `text` is an integer that fits.
template <class T, class... Base> std::optional<T> parse_all(std::string_view text, Base... base) {
    T value{};
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), value, base...);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

/// Whether `name` can name a type, field or enum value: UTF-8, not empty, no control characters.
bool is_valid_name(std::string_view name);

/// `text` in double quotes, with JSON's escapes. A byte that is not UTF-8 becomes `\xNN`.
void append_quoted(std::string& out, std::string_view text);

/// The same for a message, where a long text is cut short.
std::string quote(std::string_view text);

/// With ASCII capitals made small.
std::string folded(std::string_view name);

/// At most `width` bytes of whole characters, and `...` if there were more.
std::string cut_short(std::string text, std::size_t width);
/// The same. But if `text` and `other` start alike for more than `most_shared` bytes, it is `...`
/// and the text from `context` bytes before they part.
std::string excerpt(const std::string& text, std::string_view other, std::size_t width,
                    std::size_t most_shared, std::size_t context);

} // namespace stele::detail
