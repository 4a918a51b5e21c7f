// The small pieces of a condition: spaces, keywords, words, quotes and paths.
#pragma once

#include "transform/condition/syntax.hpp"

namespace stele::detail::conditions {

/// A place in a condition. To look ahead, read from a copy.
class Scanner {
  public:
    explicit Scanner(std::string_view text) : rest_(text) {}

    [[nodiscard]] std::string_view rest() const { return rest_; }
    /// Whether there were any.
    bool skip_spaces();
    /// Takes `text` if it comes next, in any case.
    bool take(std::string_view text);
    /// The same, but only as a whole word.
    bool take_keyword(std::string_view keyword);
    /// All of `<`, `>`, `=` and `!` that come next, if they start as an operator does.
    std::string_view take_operator();

    /// It is empty and not quoted if no word comes next.
    Result<Word> word() { return word_until(""); }
    /// Nothing unless a well-formed path comes next.
    std::optional<std::vector<Word>> path();

  private:
    [[nodiscard]] bool at_word_end() const;
    Result<Word> word_until(std::string_view stops);
    Result<void> append_quotation(std::string& out, bool with_escapes);
    void append_escape(std::string& out);
    std::optional<Word> bracketed();

    std::string_view rest_;
};

inline bool is_missing(const Word& word) { return word.text.empty() && !word.quoted; }

} // namespace stele::detail::conditions
