#include "diff/lines.hpp"

#include "diff/align.hpp"
#include "types/line.hpp"
#include "types/text.hpp"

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

std::string DiffLines::text_of(const Value& value, bool after) const {
    const bool handle = value.kind() == Value::Kind::entity && value.as_entity();
    return handle ? label_(value.as_entity(), after) : to_string(value);
}

std::string DiffLines::text_of(std::span<const Value> items, bool after) const {
    if (items.size() == 1) return cut_short(text_of(items[0], after), value_width);
    if (std::ranges::count(items, items[0]) == std::ssize(items)) {
        return "all " + text_of(items.first(1), after);
    }
    std::string text;
    for (const Value& item : items) {
        if (text.size() > value_width) break;
        text += (text.empty() ? "[" : ", ") + text_of(item, after);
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
         arrow(text_of(before, false), text_of(after, true)));
}

void DiffLines::list_edits(const std::string& subject, std::span<const Value> before,
                           std::span<const Value> after) {
    constexpr std::size_t most_hunks = 20;
    const std::vector<Hunk> hunks = align(before, after);
    line(' ', subject, arrow(cat(before.size()), cat(after.size())) + " elements");
    for (const Hunk& hunk : std::span(hunks).first(std::min(hunks.size(), most_hunks))) {
        if (hunk.old_first != hunk.old_end) {
            line('-', subject + indices(hunk.old_first, hunk.old_end),
                 text_of(before.first(hunk.old_end).subspan(hunk.old_first), false));
        }
        if (hunk.new_first != hunk.new_end) {
            line('+', subject + indices(hunk.new_first, hunk.new_end),
                 text_of(after.first(hunk.new_end).subspan(hunk.new_first), true));
        }
    }
    if (hunks.size() > most_hunks) {
        line(' ', subject, cat("and ", hunks.size() - most_hunks, " more places"));
    }
}

void DiffLines::leaf(const std::string& subject, const Change& change) {
    if (!change.before) return line('+', subject, text_of({&*change.after, 1}, true));
    if (!change.after) return line('-', subject, text_of({&*change.before, 1}, false));
    const std::string before = text_of(*change.before, false);
    const std::string after = text_of(*change.after, true);
    const std::size_t longer = std::max(before.size(), after.size());
    if (is_list(change.before) && is_list(change.after) && longer > value_width / 3) {
        return list_edits(subject, change.before->items(), change.after->items());
    }
    if (longer <= value_width) return line(' ', subject, arrow(before, after));
    constexpr std::size_t context = 24;
    constexpr std::size_t most_shared = 2 * context - 1;
    line(' ', subject,
         arrow(excerpt(before, after, value_width, most_shared, context),
               excerpt(after, before, value_width, most_shared, context)));
}

} // namespace stele::detail
