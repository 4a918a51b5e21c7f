#include "view/edit.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

using Items = std::span<const Value>;

Value edit_of_members(const Value& before, const Value& after) {
    std::vector<Value::Member> edits;
    for (const auto& [name, value] : before.members()) {
        if (after.find(name) == nullptr) edits.push_back({name, Value::list({})});
    }
    for (const auto& [name, value] : after.members()) {
        if (auto edit = edit_between(before.find(name), &value)) {
            edits.push_back({name, std::move(*edit)});
        }
    }
    return Value::object(std::move(edits));
}

/// Short for what games do to long lists: one insertion, or removals anywhere and then appends.
Value edit_by_splices(Items before, Items after) {
    while (!before.empty() && !after.empty() && before.back() == after.back()) {
        before = before.first(before.size() - 1);
        after = after.first(after.size() - 1);
    }
    std::vector<Value> splices;
    std::size_t kept = 0;
    std::size_t dropped = 0;
    const auto splice = [&](Items items) {
        if (dropped == 0 && items.empty()) return;
        splices.push_back(Value::list({kept, dropped, Value::list({items.begin(), items.end()})}));
        dropped = 0;
    };
    for (const Value& item : before) {
        if (kept < after.size() && item == after[kept]) {
            splice({});
            ++kept;
        } else {
            ++dropped;
        }
    }
    splice(after.subspan(kept));
    return Value::list({Value(), Value::list(std::move(splices))});
}

Value edit_of_items(Items before, Items after) {
    if (before.size() != after.size()) return edit_by_splices(before, after);
    std::vector<Value::Member> edits;
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (auto edit = edit_between(&before[i], &after[i])) {
            edits.push_back({std::to_string(i), std::move(*edit)});
        }
        if (edits.size() > std::max<std::size_t>(after.size() / 2, 4)) {
            return edit_by_splices(before, after);
        }
    }
    return Value::object(std::move(edits));
}

} // namespace

std::optional<Value> edit_between(const Value* before, const Value* after) {
    if (after == nullptr) return before == nullptr ? std::nullopt : std::optional(Value::list({}));
    if (before != nullptr && before->kind() == after->kind()) {
        if (*before == *after) return std::nullopt;
        if (after->kind() == Value::Kind::object) return edit_of_members(*before, *after);
        if (after->kind() == Value::Kind::list) {
            return edit_of_items(before->items(), after->items());
        }
    }
    return Value::list(std::vector<Value>(1, *after));
}

} // namespace stele::detail
