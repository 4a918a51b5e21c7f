#include "view/edit.hpp"

#include "schema/list.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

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
Value edit_by_splices(const ListView& before, const ListView& after) {
    const std::size_t same_end = before.common_end(after);
    const std::size_t old_end = before.size() - same_end;
    const std::size_t new_end = after.size() - same_end;
    std::vector<Value> splices;
    std::size_t kept = 0;
    std::size_t dropped = 0;
    const auto splice = [&](std::size_t end) {
        if (dropped == 0 && kept == end) return;
        std::vector<Value> items;
        for (const Value& item : after.part(kept, end)) items.push_back(item);
        splices.push_back(Value::list({kept, dropped, Value::list(std::move(items))}));
        dropped = 0;
    };
    for (const Value& item : before.part(0, old_end)) {
        if (kept < new_end && item == after[kept]) {
            splice(kept);
            ++kept;
        } else {
            ++dropped;
        }
    }
    splice(new_end);
    return Value::list({Value(), Value::list(std::move(splices))});
}

Value edit_of_items(const ListView& before, const ListView& after) {
    if (before.size() != after.size()) return edit_by_splices(before, after);
    std::vector<Value::Member> edits;
    for (std::size_t i = 0; (i = before.mismatch(after, i)) < after.size(); ++i) {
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
            return edit_of_items(ListView(*before), ListView(*after));
        }
    }
    return Value::list(std::vector<Value>(1, *after));
}

} // namespace stele::detail
