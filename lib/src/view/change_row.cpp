#include "view/change_row.hpp"

#include "base/support.hpp"
#include "schema/value_text.hpp"
#include "transform/diff/align.hpp"
#include "transform/diff/lines.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

constexpr std::size_t shown_bytes = 240;
constexpr std::size_t shown_hunks = 20;

/// Values that start alike for longer than this are shown from just before where they part.
constexpr std::size_t most_shared_bytes = 24;
constexpr std::size_t context_bytes = 10;

/// Readable text in which the handles stand apart: `Shown` in viewer/types.d.ts.
class ShownText {
  public:
    explicit ShownText(std::string start = {}) : text_(std::move(start)) {}

    ShownText& add(const Value& value) {
        if (value.kind() == Value::Kind::list) return add(ListView(value));
        if (value.kind() == Value::Kind::object) {
            const auto members = value.members();
            join('{', members.size(), '}', [&](std::size_t i) {
                text_ += printable(members[i].name) + ": ";
                add(members[i].value);
            });
        } else if (value.kind() == Value::Kind::entity && value.as_entity()) {
            bytes_ += text_.size() + to_string(value).size();
            if (!text_.empty()) pieces_.emplace_back(std::exchange(text_, {}));
            pieces_.push_back(Value::list({value}));
        } else {
            text_ += abbreviate(value, shown_bytes);
        }
        return *this;
    }

    ShownText& add(const ListView& items) {
        join('[', items.size(), ']', [&](std::size_t i) { add(items[i]); });
        return *this;
    }

    [[nodiscard]] bool has_handles() const { return !pieces_.empty(); }

    Value take() {
        if (!has_handles()) return std::move(text_);
        if (!text_.empty()) pieces_.emplace_back(std::move(text_));
        return Value::list(std::move(pieces_));
    }

  private:
    void join(char open, std::size_t count, char close, FunctionRef<void(std::size_t)> part) {
        text_ += open;
        for (std::size_t i = 0; i < count; ++i) {
            if (i != 0) text_ += ", ";
            if (bytes_ + text_.size() > shown_bytes) {
                text_ += "...";
                break;
            }
            part(i);
        }
        text_ += close;
    }

    std::vector<Value> pieces_;
    /// Those of `pieces_`.
    std::size_t bytes_ = 0;
    /// What follows them.
    std::string text_;
};

Value shown_value(const std::optional<Value>& value, const std::optional<Value>& other) {
    if (!value) return {};
    ShownText text;
    if (text.add(*value).has_handles() || !other) return text.take();
    return excerpt(to_string(*value), to_string(*other), shown_bytes, most_shared_bytes,
                   context_bytes);
}

/// From just before the first handle that differs.
Value shown_order(const ListView& list, const ListView& other) {
    const std::size_t same = list.mismatch(other);
    return ShownText(same > 2 ? "..." : "").add(list.part(same > 2 ? same - 1 : 0)).take();
}

Value shown_items(const ListView& items) {
    const bool alike = items.part(0, items.size() - 1) == items.part(1);
    if (!alike) return ShownText().add(items).take();
    return ShownText(items.size() == 1 ? "" : "all ").add(items[0]).take();
}

/// Whether `stele diff` tells a change by the elements that came and went.
bool is_of_long_list(const Change& change) {
    const auto is_list = [](const std::optional<Value>& value) {
        return value && value->kind() == Value::Kind::list;
    };
    const auto is_long = [](const Value& list) {
        return text_start(list, value_width).size() > value_width / 3;
    };
    return change.is_leaf() && is_list(change.before) && is_list(change.after) &&
           (is_long(*change.before) || is_long(*change.after));
}

Value list_edits(std::span<const Hunk> hunks, const ListView& before, const ListView& after) {
    std::vector<Value> edits;
    const auto add = [&](const char* op, const ListView& list, std::size_t first, std::size_t end) {
        if (first == end) return;
        edits.push_back(Value::list({op, first, end - 1, shown_items(list.part(first, end))}));
    };
    for (const Hunk& hunk : hunks) {
        add("remove", before, hunk.old_first, hunk.old_end);
        add("add", after, hunk.new_first, hunk.new_end);
    }
    return Value::list(std::move(edits));
}

/// The types of the table whose rows have changed their order.
std::string table_types(const Value& table) {
    std::string types;
    for (const char* role : {"components", "relations"}) {
        for (const Value& type : table[role].items()) {
            types += (types.empty() ? "" : ", ") + printable(type.as_string());
        }
    }
    return types;
}

/// One side of a change of the layout. The order of a list of pairs has nothing short to show.
Value shown_layout(Change::Subject subject, const std::optional<Value>& side) {
    if (!side) return {};
    switch (subject) {
    case Change::Subject::free_slot: return side->as_entity() ? to_string(*side) : "in use";
    case Change::Subject::unread:
        return cat(static_cast<std::size_t>((*side)["from"].as_int()) + (*side)["events"].size());
    case Change::Subject::rows: {
        const ListView rows((*side)["rows"]);
        return rows.empty() ? Value() : ShownText("from ").add(rows[0][1]).take();
    }
    default: return {};
    }
}

} // namespace

Value change_row(const Change& change) {
    const bool of_table = change.subject == Change::Subject::rows && change.after;
    std::vector<Value> row{to_string(change.is_leaf() ? Change::Op::set : change.op), change.entity,
                           static_cast<int>(change.role),
                           of_table ? table_types(*change.after) : change.type,
                           change.is_leaf() ? std::string_view(change.field)
                           : change.subject == Change::Subject::none ? std::string_view()
                                                                     : to_string(change.subject)};
    if (change.before && change.after && is_of_long_list(change)) {
        const ListView before(*change.before);
        const ListView after(*change.after);
        const std::vector<Hunk> hunks = align(before, after);
        const std::size_t shown = std::min(hunks.size(), shown_hunks);
        row.insert(row.end(), {cat(before.size()), cat(after.size(), " elements"), change.target,
                               list_edits(std::span(hunks).first(shown), before, after),
                               hunks.size() - shown});
        return Value::list(std::move(row));
    }
    const auto side = [&](const std::optional<Value>& value, const std::optional<Value>& other) {
        if (change.op == Change::Op::layout) return shown_layout(change.subject, value);
        return change.op == Change::Op::order && value && other
                   ? shown_order(ListView(*value), ListView(*other))
                   : shown_value(value, other);
    };
    row.push_back(side(change.before, change.after));
    row.push_back(side(change.after, change.before));
    if (change.target) row.emplace_back(change.target);
    return Value::list(std::move(row));
}

} // namespace stele::detail
