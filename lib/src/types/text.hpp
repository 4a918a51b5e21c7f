// Users' text, made safe to show; and the names and paths in messages and diffs.
#pragma once

#include <stele/result.hpp>
#include <stele/text.hpp>
#include <stele/value.hpp>

namespace stele::detail {

bool is_utf8(std::string_view text);

/// Whether `name` can name a type, field or enum value: UTF-8, not empty, no control characters.
bool is_valid_name(std::string_view name);

/// `text` in double quotes, with JSON's escapes. A byte that is not UTF-8 becomes `\xNN`.
void append_quoted(std::string& out, std::string_view text);

/// The same for a message, where a long text is cut short.
std::string quote(std::string_view text);

void append_json(std::string& out, const Value& value);

/// At most `width` bytes of whole characters, and `...` if there were more.
std::string cut_short(std::string text, std::size_t width);
/// The same. But if `text` and `other` start alike for more than `most_shared` bytes, it is `...`
/// and the text from `context` bytes before they part.
std::string excerpt(const std::string& text, std::string_view other, std::size_t width,
                    std::size_t most_shared, std::size_t context);

/// A readable value of at most about `width` bytes.
std::string abbreviate(const Value& value, std::size_t width = 60);

/// A step of a path: `.name`, or `["name"]` where the name would read as several steps.
std::string field_step(std::string_view name);

/// What is wrong with a value, and the steps that lead to it from the top.
struct Fault {
    std::string problem;
    std::string path{};
    ErrorCode code = ErrorCode::invalid;

    /// `Health.hp of 12v0: ...`; a resource has no owner.
    [[nodiscard]] Error error(std::string_view type_name, Entity owner = {}) const;
};

} // namespace stele::detail
