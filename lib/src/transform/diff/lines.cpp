#include "transform/diff/lines.hpp"

#include "base/line.hpp"
#include "schema/value_text.hpp"
#include "transform/diff/align.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

std::string indices(std::size_t first, std::size_t end) {
    return end == first + 1 ? cat("[", first, "]") : cat("[", first, "..", end - 1, "]");
}

bool is_list(const std::optional<Value>& value) {
    return value && value->kind() == Value::Kind::list;
}

} // namespace

std::string DiffLines::painted(char mark, std::string_view text) const {
    if (!style_.color || mark == ' ') return std::string(text);
    return cat("\x1b[", mark == '+' ? "32" : mark == '-' ? "31" : "33", "m", text, "\x1b[0m");
}

void DiffLines::heading(char mark, std::string_view text) {
    heading_ = mark;
    out_ += cat(nested_ ? "  " : "", painted(mark, mark + cat(" ", text)), "\n");
}

void DiffLines::line(char mark, std::string_view subject, std::string_view value) {
    std::string text;
    append_line(text, mark, subject, value);
    text.pop_back();
    out_ += cat(nested_ ? "  " : "", painted(heading_ == '~' ? mark : heading_, text), "\n");
}

std::string DiffLines::arrow(std::string_view before, std::string_view after) const {
    return cat(painted('-', before), " -> ", painted('+', after));
}

std::string DiffLines::text_of(const Value& value, bool after, std::size_t width) const {
    const bool handle = value.kind() == Value::Kind::entity && value.as_entity();
    return handle ? label_(value.as_entity(), after) : text_start(value, width);
}

std::string DiffLines::short_text(const Value& value, bool after) const {
    return cut_short(text_of(value, after, value_width), value_width);
}

std::string DiffLines::text_of(const ListView& items, bool after) const {
    if (items.part(0, items.size() - 1) == items.part(1)) {
        return (items.size() == 1 ? "" : "all ") + short_text(items[0], after);
    }
    std::string text;
    for (const Value& item : items) {
        if (text.size() > value_width) break;
        text += (text.empty() ? "[" : ", ") + text_of(item, after, value_width);
    }
    return cut_short(text + ']', value_width);
}

void DiffLines::run(const std::string& list, std::size_t index, std::span<const Change> changes) {
    std::vector<Value> before;
    std::vector<Value> after;
    for (const Change& change : changes) {
        before.push_back(*change.before);
        after.push_back(*change.after);
    }
    line(' ', list + indices(index, index + changes.size()),
         arrow(text_of(ListView(before), false), text_of(ListView(after), true)));
}

void DiffLines::list_edits(const std::string& subject, const ListView& before,
                           const ListView& after) {
    constexpr std::size_t most_hunks = 20;
    const std::vector<Hunk> hunks = align(before, after);
    line(' ', subject, arrow(cat(before.size()), cat(after.size())) + " elements");
    for (const Hunk& hunk : std::span(hunks).first(std::min(hunks.size(), most_hunks))) {
        if (hunk.old_first != hunk.old_end) {
            line('-', subject + indices(hunk.old_first, hunk.old_end),
                 text_of(before.part(hunk.old_first, hunk.old_end), false));
        }
        if (hunk.new_first != hunk.new_end) {
            line('+', subject + indices(hunk.new_first, hunk.new_end),
                 text_of(after.part(hunk.new_first, hunk.new_end), true));
        }
    }
    if (hunks.size() > most_hunks) {
        line(' ', subject, cat("and ", hunks.size() - most_hunks, " more places"));
    }
}

void DiffLines::leaf(const std::string& subject, const Change& change) {
    if (!change.before) return line('+', subject, short_text(*change.after, true));
    if (!change.after) return line('-', subject, short_text(*change.before, false));
    const bool lists = is_list(change.before) && is_list(change.after);
    std::string before;
    std::string after;
    std::size_t longer = 0;
    // Long texts are needed only up to a line's width past where they part.
    for (std::size_t shared = 2 * value_width;; shared *= 2) {
        before = text_of(*change.before, false, 2 * shared);
        after = text_of(*change.after, true, 2 * shared);
        longer = std::max(before.size(), after.size());
        if (lists || longer <= 2 * shared || before.compare(0, shared, after, 0, shared) != 0) {
            break;
        }
    }
    if (lists && longer > value_width / 3) {
        return list_edits(subject, ListView(*change.before), ListView(*change.after));
    }
    if (longer <= value_width) return line(' ', subject, arrow(before, after));
    constexpr std::size_t context = 24;
    constexpr std::size_t most_shared = 2 * context - 1;
    line(' ', subject,
         arrow(excerpt(before, after, value_width, most_shared, context),
               excerpt(after, before, value_width, most_shared, context)));
}

} // namespace stele::detail
