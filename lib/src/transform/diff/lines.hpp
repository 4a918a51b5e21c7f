// The lines of a diff's text, and those that tell how one value became another.
#pragma once

#include "schema/list.hpp"

#include <stele/diff.hpp>

#include <functional>
#include <utility>

namespace stele::detail {

class DiffLines {
  public:
    /// The label of a handle, as the world before or after has it.
    using Label = std::function<std::string(Entity, bool after)>;

    DiffLines(const TextStyle& style, Label label) : style_(style), label_(std::move(label)) {}

    /// `mark` is `+`, `-` or `~`.
    void heading(char mark, std::string_view text);
    /// `mark` may also be a space, and then the line has the colour of a `+` or `-` heading.
    void line(char mark, std::string_view subject, std::string_view value);
    /// `old -> new`.
    [[nodiscard]] std::string arrow(std::string_view before, std::string_view after) const;
    /// A value as a line shows it.
    [[nodiscard]] std::string short_text(const Value& value, bool after) const;
    /// Whether what follows is set in, under the last heading.
    void nest(bool nested) { nested_ = nested; }

    /// A long list is told by what changed in it.
    void leaf(const std::string& subject, const Change& change);
    /// Changes to neighbouring elements of one list, of which the first is at `index`.
    void run(const std::string& list, std::size_t index, std::span<const Change> changes);

    std::string take() { return std::exchange(out_, {}); }

  private:
    [[nodiscard]] std::string painted(char mark, std::string_view text) const;
    /// As `text_start` gives it, but with the label of a handle.
    [[nodiscard]] std::string text_of(const Value& value, bool after, std::size_t width) const;
    [[nodiscard]] std::string text_of(const ListView& items, bool after) const;
    void list_edits(const std::string& subject, const ListView& before, const ListView& after);

    TextStyle style_;
    Label label_;
    std::string out_;
    char heading_ = '~';
    bool nested_ = false;
};

/// How much of a value a line shows.
inline constexpr std::size_t value_width = 120;

} // namespace stele::detail
