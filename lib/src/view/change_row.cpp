#include "view/change_row.hpp"

#include "schema/value_text.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

constexpr std::size_t shown_bytes = 240;
constexpr std::size_t shown_handles = 12;

/// Values that start alike for longer than this are shown from just before where they part.
constexpr std::size_t most_shared_bytes = 24;
constexpr std::size_t context_bytes = 10;

Value shown_value(const std::optional<Value>& value, const std::optional<Value>& other) {
    if (!value) return {};
    if (value->kind() == Value::Kind::entity && value->as_entity()) return Value::list({*value});
    return other ? excerpt(to_string(*value), to_string(*other), shown_bytes, most_shared_bytes,
                           context_bytes)
                 : abbreviate(*value, shown_bytes);
}

/// A few handles, from just before the first that differs. Null stands for those left out.
Value shown_order(std::span<const Value> list, std::span<const Value> other) {
    const auto same =
        static_cast<std::size_t>(std::ranges::mismatch(list, other).in1 - list.begin());
    std::vector<Value> shown;
    if (same > 2) {
        shown.emplace_back();
        list = list.subspan(same - 1);
    }
    for (const Value& handle : list.first(std::min(list.size(), shown_handles))) {
        shown.push_back(handle);
    }
    if (list.size() > shown_handles) shown.emplace_back();
    return Value::list(std::move(shown));
}

} // namespace

Value change_row(const Change& change) {
    const bool order = change.op == Change::Op::order && change.before && change.after;
    std::vector<Value> row{to_string(change.is_leaf() ? Change::Op::set : change.op),
                           change.entity,
                           static_cast<int>(change.role),
                           change.type,
                           change.is_leaf() ? std::string_view(change.field)
                           : change.subject == Change::Subject::none ? std::string_view()
                                                                     : to_string(change.subject),
                           order ? shown_order(change.before->items(), change.after->items())
                                 : shown_value(change.before, change.after),
                           order ? shown_order(change.after->items(), change.before->items())
                                 : shown_value(change.after, change.before)};
    if (change.target) row.emplace_back(change.target);
    return Value::list(std::move(row));
}

} // namespace stele::detail
