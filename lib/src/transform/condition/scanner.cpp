#include "transform/condition/scanner.hpp"

#include "base/support.hpp"
#include "base/text.hpp"
#include "transform/condition/unicode.hpp"

namespace stele::detail::conditions {
namespace {

/// The length of the first of these that `text` starts with, or 0.
std::size_t prefix_among(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    for (const std::string_view prefix : prefixes) {
        if (text.starts_with(prefix)) return prefix.size();
    }
    return 0;
}

std::size_t space_at(std::string_view text) {
    // The last two are the no-break space and the ideographic one.
    return prefix_among(text, {" ", "\t", "\n", "\r", "\xC2\xA0", "\xE3\x80\x80"});
}

/// The length of the JSON array or object that `text` starts with, or 0 if it does not end.
std::size_t json_length(std::string_view text) {
    std::size_t depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '"') {
            in_string = !in_string;
        } else if (in_string) {
            if (text[i] == '\\') ++i;
        } else if (text[i] == '[' || text[i] == '{') {
            ++depth;
        } else if ((text[i] == ']' || text[i] == '}') && --depth == 0) {
            return i + 1;
        }
    }
    return 0;
}

} // namespace

bool Scanner::skip_spaces() {
    const std::size_t before = rest_.size();
    while (const std::size_t size = space_at(rest_)) rest_.remove_prefix(size);
    return rest_.size() != before;
}

bool Scanner::take(std::string_view text) {
    if (folded(rest_.substr(0, text.size())) != text) return false;
    rest_.remove_prefix(text.size());
    return true;
}

bool Scanner::take_keyword(std::string_view keyword) {
    Scanner after = *this;
    if (!after.take(keyword)) return false;
    const std::string_view next = after.rest_;
    if (!next.empty() && space_at(next) + prefix_among(next, {"(", ")", "\""}) == 0) return false;
    *this = after;
    return true;
}

std::string_view Scanner::take_operator() {
    if (prefix_among(rest_, {"<", ">", "=", "!="}) == 0) return {};
    const std::string_view signs = rest_.substr(0, rest_.find_first_not_of("<>=!"));
    rest_.remove_prefix(signs.size());
    return signs;
}

bool Scanner::at_word_end() const {
    return rest_.empty() || space_at(rest_) != 0 ||
           prefix_among(rest_, {"(", ")", "<", ">", "=", "!=", "->", "&&", "||"}) != 0;
}

Result<Word> Scanner::word_until(std::string_view stops) {
    const auto at_end = [&] { return at_word_end() || stops.find(rest_[0]) != stops.npos; };
    // The curly quotes that word processors and phones put in.
    if (prefix_among(rest_, {"\xE2\x80\x9C", "\xE2\x80\x98"}) != 0) {
        return invalid("curly quotes do not quote; use straight ones");
    }
    Word word;
    if (rest_.starts_with('\'')) {
        STELE_TRY(append_quotation(word.text, false));
        if (!at_end()) return invalid("a quote inside quotes is written twice, as in 'O''Brien'");
        word.quoted = true;
    }
    while (!at_end()) {
        if (rest_[0] == '"') {
            STELE_TRY(append_quotation(word.text, false));
            word.quoted = true;
        } else {
            word.text += rest_[0];
            rest_.remove_prefix(1);
        }
    }
    return word;
}

Result<void> Scanner::append_quotation(std::string& out, bool with_escapes) {
    const std::string_view mark = rest_.substr(0, 1);
    rest_.remove_prefix(1);
    while (!rest_.empty()) {
        if (take(mark)) {
            if (!take(mark)) return {};
            out += mark;
        } else if (with_escapes && take("\\")) {
            append_escape(out);
        } else {
            out += rest_[0];
            rest_.remove_prefix(1);
        }
    }
    return invalid("a quote is not closed");
}

/// What follows a backslash, as diffs write it. Any other backslash stands for itself.
void Scanner::append_escape(std::string& out) {
    constexpr std::string_view letters = "\"\\ntr";
    constexpr std::string_view meanings = "\"\\\n\t\r";
    const std::size_t which = rest_.empty() ? letters.npos : letters.find(rest_[0]);
    const auto code = rest_.starts_with('u') && rest_.size() > 4
                          ? parse_all<std::uint16_t>(rest_.substr(1, 4), 16)
                          : std::nullopt;
    if (which != letters.npos) {
        out += meanings[which];
        rest_.remove_prefix(1);
    } else if (code && (*code < 0xD800 || *code > 0xDFFF)) {
        out += utf8_of(*code);
        rest_.remove_prefix(5);
    } else {
        out += '\\';
    }
}

/// What lies between `[` and `]`.
std::optional<Word> Scanner::bracketed() {
    Word step;
    skip_spaces();
    if (rest_.starts_with('"')) {
        if (!append_quotation(step.text, true)) return std::nullopt;
        step.quoted = true;
    } else if (rest_.starts_with('[') || rest_.starts_with('{')) {
        step.text = rest_.substr(0, json_length(rest_));
        rest_.remove_prefix(step.text.size());
    } else if (Result<Word> plain = word_until("]")) {
        step = *std::move(plain);
    }
    skip_spaces();
    return !is_missing(step) && take("]") ? std::optional(std::move(step)) : std::nullopt;
}

std::optional<std::vector<Word>> Scanner::path() {
    std::vector<Word> steps;
    while (steps.empty() || !at_word_end()) {
        if (!steps.empty() && take("[")) {
            std::optional<Word> step = bracketed();
            if (!step) return std::nullopt;
            steps.push_back(*std::move(step));
            continue;
        }
        if (!steps.empty() && !take(".")) return std::nullopt;
        Result<Word> step = word_until(".[]");
        if (!step || is_missing(*step)) return std::nullopt;
        steps.push_back(*std::move(step));
    }
    return steps;
}

} // namespace stele::detail::conditions
